"""The model behind an /ai endpoint."""

from collections.abc import AsyncGenerator
from contextlib import aclosing
from dataclasses import dataclass

from ..errors import AgentError, protocol_error
from ..models.sse import read_events
from ..ports import ModelStream
from ..shapes import JsonObject, loads, members, read
from ..stream import MessageStop, ModelEvent, ModelRequest, RunContext, read_event
from .endpoint import Endpoint


@dataclass(frozen=True, slots=True)
class _Failure:
    code: str
    message: str
    retryable: bool


class HttpModel:
    def __init__(self, endpoint: Endpoint) -> None:
        self._endpoint = endpoint

    async def stream(self, request: ModelRequest, context: RunContext) -> ModelStream:
        body = {**members(context), "request": request}
        may_retry, complete = True, False
        while True:
            try:
                async with aclosing(self._frames(body)) as frames:
                    async for data in frames:
                        may_retry = False
                        event = _parse(data)
                        yield event
                        if complete := isinstance(event, MessageStop):
                            break
                return
            except AgentError as error:
                if complete:
                    return
                # Once an event is out, a second attempt would repeat what the user has seen.
                if not (may_retry and error.connection_failed):
                    raise
                may_retry = False

    async def _frames(self, body: JsonObject) -> AsyncGenerator[str, None]:
        async with self._endpoint.open("POST", "/model/stream", body, "text/event-stream") as reply:
            async for data in read_events(reply.chunks):
                yield data


def _parse(data: str) -> ModelEvent:
    try:
        frame = loads(data)
        if isinstance(frame, dict) and frame.get("type") == "error":
            failure = read(_Failure, frame.get("error"))
            raise AgentError(failure.code, failure.message, retryable=failure.retryable)
    except ValueError as error:
        raise protocol_error(f"The server sent a malformed frame: {data[:200]}") from error
    return read_event(frame)

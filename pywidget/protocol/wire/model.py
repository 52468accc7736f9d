"""The model behind an /ai endpoint."""

from collections.abc import AsyncGenerator
from contextlib import aclosing
from dataclasses import dataclass, field, replace
from functools import partial
from typing import ClassVar

from ...errors import AgentError, protocol_error
from ...models.sse import read_events
from ...ports import ModelStream
from ..json_codec import OMIT_NONE, Amount, Count, JsonObject, loads, members, read
from ..stream import MessageStop, ModelEvent, ModelRequest, RunContext, read_event
from .endpoint import Endpoint

DETAIL_FIELD = "detail:"


@dataclass(frozen=True, slots=True)
class Detail:
    """What the last frame of a stream has no key for. Our gateway sends it just before that frame,
    as a line that starts with `DETAIL_FIELD`, which clients that do not know it skip."""

    type: ClassVar = "detail"
    cached_input_tokens: Amount | None = field(default=None, metadata=OMIT_NONE)
    context_tokens: Count | None = field(default=None, metadata=OMIT_NONE)


@dataclass(frozen=True, slots=True)
class _Failure:
    code: str
    message: str
    retryable: bool


class HttpModel:
    def __init__(self, endpoint: Endpoint, silence_seconds: float | None = None) -> None:
        self._open = partial(endpoint.open, silence_seconds=silence_seconds)

    async def stream(self, request: ModelRequest, context: RunContext) -> ModelStream:
        body = {**members(context), "request": request}
        may_retry, complete, detail = True, False, Detail()
        while True:
            try:
                async with aclosing(self._frames(body)) as frames:
                    async for data in frames:
                        may_retry = False
                        if isinstance(event := _parse(data, detail), Detail):
                            detail = event
                            continue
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
        async with self._open("POST", "/model/stream", body, "text/event-stream") as reply:
            async for data in read_events(reply.chunks, ("data:", DETAIL_FIELD)):
                yield data


def _parse(data: str, detail: Detail) -> ModelEvent | Detail:
    try:
        match frame := loads(data):
            case {"type": "detail"}:
                return read(Detail, frame)
            case {"type": "error"}:
                failure = read(_Failure, frame.get("error"))
                raise AgentError(
                    failure.code,
                    failure.message,
                    retryable=failure.retryable,
                    context_tokens=detail.context_tokens,
                )
    except ValueError as error:
        raise protocol_error(f"The server sent a malformed frame: {data[:200]}") from error
    event = read_event(frame)
    if isinstance(event, MessageStop) and event.usage and detail.cached_input_tokens:
        usage = replace(event.usage, cached_input_tokens=detail.cached_input_tokens)
        return replace(event, usage=usage)
    return event

"""The Chat Completions API of OpenAI, and of the many servers that imitate it."""

from ...errors import AgentError, Code, protocol_error
from ...ports import HttpRequest, ModelStream, Transport
from ...shapes import dumps, loads
from ...stream import ModelRequest, RunContext
from ..provider import Provider
from ..sse import read_events
from ..tool_names import ToolNames
from .replay import Replay
from .reply import ReplyReader, failure_in
from .request import request_body


class OpenAIModel:
    def __init__(self, provider: Provider, transport: Transport) -> None:
        self._provider = provider
        self._transport = transport

    async def stream(self, request: ModelRequest, context: RunContext) -> ModelStream:
        provider = self._provider
        names = ToolNames(tool.name for tool in request.tools)
        replay = Replay(request.model_state, provider.host)
        headers = {"Content-Type": "application/json"}
        if provider.api_key:
            headers["Authorization"] = f"Bearer {provider.api_key}"
        body = dumps(request_body(request, provider.model, names, replay))
        http = HttpRequest("POST", provider.route("/chat/completions"), headers, body)
        reply = ReplyReader(names)
        response = None
        try:
            async with self._transport.send(http) as response:
                if not response.ok:
                    raise provider.refusal(response.status, await response.text())
                async for data in read_events(response.chunks):
                    if data.strip() == "[DONE]":
                        reply.complete = True
                        break
                    try:
                        chunk = loads(data)
                        if failure := failure_in(chunk):
                            raise provider.failure(failure)
                        events = reply.feed(chunk)
                    except (ValueError, TypeError, AttributeError, LookupError) as error:
                        problem = f"{provider.host} sent a malformed chunk: {data[:200]}"
                        raise protocol_error(problem) from error
                    for event in events:
                        yield event
        except AgentError as error:
            if error.code == Code.NETWORK_ERROR and response is None:
                raise provider.unreachable(error) from error
            raise
        if not reply.complete:
            raise protocol_error(
                f"{provider.host} did not stream a complete reply. "
                "If this keeps happening, check that the URL is an OpenAI-compatible API."
            )
        for event in reply.end(replay.adding(request.response_message_id, reply.extras)):
            yield event

"""The Chat Completions API of OpenAI, and of the many servers that imitate it."""

from ...ports import HttpRequest
from ...shapes import dumps
from ...stream import ModelEvent, ModelRequest
from ..provider import Provider
from ..replay import Replay
from ..tool_names import ToolNames
from .reply import ReplyReader, failure_in
from .request import request_body


class OpenAIExchange:
    failure_in = staticmethod(failure_in)

    def __init__(self, provider: Provider, request: ModelRequest) -> None:
        self._provider = provider
        self._request = request
        self._names = ToolNames(tool.name for tool in request.tools)
        self._replay = Replay(provider, request)
        self._reply = ReplyReader(self._names)
        self.feed = self._reply.feed

    @property
    def complete(self) -> bool:
        return self._reply.complete

    def request(self) -> HttpRequest:
        provider = self._provider
        headers = {"Content-Type": "application/json"}
        if provider.api_key:
            headers["Authorization"] = f"Bearer {provider.api_key}"
        body = dumps(request_body(self._request, provider, self._names, self._replay))
        return HttpRequest("POST", provider.route("/chat/completions"), headers, body)

    def ends_stream(self, data: str) -> bool:
        return data.strip() == "[DONE]"

    def end(self) -> list[ModelEvent]:
        return self._reply.end(self._replay.state_after(self._reply.extras))

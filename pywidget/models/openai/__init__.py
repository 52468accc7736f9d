"""The Chat Completions API of OpenAI, and of the many servers that imitate it."""

from ...ports import HttpRequest
from ...shapes import JsonObject, dumps
from ...stream import ModelEvent, ModelRequest
from ..dialect import Exchange
from ..provider import Provider
from .reply import ReplyReader, failure_in
from .request import request_body


class OpenAIExchange(Exchange):
    failure_in = staticmethod(failure_in)

    def __init__(self, provider: Provider, request: ModelRequest) -> None:
        super().__init__(provider, request)
        self._reply = ReplyReader(self._names)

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

    def feed(self, chunk: JsonObject) -> list[ModelEvent]:
        return self._reply.feed(chunk)

    def end(self) -> list[ModelEvent]:
        return self._reply.end(self._replay.state_after(self._reply.extras))

"""Anthropic's Messages API."""

from typing import Any

from ...ports import HttpRequest
from ...shapes import JsonObject, dumps
from ...stream import ModelEvent, ModelRequest
from ..dialect import Exchange
from ..provider import Provider
from .reply import ReplyReader
from .request import request_body

_HEADERS = {
    "Content-Type": "application/json",
    "anthropic-version": "2023-06-01",
    # Without it the API refuses browsers, lest a site ship its own key. Here it is the visitor's.
    "anthropic-dangerous-direct-browser-access": "true",
}


class AnthropicExchange(Exchange):
    def __init__(self, provider: Provider, request: ModelRequest) -> None:
        super().__init__(provider, request)
        self._reply = ReplyReader(self._names)

    @property
    def complete(self) -> bool:
        return self._reply.stop_reason is not None

    def request(self) -> HttpRequest:
        provider = self._provider
        headers = _HEADERS | ({"x-api-key": provider.api_key} if provider.api_key else {})
        body = dumps(request_body(self._request, provider.model, self._names, self._replay))
        return HttpRequest("POST", provider.route("/v1/messages"), headers, body)

    def failure_in(self, chunk: JsonObject) -> Any:
        return chunk if chunk.get("error") else None

    def ends_stream(self, data: str) -> bool:
        return self.complete and '"message_stop"' in data

    def feed(self, chunk: JsonObject) -> list[ModelEvent]:
        return self._reply.feed(chunk)

    def end(self) -> list[ModelEvent]:
        return self._reply.end(self._replay.state_after({"thinking": self._reply.thinking()}))

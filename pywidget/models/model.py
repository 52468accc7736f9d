"""A call to a provider: the request, its retries, and the stream of its reply."""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import aclosing

from ..errors import AgentError, Code, ConfigError, protocol_error
from ..limits import MAX_ERROR_CHARACTERS, MAX_MESSAGE_CHARACTERS
from ..ports import HttpResponse, ModelStream, Transport
from ..shapes import loads
from ..stream import ModelEvent, ModelRequest, RunContext
from .anthropic import AnthropicExchange
from .dialect import Exchange
from .openai import OpenAIExchange
from .provider import Provider
from .retry import Busy, delay_before_retry
from .sse import SseParser

APIS: dict[str, Callable[[Provider, ModelRequest], Exchange]] = {
    "openai": OpenAIExchange,
    "anthropic": AnthropicExchange,
}


class ProviderModel:
    def __init__(
        self,
        provider: Provider,
        transport: Transport,
        sleep: Callable[[float], Awaitable[None]] = asyncio.sleep,
    ) -> None:
        if provider.api not in APIS:
            raise ConfigError(f"The model's API is {provider.api!r}; use {' or '.join(APIS)}.")
        self._provider = provider
        self._transport = transport
        self._sleep = sleep

    async def stream(self, request: ModelRequest, context: RunContext) -> ModelStream:
        retries, has_output = 0, False
        while True:
            try:
                async with aclosing(self._attempt(request)) as events:
                    async for event in events:
                        has_output = True
                        yield event
                return
            except Busy as busy:
                # After any output, another attempt would repeat what the user has seen.
                if has_output:
                    raise busy.error from None
                await self._sleep(delay_before_retry(busy, retries))
                retries += 1

    async def _attempt(self, request: ModelRequest) -> ModelStream:
        provider = self._provider
        exchange = APIS[provider.api](provider, request)
        response, finished = None, False
        try:
            async with self._transport.send(exchange.request()) as response:
                if not response.ok:
                    body = await response.text(MAX_ERROR_CHARACTERS)
                    error = provider.refusal(response.status, body)
                    raise Busy(error, response.headers) if error.retryable else error
                async for data in _frames(response):
                    if finished := exchange.ends_stream(data):
                        break
                    for event in self._read(exchange, data):
                        yield event
        except AgentError as error:
            if error.code == Code.NETWORK_ERROR and response is None:
                raise provider.unreachable(error) from error
            raise
        if not (finished or exchange.complete):
            raise protocol_error(
                f"{provider.host} did not stream a complete reply. If this keeps happening, "
                f"check that the URL is that of an API of the kind {provider.api!r}."
            )
        for event in exchange.end():
            yield event

    def _read(self, exchange: Exchange, data: str) -> list[ModelEvent]:
        try:
            chunk = loads(data)
            if failure := exchange.failure_in(chunk):
                error = self._provider.failure(failure)
                raise Busy(error, {}) if Busy.is_reported_in(failure) else error
            return exchange.feed(chunk)
        except (ValueError, TypeError, AttributeError, LookupError) as cause:
            problem = f"{self._provider.host} sent a malformed chunk: {data[:200]}"
            raise protocol_error(problem) from cause


async def _frames(response: HttpResponse) -> AsyncIterator[str]:
    """Some servers ignore `stream`, or report an error, with one JSON object and status 200."""
    parser, size = SseParser(), 0
    whole: list[str] | None = None
    async for chunk in response.chunks:
        if not size and chunk.lstrip().startswith("{"):
            whole = []
        size += len(chunk) if size else len(chunk.lstrip())
        if whole is None:
            for data in parser.feed(chunk):
                yield data
        elif size > MAX_MESSAGE_CHARACTERS:
            raise protocol_error(
                f"The reply passed the limit of {MAX_MESSAGE_CHARACTERS} characters."
            )
        else:
            whole.append(chunk)
    for data in parser.end() if whole is None else ["".join(whole).lstrip()]:
        yield data

"""A call to a provider, corrected and repeated until it is answered or cannot be."""

import asyncio
from collections.abc import Awaitable, Callable
from contextlib import aclosing
from dataclasses import replace
from functools import partial

from ..errors import AgentError, Code, ConfigError
from ..memory.overflow import SMALLEST_WINDOW_TOKENS, fits, input_room
from ..memory.tokens import estimate_request
from ..ports import ModelStream
from ..protocol.http import Transport
from ..protocol.stream import ModelEvent, ModelRequest, RunContext
from ..tasks import logger
from .anthropic import MessagesDialect
from .attempt import Run, attempt, run_here
from .chat import ChatDialect
from .dialect import Dialect
from .provider import APIS, Provider
from .quirks import Quirks, corrections, for_later_requests, known_quirks, refused_settings
from .refusal import Refusal
from .responses import ResponsesDialect
from .retry import delay_before_retry
from .schemas import with_inlined_schemas
from .window import reported_window

_DIALECTS: dict[str, type[Dialect]] = dict(
    zip(APIS, (ChatDialect, ResponsesDialect, MessagesDialect), strict=True)
)
_MAX_CORRECTIONS = 8
# Real tokens for each estimated one, on the generous side.
_ESTIMATE_MARGIN = 1.5
_TEMPLATE_TOKENS = 300


class ProviderModel:
    """Keep one for many calls, because it remembers what it has learned about each model."""

    def __init__(
        self,
        provider: Provider,
        transport: Transport,
        sleep: Callable[[float], Awaitable[None]] = asyncio.sleep,
        on_pause: Callable[[RunContext, AgentError, float], object] = lambda *_: None,
    ) -> None:
        """`on_pause` is told of each refusal that is waited out, and for how many seconds."""
        if provider.api not in (*APIS, None):
            raise ConfigError(f"The model's API is {provider.api!r}; use {' or '.join(APIS)}.")
        self._provider = provider
        self._transport = transport
        self._sleep = sleep
        self._on_pause = on_pause
        self._quirks: dict[str, Quirks] = {}
        self._windows: dict[str, int | None] = {}

    def quirks(self, model: str) -> Quirks:
        if model not in self._quirks:
            self._quirks[model] = known_quirks(self._provider, model)
        return self._quirks[model]

    def dialect(self, request: ModelRequest, quirks: Quirks) -> Dialect:
        """The request as this provider gets it: with the owner's settings, within its limits."""
        kind, settings = _DIALECTS[quirks.api], self._provider.settings
        limit = request.max_tokens or settings.max_output_tokens or kind.default_max_tokens
        if limit and (window := quirks.shared_window_tokens):
            taken = round(estimate_request(request) * _ESTIMATE_MARGIN) + _TEMPLATE_TOKENS
            # If the reply's usual room is too much, a summary is better than a cut answer.
            limit = min(limit, window - min(taken, input_room(window)))
        request = replace(
            request,
            model=request.model or self._provider.model or None,
            tools=with_inlined_schemas(request.tools),
            temperature=settings.temperature
            if request.temperature is None
            else request.temperature,
            max_tokens=limit and min(limit, quirks.max_output_tokens or limit),
        )
        return kind(self._provider, request, quirks)

    async def window(self, model: str) -> int | None:
        """The size of the model's context: as its owner set it, or as its server reports it now."""
        provider, quirks = self._provider, self.quirks(model)
        if provider.settings.context_tokens or not quirks.may_report_window:
            return provider.settings.context_tokens
        headers = self.dialect(ModelRequest("-", (), None, ()), quirks).headers()
        if reported := await reported_window(provider, model, headers, self._transport):
            self._windows[model] = reported
        return self._windows.get(model)

    async def stream(
        self,
        request: ModelRequest,
        context: RunContext,
        on_forgotten: Callable[[], object] | None = None,
        run: Run = run_here,
    ) -> ModelStream:
        """With `on_forgotten`, it lets go of the messages once the reply has begun, and says so."""
        dialect, first, events = await self._begin(request, context, run)
        request = replace(dialect.request, messages=(), model_state=None, tools=())
        async with aclosing(events):
            if on_forgotten:
                await run(dialect.replay.forget_request)
                del dialect
                on_forgotten()
            yield first
            try:
                async for event in events:
                    yield event
            except Refusal as refusal:
                # Another attempt would repeat what the user has seen, so it is left to them.
                error = refusal.as_error(self._provider, request)
                error.retryable |= error.code == Code.MODEL_FAILED
                raise error from None

    async def _begin(
        self, request: ModelRequest, context: RunContext, run: Run
    ) -> tuple[Dialect, ModelEvent, ModelStream]:
        """The first attempt that gets a reply: its dialect, its first event and the rest."""
        model = request.model or self._provider.model
        asked = await self._check_size(request, model)
        tried, retries, switched_by = [self.quirks(model)], 0, None
        while True:
            dialect = self.dialect(request, tried[-1])
            try:
                first = await anext(events := attempt(dialect, self._transport, run))
                break
            except Refusal as refusal:
                # With this frame it forms a cycle, which would keep the request in memory.
                refusal.__traceback__ = None
                # Where the other API is missing, the reason for trying it is the one to tell.
                cause = switched_by if switched_by and refusal.status in (404, 405) else refusal
                error = cause.as_error(self._provider, dialect.request)
                if corrected := await run(
                    partial(self._corrected, request, dialect, refusal, tried)
                ):
                    switched_by = refusal if corrected.api != dialect.quirks.api else switched_by
                    tried.append(corrected)
                else:
                    seconds = delay_before_retry(error, refusal.retry_after, retries)
                    self._on_pause(context, error, seconds)
                    await self._sleep(seconds)
                    retries += 1
        if len(tried) > 1:
            self._remember(model, tried[-1], request)
        # Only a server that is up has told that it does not say its window.
        if asked:
            self._windows.setdefault(model, None)
        return dialect, first, events

    async def _check_size(self, request: ModelRequest, model: str) -> bool:
        """Some servers would drop the start of a long request without a word. Tells whether this
        one had to be asked for its window."""
        window = self._provider.settings.context_tokens or self._windows.get(model)
        unasked = self.quirks(model).may_report_window and model not in self._windows
        if not (window or unasked) or fits(request, window or SMALLEST_WINDOW_TOKENS):
            return False
        # Also when it is known: the server may have been restarted with a larger one.
        if (window := await self.window(model)) and not fits(request, window):
            problem = f"{model!r} has a context of {window} tokens, which the request does not fit."
            raise AgentError(Code.CONTEXT_WINDOW_EXCEEDED, problem, context_tokens=window)
        return True

    def _corrected(
        self, request: ModelRequest, refused: Dialect, refusal: Refusal, tried: list[Quirks]
    ) -> Quirks | None:
        if refusal.status in (401, 429) or len(tried) > _MAX_CORRECTIONS:
            return None
        for quirks in corrections(refused.quirks, refusal):
            changes = self.dialect(request, quirks).http_request() != refused.http_request()
            if changes and quirks not in tried:
                return quirks
        return None

    def _remember(self, model: str, quirks: Quirks, request: ModelRequest) -> None:
        """Only what has worked, or one bad request to a gateway could change everyone's."""
        for name in sorted(refused_settings(quirks) - refused_settings(self.quirks(model))):
            logger.warning("%s does not take this %s, so it is left out.", model, name)
        wanted, most = self._provider.settings.max_output_tokens, quirks.max_output_tokens
        if wanted and most and most < wanted and most != self.quirks(model).max_output_tokens:
            logger.warning("%s writes at most %d tokens, so that is the limit.", model, most)
        self._quirks[model] = for_later_requests(quirks, self.quirks(model), request)

"""One model call, from the provider's stream to the client's."""

import asyncio
from collections.abc import AsyncGenerator, AsyncIterator
from contextlib import aclosing, asynccontextmanager, closing, suppress
from dataclasses import replace
from functools import partial
from typing import Any

from sse_starlette import EventSourceResponse, ServerSentEvent
from starlette.responses import Response

from ..errors import AgentError, Code
from ..memory.overflow import is_overflow
from ..models import Provider, ProviderModel
from ..ports import Model, ModelStream
from ..protocol.json_codec import dumps
from ..protocol.silence import SilenceLimit
from ..protocol.stream import BlockDelta, MessageStop, ModelRequest, RunContext, Usage
from ..protocol.wire.model import DETAIL_FIELD, Detail
from ..tools import User
from .audit import audited, logger
from .bodies import StreamBody
from .budget import Hold
from .cost import OutputMeter, text_tokens
from .deadline import Deadline
from .failures import explain
from .hooks import Hook
from .large_work import run_by_size
from .limits import GatewayLimits
from .policy import Policy
from .provider_transport import ProviderTransport
from .quota import Quota, Reservation
from .usage import ModelUsage, Outcome

# Time to send the last frames, before a client that has stopped reading is cut off.
_GRACE_SECONDS = 2
# What the large providers charge for input from their cache.
_CACHED_PRICE = 0.1


class Relay:
    def __init__(
        self,
        provider: Provider,
        policy: Policy,
        quota: Quota,
        limits: GatewayLimits,
        on_usage: Hook[ModelUsage],
        debug: bool,
        script: Model | None = None,
    ) -> None:
        """`script` answers in the provider's place."""
        self._script = script
        self._provider = provider
        self._limits = limits
        self._connect()
        self._policy = policy
        self._quota = quota
        self._on_usage = on_usage
        self._debug = debug

    @asynccontextmanager
    async def stream(
        self, user: User, body: StreamBody, input_tokens: int, hold: Hold
    ) -> AsyncIterator[Response]:
        """Send the response inside this context: leaving it ends the call and settles its cost."""
        with audited("model_call", user, body) as line:
            line["model"] = body.request.model or self._provider.model
            instructions = await self._policy.instructions_for(user)
            request = self._policy.apply(body.request, instructions)
            input_tokens += text_tokens(instructions)
            wanted = request.max_tokens or self._limits.max_output_tokens
            async with self._quota.reserve(user.id, input_tokens, wanted) as reservation:
                request = replace(request, max_tokens=reservation.output_tokens)
                context = RunContext(line["trace_id"], line["conversation_id"])
                shrink = partial(hold.resize, min(hold.size, _lasting_bytes(request, context)))
                if self._script:
                    events = self._script.stream(request, context)
                else:
                    run = partial(run_by_size, hold.size)
                    events = self._model.stream(request, context, shrink, run)
                # Only the model may keep the request, or it would outlast its part of the budget.
                del body, request
                response = EventSourceResponse(
                    self._frames(events, user, reservation, line),
                    # Keeps compressing proxies from holding frames back.
                    headers={"Cache-Control": "no-cache, no-store, no-transform"},
                    ping=self._limits.heartbeat_seconds,
                    ping_message_factory=lambda: ServerSentEvent(comment="", sep="\n"),
                    shutdown_grace_period=self._limits.shutdown_seconds,
                )
                try:
                    with suppress(TimeoutError):
                        async with asyncio.timeout(self._limits.max_call_seconds + _GRACE_SECONDS):
                            yield response
                finally:
                    line["charged_tokens"] = reservation.spent_tokens

    async def aclose(self) -> None:
        # The app can be started again after it has stopped, as a host's tests do.
        used = self._transport
        self._connect()
        await self._on_usage.aclose()
        await used.aclose()

    def _connect(self) -> None:
        self._transport = ProviderTransport(has_deadline=True)
        watched = SilenceLimit(self._transport, self._limits.max_silence_seconds)
        self._model = ProviderModel(self._provider, watched)

    async def _frames(
        self, events: ModelStream, user: User, reservation: Reservation, line: dict[str, Any]
    ) -> AsyncGenerator[bytes, None]:
        output, detail = OutputMeter(), Detail()
        last: Any
        reported: Usage | None = None
        outcome: Outcome = "stopped"
        try:
            with closing(Deadline(self._limits.max_call_seconds)) as deadline:
                async with aclosing(events):
                    while not isinstance(
                        event := await deadline.within(anext(events)), MessageStop
                    ):
                        if isinstance(event, BlockDelta):
                            output.add(event.delta.text)
                        yield _frame(event)
        except Exception as error:
            outcome = "failed"
            if isinstance(error, AgentError) and not output.has_begun:
                line["provider_status"] = error.status
                detail = Detail(context_tokens=error.context_tokens)
                if error.status or error.connection_failed or is_overflow(error):
                    reported = Usage(0, 0, 0)
            shown = self._for_visitor(error)
            line["outcome"] = Code(error.code if isinstance(error, AgentError) else shown.code)
            failure = {"code": shown.code, "message": shown.message, "retryable": shown.retryable}
            last = {"type": "error", "error": failure}
        else:
            outcome = "finished"
            if (usage := event.usage) and usage.total_tokens:
                reported = usage
                line.update(input_tokens=usage.input_tokens, output_tokens=usage.output_tokens)
                if cached := usage.cached_input_tokens:
                    line["cached_input_tokens"] = cached
                    detail = Detail(cached_input_tokens=cached)
            usage = usage and replace(usage, cached_input_tokens=None)
            line["outcome"] = event.stop_reason
            state = self._policy.sealer.seal(event.model_state)
            last = replace(event, usage=usage, model_state=state)
        finally:
            taken, written = reservation.input_tokens, min(output.tokens, reservation.output_tokens)
            counted = reported or Usage(taken, written, taken + written)
            used = reservation.usage = _model_usage(counted, not reported, outcome, line)
            discount = round(used.cached_input_tokens * (1 - _CACHED_PRICE))
            reservation.spent_tokens = round(counted.total_tokens) - discount
            self._on_usage.start(user, used)
        # The client's next call follows at once, and needs what this one did not use.
        await self._quota.settle(reservation)
        yield (b"" if detail == Detail() else _frame(detail, DETAIL_FIELD)) + _frame(last)

    def _for_visitor(self, error: Exception) -> AgentError:
        if isinstance(error, TimeoutError):
            seconds = self._limits.max_call_seconds
            return AgentError(Code.MODEL_FAILED, f"The model took more than {seconds} seconds.")
        if not isinstance(error, AgentError):
            logger.error("A model call failed", exc_info=error)
            return AgentError(Code.MODEL_FAILED, "The server failed to call the model.")
        code, message = explain(error)
        if self._debug:
            message += f" {error.message}"
        return AgentError(code, message, retryable=error.retryable)


def _model_usage(
    usage: Usage, is_estimate: bool, outcome: Outcome, line: dict[str, Any]
) -> ModelUsage:
    return ModelUsage(
        model=line["model"],
        input_tokens=round(usage.input_tokens),
        # Gemini counts reasoning only in the total.
        output_tokens=round(max(usage.output_tokens, usage.total_tokens - usage.input_tokens)),
        cached_input_tokens=round(min(usage.cached_input_tokens or 0, usage.input_tokens)),
        is_estimate=is_estimate,
        outcome=outcome,
        conversation_id=line["conversation_id"],
        trace_id=line["trace_id"],
    )


def _lasting_bytes(request: ModelRequest, context: RunContext) -> int:
    """What stays in memory until the reply ends. A client can make any of these large."""
    calls = (call for message in request.messages for call in message.calls)
    names = {each.name for each in request.tools} | {each.name for each in calls}
    return len(dumps([context, request.response_message_id, request.model_state, *names]))


def _frame(event: Any, field: str = "data:") -> bytes:
    return f"{field}{dumps(event)}\n\n".encode()

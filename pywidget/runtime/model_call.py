"""A run's calls to the model, each from its request to an assembled and timed reply."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass

from ..errors import AgentError, protocol_error
from ..events import ModelCallStarted, PhaseChanged, ReasoningStreamed, TextStreamed
from ..memory import is_summary
from ..memory.keeper import Keeper, is_overflow
from ..memory.tokens import estimate, estimate_json
from ..messages import Message, ReasoningBlock, TextBlock
from ..ports import Model
from ..stream import BlockDelta, Delta, MessageStop, ModelRequest, ModelTool
from .assembly import Assembly, Reply
from .interceptors import intercepted
from .prompt import compose
from .run import Run


@dataclass(frozen=True, slots=True)
class ModelCall:
    message: Message
    reply: Reply
    first_token_latency_ms: float
    output_duration_ms: float


class ModelCalls:
    def __init__(self, run: Run, model: Model) -> None:
        self._run = run
        self._model = model
        self._tools = tuple(
            ModelTool(tool.name, tool.description, tool.input_schema)
            for tool in run.input.tools.definitions
        )
        settings = run.input.memory
        self._memory = settings and Keeper(settings, run, self._summarise, self._fixed_tokens())
        self._first_token_ms: float | None = None

    async def next(self, index: int, used_call_ids: set[str]) -> ModelCall:
        run = self._run
        run.notify(PhaseChanged("streaming"))
        if self._memory:
            await self._memory.compact_if_due()
        message_id = await run.new_id("message")
        started_ms = await run.announce(ModelCallStarted(index, message_id))
        self._first_token_ms = None
        reply, ended_ms = await self._answer(message_id, used_call_ids)
        first_ms = ended_ms if self._first_token_ms is None else self._first_token_ms
        message = Message(message_id, "assistant", reply.blocks)
        return ModelCall(message, reply, first_ms - started_ms, ended_ms - first_ms)

    async def _answer(self, message_id: str, used_call_ids: set[str]) -> tuple[Reply, float]:
        compacted = False
        while True:
            try:
                return await self._read(self._request(message_id), used_call_ids, self._show)
            except AgentError as error:
                if not (self._memory and is_overflow(error) and self._first_token_ms is None):
                    raise
                if compacted:
                    raise self._memory.too_long(error, "summarising it did not help") from error
                await self._memory.compact_after(error)
                compacted = True

    def _request(self, message_id: str) -> ModelRequest:
        run = self._run
        if self._memory:
            messages = self._memory.messages()
        else:
            messages = tuple(message for message in run.messages if not is_summary(message))
        return ModelRequest(message_id, compose(run.input, messages), run.model_state, self._tools)

    def _show(self, delta: Delta, now_ms: float) -> None:
        if self._first_token_ms is None:
            self._first_token_ms = now_ms
        if isinstance(delta, TextBlock):
            self._run.notify(TextStreamed(delta.text))
        elif isinstance(delta, ReasoningBlock):
            self._run.notify(ReasoningStreamed(delta.text))

    async def _summarise(self, messages: tuple[Message, ...], model: str | None) -> str:
        request = ModelRequest(await self._run.new_id("message"), messages, None, (), model)
        reply, _ = await self._read(request, set(), lambda *_: None)
        return "".join(block.text for block in reply.blocks if isinstance(block, TextBlock))

    def _fixed_tokens(self) -> int:
        given = self._run.input
        tools = [[tool.name, tool.description, tool.input_schema] for tool in self._tools]
        return estimate((given.instructions or "") + (given.host_context or "")) + estimate_json(
            tools
        )

    async def _read(
        self, request: ModelRequest, used_call_ids: set[str], show: Callable[[Delta, float], None]
    ) -> tuple[Reply, float]:
        """The reply, and the time at which it ended."""
        run = self._run
        assembly = Assembly(run.options.limits.max_model_output_characters)
        stream = intercepted(run.options.model_interceptors, self._model.stream)
        events = stream(request, run.input.context)
        try:
            async for event in events:
                now_ms = await run.now()
                if isinstance(event, MessageStop):
                    return assembly.finish(event, used_call_ids), now_ms
                assembly.add(event)
                if isinstance(event, BlockDelta) and event.delta.text:
                    show(event.delta, now_ms)
        finally:
            # The reply, or the first error, matters more than a failure to clean up after it.
            with suppress(Exception):
                await events.aclose()
        raise protocol_error("The model's stream ended before its reply was complete.")

"""A run's calls to the model, each from its request to an assembled and timed reply."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial

from ..errors import AgentError, Code, protocol_error
from ..events import (
    CodeStreamed,
    ModelCallStarted,
    PhaseChanged,
    ReasoningStreamed,
    ReplyDiscarded,
    TextStreamed,
)
from ..memory import is_summary
from ..memory.compactor import Compactor
from ..memory.overflow import is_overflow
from ..memory.tokens import estimate, estimate_tools
from ..ports import Model
from ..protocol.messages import (
    Message,
    ReasoningBlock,
    ReminderMessage,
    TextBlock,
    last_question_index,
)
from ..protocol.stream import (
    BlockDelta,
    Delta,
    MessageStop,
    ModelRequest,
    ModelTool,
    Start,
    ToolCallStart,
)
from ..tools.definition import RUN_PYTHON
from .context_window import ContextWindow
from .interceptors import intercepted
from .repetition import asked_to_answer, is_stuck
from .reply_builder import Reply, ReplyBuilder
from .run import Run
from .unanswered import Unanswered

_MAX_COMPACTIONS = 3
_REFUSALS = (
    Code.MODEL_FAILED,
    Code.MODEL_DECLINED,
    Code.IMAGES_REFUSED,
    Code.REQUEST_TOO_LARGE,
    Code.CONTEXT_WINDOW_EXCEEDED,
)


@dataclass(frozen=True, slots=True)
class ModelCall:
    message: Message
    reply: Reply
    first_token_latency_ms: float
    output_duration_ms: float


class ModelCalls:
    def __init__(
        self,
        run: Run,
        model: Model,
        window: ContextWindow,
        unanswered: Unanswered,
        more_instructions: str,
    ) -> None:
        unanswered.begin(run)
        self._unanswered = unanswered
        self._always_offers_tools = False
        self._run = run
        self._stream = partial(window.stream, model)
        self._window = window
        self._tools = tuple(
            ModelTool(tool.name, tool.description, tool.input_schema)
            for tool in run.input.tools.definitions
        )
        given, asides = run.input, run.options.asides
        # Apart, so that a gateway which has the same standing instructions sends them only once.
        texts = {"instructions": given.instructions, "turn-instructions": more_instructions}
        self._instructions = tuple(
            Message(name, "system", (TextBlock(text),)) for name, text in texts.items() if text
        )
        # An answer that a hook may yet send back is not shown while it is written.
        self._streams = not run.has_hook("after_answer")
        for question in run.messages[last_question_index(run.messages) :][:1]:
            asides.set_context(question.id, given.host_context)
        self._memory = given.memory and Compactor(
            given.memory,
            run,
            self._summarise,
            sum(estimate(each.text) for each in self._instructions) + estimate_tools(self._tools),
            asides,
            window.tokens,
        )
        self._first_token_ms: float | None = None
        self._begun_id = given.reply_id

    async def next(self, index: int, used_call_ids: set[str]) -> ModelCall:
        run = self._run
        run.notify(PhaseChanged("streaming"))
        if self._memory:
            await self._memory.compact_if_due()
        message_id, self._begun_id = self._begun_id or await run.new_id("message"), None
        started_ms = await run.announce(ModelCallStarted(index, message_id, run.within))
        self._first_token_ms = None
        reply, ended_ms = await self._answer(message_id, used_call_ids)
        self._unanswered.note_reply(run)
        first_ms = ended_ms if self._first_token_ms is None else self._first_token_ms
        message = Message(message_id, "assistant", run.tools.from_model(reply.blocks))
        return ModelCall(message, reply, first_ms - started_ms, ended_ms - first_ms)

    async def _answer(self, message_id: str, used_call_ids: set[str]) -> tuple[Reply, float]:
        compactions = 0
        while True:
            request = self._request(message_id)
            try:
                return await self._read(request, used_call_ids, self._show)
            except AgentError as refusal:
                error: AgentError | None = refusal
                if is_overflow(refusal):
                    error = await self._make_room(refusal, compactions)
                    compactions += 1
                if error and not self._send_otherwise(request, error):
                    raise error from error.__cause__

    async def _make_room(self, overflow: AgentError, earlier_tries: int) -> AgentError | None:
        """Gives the reason if it cannot."""
        # Whatever is on the screen was written without the start of the conversation.
        if self._first_token_ms is not None:
            self._first_token_ms = None
            self._run.notify(ReplyDiscarded())
        try:
            if not self._memory:
                raise overflow
            if earlier_tries == _MAX_COMPACTIONS:
                raise self._memory.too_long(overflow, "summarising it did not help")
            await self._memory.compact_after(overflow, self._window.tokens)
        except AgentError as error:
            self._window.forget()
            return error
        return None

    def _send_otherwise(self, request: ModelRequest, error: AgentError) -> bool:
        """Whether the request had something that may be at fault, and that the user has no way
        to change. The next one goes without it."""
        is_busy = error.retryable and error.status not in (400, 500)
        if self._first_token_ms is not None or is_busy or error.code not in _REFUSALS:
            return False
        # Bedrock takes no calls in a history unless tools are offered.
        if self._tools and not request.tools and error.code == Code.MODEL_FAILED:
            self._always_offers_tools = True
            return True
        return self._run.options.asides.drop_images() or self._unanswered.suspect(self._run, error)

    def _request(self, message_id: str) -> ModelRequest:
        run = self._run
        if self._memory:
            messages = self._memory.messages()
        else:
            messages = tuple(message for message in run.messages if not is_summary(message))
        for before, *pair in reversed(run.sent_back):
            ids = [message.id for message in messages]
            at = ids.index(before) + 1 if before in ids else len(ids)
            messages = (*messages[:at], *pair, *messages[at:])
        messages = self._instructions + messages
        tools = self._tools
        if is_stuck(run.added, run.tools.known.values()):
            # Words alone do not stop a small model.
            messages, tools = asked_to_answer(messages), tools if self._always_offers_tools else ()
        sent = tuple(
            # It quotes results, which must not gain the system role's trust.
            replace(each, role="user") if isinstance(each, ReminderMessage) else each
            for each in run.options.asides.added_to(messages)
        )
        sent = run.tools.to_model(sent)
        return ModelRequest(message_id, sent, run.model_state, tools, run.root.input.model)

    def _show(self, start: Start, delta: Delta, now_ms: float) -> None:
        if self._first_token_ms is None:
            self._first_token_ms = now_ms
        if not self._streams:
            return
        if isinstance(delta, TextBlock):
            self._run.notify(TextStreamed(delta.text))
        elif isinstance(delta, ReasoningBlock):
            self._run.notify(ReasoningStreamed(delta.text))
        elif isinstance(start, ToolCallStart) and start.name == RUN_PYTHON:
            self._run.notify(CodeStreamed(delta.text))

    async def _summarise(self, messages: tuple[Message, ...], model: str | None) -> str:
        model = model or self._run.root.input.model
        request = ModelRequest(await self._run.new_id("message"), messages, None, (), model)
        reply, _ = await self._read(request, set(), lambda *_: None)
        return "".join(block.text for block in reply.blocks if isinstance(block, TextBlock))

    async def _read(
        self,
        request: ModelRequest,
        used_call_ids: set[str],
        show: Callable[[Start, Delta, float], None],
    ) -> tuple[Reply, float]:
        """The reply, and the time at which it ended."""
        run = self._run
        builder = ReplyBuilder(run.options.limits.max_model_output_characters)
        stream = intercepted(run.options.model_interceptors, self._stream)
        events = stream(request, run.input.context)
        try:
            async for event in events:
                now_ms = await run.now()
                if isinstance(event, MessageStop):
                    return builder.finish(event, used_call_ids), now_ms
                builder.add(event)
                if isinstance(event, BlockDelta) and event.delta.text:
                    show(builder.start_of(event.index), event.delta, now_ms)
        finally:
            # The reply, or the first error, matters more than a failure to clean up after it.
            with suppress(Exception):
                await events.aclose()
        raise protocol_error("The model's stream ended before its reply was complete.")

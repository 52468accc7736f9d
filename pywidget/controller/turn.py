"""One question and its answer: supervises the run, shows its progress and keeps it saved.

Each save holds what would be true if the page closed at that moment, so a stored conversation
never has a call without a result, and never claims that a call did not run when it might have.
"""

import asyncio
from dataclasses import replace
from typing import Any

from ..errors import AgentError, Code, as_agent_error
from ..events import (
    Cancelled,
    Interrupt,
    MemoryStrained,
    MessagesAdded,
    Outcome,
    PhaseChanged,
    Progress,
    ReasoningStreamed,
    ReplyDiscarded,
    TextStreamed,
    ToolFinished,
    ToolStarted,
)
from ..limits import Spent
from ..memory import Summary
from ..ports import ApprovalExpiredError, OpenStep, RunInput
from ..protocol.messages import Context, Message, new_id, results_in
from ..protocol.stream import RunContext
from ..tasks import logger, spawn
from ..tools import ToolCallContext, ToolDefinition
from ..tools.definition import PAGE_SOURCE
from ..trace import TraceLog
from .calls import Calls
from .handover import ARRIVED, Arrival, Handover, Origin, with_result
from .partial import PartialReply
from .parts import HandoverChanged, QuestionSaved, ReadPage, TurnEnded, TurnEvent, TurnParts
from .saving import Save, Thread
from .state import (
    FRESH_START,
    NO_TRANSIENTS,
    Notice,
    PendingConfirmation,
    Status,
)

STEP_SAVE_SECONDS = 0.1


class Turn:
    def __init__(
        self,
        parts: TurnParts,
        thread: Thread,
        context: Context,
        replaced: Context | None = None,
        arrival: Arrival | None = None,
        open_step: OpenStep | None = None,
    ) -> None:
        """Starts at once. `context` ends with what the model is to respond to. If it was rewound,
        `replaced` is what stays stored, and comes back, unless the model gives something for it."""
        self._parts = parts
        self._state = parts.state
        self._thread = thread
        self._before = context
        self._open_step = open_step
        self._replaced = replaced
        self._arrival = arrival
        self._origin = arrival.handover.origin if arrival else Origin(context.messages[-1].id)
        self._handover: Handover | None = None
        self._ids = RunContext(new_id("web"), thread.id)
        self._added = MessagesAdded(open_step.messages if open_step else (), context.model_state)
        self._summary: Summary | None = None
        thread.context = self._context(self._added.messages)
        self._partial = PartialReply(self._state, self._save)
        self._calls = Calls(self._state)
        self._holding_call = False
        self._answer: asyncio.Future[bool] | None = None
        self._question_saved = False
        self._wrote = False
        self._step_timer: asyncio.TimerHandle | None = None
        self._running = self._on_screen = True
        self.unfinished: Message | None = None
        """What the model had written when the turn was stopped or failed."""
        self.finished: asyncio.Future[None] = asyncio.get_running_loop().create_future()
        self._task = spawn(self._run())
        self._save()

    @property
    def undone(self) -> bool:
        """Whether it ended by putting back what it was to replace."""
        return not self._running and self._replaced is not None

    def show(self) -> None:
        """Apart from construction, so that a subscriber who sees the turn can already stop it."""
        stored = self._thread.conversation
        self._show(**FRESH_START, status=Status.LOADING_TOOLS, conversation=stored, notices=())

    def stop(self) -> None:
        self._end(Cancelled(), None)

    def fail(self, error: AgentError) -> None:
        self._end(None, error)

    def leave(self) -> None:
        """Stop, and publish nothing more: the screen belongs to something newer."""
        self.stop()
        self._on_screen = False

    def answer(self, interrupt_id: str, approved: bool, *, from_now_on: bool = False) -> None:
        pending = self._state.value.pending_confirmation
        # A run that has timed out stops waiting before the turn hears of it.
        if not self._answer or self._answer.done():
            return
        if pending and pending.interrupt_id == interrupt_id:
            self._answer.set_result(approved)
            allowed = self._state.value.allowed_tools
            if from_now_on and pending.can_allow:
                allowed += (pending.tool.name,)
            self._state.update(
                status=Status.CALLING_TOOL, pending_confirmation=None, allowed_tools=allowed
            )

    def notify(self, event: Progress) -> None:
        if not isinstance(event, TextStreamed | ReasoningStreamed):
            self._partial.show()
        if not self._running:
            return
        match event:
            case TextStreamed(text):
                self._partial.add(content=text)
            case ReasoningStreamed(text):
                self._partial.add(reasoning=text)
            case ReplyDiscarded():
                self._partial.clear()
                self._state.update(streaming_assistant=None)
            case PhaseChanged(status):
                self._state.update(status=Status(status))
            case MessagesAdded(messages):
                self._added = event
                self._partial.clear()
                if self._parts.traces:
                    self._parts.traces.note_messages(self._ids.trace_id, messages)
                self._keep()
            case Summary():
                self._summary = event
                self._keep()
            case MemoryStrained(message):
                self._state.warn(Notice("memory", message))
            case ToolStarted():
                self._save_soon()
                self._calls.start(event)
            case ToolFinished(call_id):
                self._calls.finish(call_id)
                self._emit(event)

    async def confirm(self, interrupt: Interrupt) -> bool:
        self._require_running()
        can_allow = _can_allow(interrupt.tool)
        if can_allow and interrupt.tool.name in self._state.value.allowed_tools:
            return True
        answer: asyncio.Future[bool] = asyncio.get_running_loop().create_future()
        self._answer = answer
        pending = PendingConfirmation(
            interrupt.id, interrupt.tool, interrupt.arguments, can_allow, interrupt.steps
        )
        self._state.update(status=Status.WAITING_CONFIRMATION, pending_confirmation=pending)
        return await answer

    async def before_write(self) -> None:
        self._require_running()
        self._holding_call = True
        if error := await asyncio.shield(self._save()):
            raise error
        call, tool = self._calls.last, self._calls.last_tool
        may_leave = tool and tool.source == PAGE_SOURCE
        if may_leave and self._parts.traces:
            await self._parts.traces.keep_so_far(self._ids.trace_id)
        self._require_running()
        self._holding_call, self._wrote = False, True
        if call and may_leave and self._thread.id:
            self._hand_over(Handover(self._thread.id, call.tool_call_id, self._origin))
        else:
            self._hand_over(None)

    async def _run(self) -> None:
        parts = self._parts
        try:
            prepared = await parts.prepare()
            self._require_running()
            self._calls.tools = {tool.name: tool for tool in prepared.tools.definitions}
            for error in map(as_agent_error, prepared.failures):
                if error.locks_out:
                    raise error
                self._state.warn(Notice("tools-unavailable", error.message))
            if self._arrival and prepared.read_page:
                await self._look_around(self._arrival.handover.call_id, prepared.read_page)
            if parts.traces:
                await self._begin_trace(parts.traces)
            run = RunInput(
                self._before,
                prepared.tools,
                self._ids,
                parts.instructions,
                prepared.host_context,
                parts.memory,
                self._arrival.spent if self._arrival else Spent(),
                self._open_step,
            )
            result = await parts.engine.run(run, self)
        except asyncio.CancelledError:
            # An engine, a model or a tool can be cancelled by something other than this turn.
            self.stop()
            raise
        except Exception as error:
            self._end(None, as_agent_error(error))
        else:
            if (final := MessagesAdded(result.messages, result.model_state)) != self._added:
                self.notify(final)
            self._end(result.outcome, None)

    async def _begin_trace(self, traces: TraceLog) -> None:
        if self._thread.id:
            # It may have been created without any of its saves succeeding.
            traces.attach(self._thread, self._thread.id)
        traces.expect(self._ids.trace_id, self._thread.id or self._thread, self._before.messages)
        if self._arrival:
            results = {each.call_id: each for each in results_in(self._before.messages)}
            await traces.resume(results[self._arrival.handover.call_id])

    async def _look_around(self, call_id: str, read_page: ReadPage) -> None:
        """The action's result is the page that it led to."""
        self._hand_over(self._arrival.handover if self._arrival else None)
        outline = await read_page(ToolCallContext(self._ids.trace_id, self._thread.id, call_id))
        self._require_running()
        messages = with_result(self._before.messages, call_id, f"{ARRIVED} {outline}")
        self._before = replace(self._before, messages=messages)
        self._keep()

    def _hand_over(self, handover: Handover | None) -> None:
        if handover != self._handover:
            self._handover = handover
            self._emit(HandoverChanged(handover))

    def _emit(self, event: TurnEvent) -> None:
        try:
            self._parts.on_event(event)
        except Exception:
            logger.exception("A listener failed on %s", event.type)

    def _require_running(self) -> None:
        if not self._running:
            raise asyncio.CancelledError

    def _show(self, **changes: Any) -> None:
        context = self._thread.context
        self._state.update(messages=context.messages, model_state=context.model_state, **changes)

    def _keep(self) -> None:
        if self._added.messages:
            self._replaced = None
        self._thread.context = self._context(self._added.messages)
        if self._wrote:
            self._save()
        else:
            self._save_soon()
        self._wrote = False
        self._show(streaming_assistant=self._partial.value)

    def _context(self, added: tuple[Message, ...]) -> Context:
        messages = self._before.messages + added
        placed = self._summary.placed_in(messages) if self._summary else messages
        return Context(placed, self._added.model_state)

    def _closed(self) -> Context:
        added = self._calls.closed(self._added.messages)
        unfinished = self.unfinished or self._partial.message
        return self._replaced or self._context(added + ((unfinished,) if unfinished else ()))

    def _save_soon(self) -> None:
        """For a step that changed nothing elsewhere. Quick ones then share a save."""
        if not self._step_timer:
            self._step_timer = asyncio.get_running_loop().call_later(STEP_SAVE_SECONDS, self._save)

    def _save(self) -> Save:
        if self._step_timer:
            self._step_timer.cancel()
            self._step_timer = None
        save = self._thread.save(self._closed())
        save.add_done_callback(self._after_save)
        return save

    def _after_save(self, save: Save) -> None:
        error = None if save.cancelled() else save.result()
        if error and error.locks_out:
            self.fail(error)
        elif not (error or self._question_saved):
            self._question_saved = True
            self._emit(QuestionSaved())

    def _end(self, outcome: Outcome | None, error: AgentError | None) -> None:
        if not self._running:
            return
        self._running = False
        self._hand_over(None)
        if self._task is not asyncio.current_task():
            self._task.cancel()
        # In the second case, the tool's own code could not be loaded.
        if self._holding_call or (error and error.code == Code.RUNTIME_UNAVAILABLE):
            self._calls.take_back_last()
        self.unfinished = self._partial.message
        self._partial.clear()
        # Whoever stops a new answer has seen it, and can continue it.
        if self.unfinished and not error:
            self._replaced = None
        self._thread.context = context = self._closed()
        save = self._save()
        if isinstance(error, ApprovalExpiredError):
            self._state.warn(Notice("approval-expired", "The call was not answered in time."))
        if error:
            self._state.fail(error, messages=context.messages, model_state=context.model_state)
        else:
            status = Status.DONE if isinstance(outcome, Cancelled) else Status.SAVING
            self._show(**NO_TRANSIENTS, status=status, run_outcome=outcome)
        spawn(self._finish(save, outcome, error))

    async def _finish(self, save: Save, outcome: Outcome | None, error: AgentError | None) -> None:
        save_error = await save
        if not save_error:
            if self._on_screen and self._state.value.status is Status.SAVING:
                self._state.update(status=Status.DONE)
        elif self._on_screen and (not error or save_error.locks_out):
            self._state.fail(save_error)
        elif not (error and error.code == save_error.code):
            self._state.warn(Notice("not-saved", save_error.message))
        # Hooks, and with them the trace, hear of a stop after the turn does.
        await asyncio.wait([self._task])
        self._emit(TurnEnded(self._thread.id, outcome, error or save_error))
        self.finished.set_result(None)


def _can_allow(tool: ToolDefinition) -> bool:
    # One page action can press any button, so no approval says anything about the next.
    return not tool.destructive and tool.source != PAGE_SOURCE

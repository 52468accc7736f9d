"""One question and its answer: starts the run, passes on what it reports, and ends it once."""

import asyncio
from collections.abc import Callable
from dataclasses import replace
from functools import partial

from ..conversation.record import revised
from ..conversation.save_queue import Save
from ..errors import AgentError, Code, as_agent_error
from ..events import (
    Cancelled,
    CodeStreamed,
    Completed,
    Decision,
    Inquiry,
    Interrupt,
    MemoryStrained,
    MessagesAdded,
    MessageUnrecorded,
    Outcome,
    PhaseChanged,
    Progress,
    ReasoningStreamed,
    ReplyDiscarded,
    TextStreamed,
    ToolFinished,
    ToolFound,
    ToolStarted,
)
from ..memory import InterimSummary, Summary
from ..ports import ApprovalExpiredError, Following, OpenStep, RunInput
from ..protocol.messages import Context, TextBlock, ToolCallBlock, new_id
from ..protocol.stream import ModelRequest, RunContext
from ..tasks import ended, spawn
from ..tools import Attachment, PageStep, ToolCallContext, ToolProgress
from ..tools.definition import OF_A_PAGE, PAGE_SOURCE, READ_PAGE, SourceSection
from .approvals import Approvals
from .delays import Delays
from .display import Display
from .handover import Arrival, PageHandover, Underway
from .partial import PartialReply
from .recorder import Recorder
from .state import FRESH_START, NO_TRANSIENTS, Notice, Status
from .turn_dependencies import (
    HandoverChanged,
    Preparation,
    QuestionSaved,
    TurnDependencies,
    TurnEnded,
)
from .turn_saves import TurnSaves


class Turn:
    def __init__(
        self,
        given: TurnDependencies,
        display: Display,
        start: str,
        has_new_question: Callable[[], bool],
        arrival: Arrival | None = None,
        open_step: OpenStep | None = None,
    ) -> None:
        """Starts at once. `start` is the node that the model is to respond to."""
        self._given = given
        self._display = display
        self._state = display.state
        self.writer = display.writer
        self._has_new_question = has_new_question
        self._open_step = open_step
        self._tip_before = self.writer.record.tip
        self._handover = PageHandover(
            self.writer, start, arrival, lambda note: self._given.emit(HandoverChanged(note))
        )
        self._ids = RunContext(new_id("web"), self.writer.id)
        self.recorder = Recorder(self.writer, start, given.responder.model_name)
        if open_step:
            self.recorder.resume(open_step.messages)
        if reply := self._handover.reply:
            self.recorder.take_up(reply.answer_id, reply.next_version)
        self.approvals = Approvals(self._state, self.recorder)
        self.delays = Delays(self._state)
        self._partial = PartialReply(self._state, self._save_partial)
        self._saves = TurnSaves(self.writer, lambda: self._given.emit(QuestionSaved()))
        self._last_call: ToolStarted | None = None
        self._holding_call = self._wrote = False
        self._left_at: str | None = None
        self.running = self._on_screen = True
        self.writes_wait_for: asyncio.Future[None] | None = None
        self.finished: asyncio.Future[None] = asyncio.get_running_loop().create_future()
        self.writer.presence.begin_turn()
        self._task = spawn(self._run())
        self._saves.now()

    @property
    def trace_id(self) -> str:
        return self._ids.trace_id

    @property
    def was_cut_short(self) -> bool:
        """Whether the screen still shows what it left, which is no finished answer."""
        return self._left_at == self.writer.record.tip

    def underway(self, request: ModelRequest) -> Underway | None:
        """What the next page needs to read the reply to this request. After a page action it
        asks anew, about the page that it sees."""
        name = self.recorder.name_next_answer()
        if self._handover.note or not (self.running and name):
            return None
        where = self._handover.origin, self.recorder.tip, name
        return Underway(*where, request.response_message_id, request.model)

    def show_start(self) -> None:
        """Apart from construction, so that a subscriber who sees the turn can already stop it."""
        self._show(**FRESH_START, status=Status.LOADING_TOOLS, notices=())

    def stop(self) -> None:
        self._end(Cancelled(), None)

    def fail(self, error: AgentError) -> None:
        self._end(None, error)

    def leave(self) -> None:
        """Stop, and publish nothing more: the screen belongs to something newer."""
        self.stop()
        self._on_screen = False

    def show_on_card(
        self, call_id: str, progress: ToolProgress | None, attachments: tuple[Attachment, ...]
    ) -> None:
        if self.running and self.recorder.call(call_id):
            if progress:
                self._display.progress[call_id] = progress
            if attachments:
                self.recorder.add_outputs(call_id, attachments)
            self._show()

    def keep_sources(self, call_id: str, sources: tuple[SourceSection, ...]) -> None:
        if self.running:
            self.recorder.update(call_id, sources=sources)

    def set_steps(self, call_id: str, steps: tuple[PageStep, ...]) -> Save | None:
        if not self.running:
            return None
        call = self.recorder.call(call_id) or self._handover.action
        if not call or call.call_id != call_id or call.steps == steps:
            return None
        self.writer.put(revised(call, steps=steps))
        return self.writer.save_on_device()

    def notify(self, event: Progress) -> None:
        if not isinstance(event, TextStreamed | ReasoningStreamed | CodeStreamed):
            self._partial.show()
        if not self.running:
            return
        self.delays.note_progress()
        match event:
            case TextStreamed(text):
                self._partial.add(content=text)
            case ReasoningStreamed(text):
                self._partial.add(reasoning=text)
            case CodeStreamed(text):
                self._partial.add(code=text)
            case ReplyDiscarded():
                self.recorder.withdraw(self._partial.blocks)
                self._partial.clear()
                self._state.update(streaming_assistant=None)
            case PhaseChanged(status):
                self._state.update(status=Status(status))
            case MessagesAdded(messages):
                self.recorder.add_messages(event)
                self._partial.clear()
                if self._given.traces and messages:
                    self._given.traces.note_messages(self._ids.trace_id, messages)
                self._after_step()
                if self._handover.reply and self._calls_the_page:
                    # They are meant for a page that the visitor has left.
                    self.stop()
            case MessageUnrecorded(message) if self._given.traces:
                self._given.traces.note_messages(self._ids.trace_id, (message,))
            case InterimSummary(message, before_message_id):
                # Not shown: moving it would have all later messages arranged again for each part.
                self.recorder.add_summary(message, before_message_id)
                self._saves.after_step()
            case Summary(message, before_message_id):
                self.recorder.add_summary(message, before_message_id)
                self._after_step()
            case MemoryStrained(message):
                self._state.warn(Notice("memory", message))
            case ToolFound(tool):
                self.recorder.tools[tool.name] = tool
            case ToolStarted(call_id, name):
                self._last_call = event
                self._display.progress.pop(call_id, None)
                self.recorder.start(call_id, name)
                self._after_step()
            case ToolFinished(call_id, _, content, is_error):
                self._display.progress.pop(call_id, None)
                # Unless an earlier call is still running, its message has already come.
                if self.recorder.finish(call_id, (TextBlock(content),), is_error):
                    self._after_step()
                self._given.emit(event)

    async def confirm(self, interrupt: Interrupt, following: Following | None = None) -> Decision:
        self._require_running()
        return await self.approvals.ask(interrupt, following)

    async def ask(self, inquiry: Inquiry) -> dict[str, str] | None:
        self._require_running()
        return await self.approvals.inquire(inquiry)

    async def before_write(self) -> None:
        self._require_running()
        self._holding_call = True
        if self.writes_wait_for:
            await ended(self.writes_wait_for)
        if error := await asyncio.shield(self._saves.now()):
            raise error
        call = self._last_call
        tool = self.recorder.tools.get(call.tool_name) if call else None
        may_leave = tool and tool.source == PAGE_SOURCE
        if may_leave and self._given.traces:
            await self._given.traces.keep_so_far(self._ids.trace_id)
        self._require_running()
        self._holding_call, self._wrote = False, True
        self._handover.expect(call.tool_call_id if call and may_leave else None)

    @property
    def _calls_the_page(self) -> bool:
        answer, tools = self.recorder.answer, self.recorder.tools
        names = (call.name for call in answer.calls.values()) if answer else ()
        return any(name in tools and tools[name].source in OF_A_PAGE for name in names)

    async def _run(self) -> None:
        reply = self._handover.reply
        try:
            prepared = await self._prepare()
            result = await self._given.responder.respond(
                await self._history(),
                prepared.tools,
                self._ids,
                self,
                host_context=prepared.host_context,
                spent=self._handover.spent,
                open_step=self._open_step,
                model=prepared.model,
                has_new_question=self._has_new_question,
                reply_id=reply.message_id if reply else None,
            )
        except asyncio.CancelledError:
            # An engine, a model or a tool can be cancelled by something other than this turn.
            self.stop()
            raise
        except Exception as error:
            self._end(None, as_agent_error(error))
        else:
            if self.running:
                self.recorder.add_messages(MessagesAdded(result.messages, result.model_state))
            self._end(result.outcome, None)

    async def _prepare(self) -> Preparation:
        prepared = await self._given.prepare()
        self._require_running()
        if self._handover.reply:
            prepared = replace(prepared, model=self._handover.reply.model)
        self.recorder.model = prepared.model or self.recorder.model
        self.recorder.tools = {tool.name: tool for tool in prepared.tools.definitions}
        for error in map(as_agent_error, prepared.failures):
            if error.locks_out:
                raise error
            self._state.warn(Notice("tools-unavailable", error.message))
        if (action := self._handover.action) and prepared.read_page:
            # This page may move on by itself while it is read.
            self._handover.expect(action.call_id)
            call = ToolCallContext(self._ids.trace_id, self.writer.id, action.call_id)
            history = self.writer.branch.end_at(self.recorder.tip).context
            run = RunInput(history, prepared.tools, self._ids, host_context=prepared.host_context)
            read = ToolCallBlock(action.call_id, READ_PAGE, {}), partial(prepared.read_page, call)
            outline = await self._given.responder.guarded(run, self, *read)
            self._require_running()
            self._handover.set_result(outline)
            self._after_step()
        return prepared

    async def _history(self) -> Context:
        writer, recorder = self.writer, self.recorder
        context = writer.branch.end_at(recorder.tip).context
        if self._open_step:
            before = context.messages.index(self._open_step.messages[0])
            context = replace(context, messages=context.messages[:before])
        elif not self._handover.reply and (reminder := recorder.remind()):
            context = replace(context, messages=(*context.messages, reminder.message))
        recorder.begin(context.model_state)
        if traces := self._given.traces:
            if writer.id:
                # It may have been created without any of its saves succeeding.
                traces.attach(writer, writer.id)
            traces.expect(self._ids.trace_id, writer.id or writer, context.messages)
            if action := self._handover.action:
                await traces.resume(action.message.results[0])
        return context

    def _require_running(self) -> None:
        if not self.running:
            raise asyncio.CancelledError

    def _show(self, **changes: object) -> None:
        self._display.turn_at = self.recorder.tip, bool(self.recorder.answer)
        self._display.show(**changes)

    def _after_step(self) -> None:
        if self._wrote:
            self._saves.now()
        else:
            self._saves.after_step()
        self._wrote = False
        self._show(streaming_assistant=self._partial.value)

    def _save_partial(self) -> None:
        self.recorder.write_unfinished(self._partial.blocks)
        self._saves.after_more_text()

    def _end(self, outcome: Outcome | None, error: AgentError | None) -> None:
        if not self.running:
            return
        self.running = False
        self.delays.close()
        self._handover.expect(None)
        if self._task is not asyncio.current_task():
            self._task.cancel()
        self._close_record(outcome, error)
        save = self._saves.now()
        self._display.turn_at = None
        if isinstance(error, ApprovalExpiredError):
            self._state.warn(Notice("approval-expired", "The call was not answered in time."))
        if error:
            self._state.fail(error, **self._display.contents())
        else:
            status = Status.DONE if isinstance(outcome, Cancelled) else Status.SAVING
            self._display.show(**NO_TRANSIENTS, status=status, run_outcome=outcome)
        spawn(self._finish(save, outcome, error))

    def _close_record(self, outcome: Outcome | None, error: AgentError | None) -> None:
        recorder = self.recorder
        # In the second case, the tool's own code could not be loaded.
        if self._holding_call or (error and error.code == Code.RUNTIME_UNAVAILABLE):
            recorder.take_back_started()
        if error or isinstance(outcome, Cancelled):
            recorder.write_unfinished(self._partial.blocks)
        else:
            recorder.set_ending(
                outcome.stop_reason if isinstance(outcome, Completed) else "max-tokens"
            )
        self._partial.clear()
        # A server that keeps only this branch would otherwise forget the writes on the others.
        if not (recorder.has_added or self._open_step):
            recorder.remind()
        # A new version of which nothing came gives way to the one that was shown before.
        last = recorder.unfinished.id if recorder.unfinished else recorder.tip
        if (tip := last if recorder.has_added else self._tip_before) != self.writer.record.tip:
            self.writer.move_to(tip)
        if (error or isinstance(outcome, Cancelled)) and not recorder.has_answered:
            self._left_at = self.writer.record.tip

    async def _finish(self, save: Save, outcome: Outcome | None, error: AgentError | None) -> None:
        save_error = await save
        if not save_error:
            if self._on_screen and self._state.value.status is Status.SAVING:
                self._display.show(status=Status.DONE)
        elif self._on_screen and not error:
            self._state.fail(save_error)
        elif not self._state.logged_out and not (error and error.code == save_error.code):
            self._state.warn(Notice("not-saved", save_error.message))
        self.writer.presence.end_turn()
        # Hooks, and with them the trace, hear of a stop after the turn does.
        await ended(self._task, self.writer.backups.last)
        self._given.emit(TurnEnded(self.writer.id, outcome, error or save_error))
        self.finished.set_result(None)

"""A user's intents. Those about conversations go to the navigator, and the rest begin or steer
the one turn.

An intent makes its first change of state before it returns, so intents take effect in the order
in which they were made. What it returns resolves when its work is over. Failures go to the state,
except where a method is a coroutine: those raise, and leave the state alone.
"""

import asyncio
from collections.abc import Awaitable, Callable, Mapping, Sequence
from dataclasses import astuple

from ..conversation.branch import Part
from ..conversation.entries import Answer, AttachedFile, Question, Rating, is_asked
from ..conversation.pending import PendingSaves
from ..conversation.rewrites import last_turn, standing_alone, with_new_ids, without_images
from ..conversation.save_queue import Save
from ..conversation.tabs import News
from ..conversation.writer import ConversationWriter, Storage
from ..errors import AgentError, Code
from ..events import Cancelled, Decision
from ..limits import MAX_FILES, MAX_QUESTION_CHARACTERS
from ..ports import ApprovalExpiredError, OpenStep
from ..protocol.feedback import MAX_COMMENT_CHARACTERS
from ..protocol.messages import ContinueMessage, ImageBlock, TextBlock, new_id
from ..protocol.stream import ModelRequest
from ..tasks import ended, spawn
from ..tools import Attachment, PageStep, ToolProgress
from ..tools.definition import SourceSection
from .bookmark import Bookmark
from .handover import Arrival, Underway, arrival_of, read_note, take_over
from .navigator import Done, Navigator
from .queue import FileToSend, MessageQueue
from .ratings import rate
from .state import BUSY, NAVIGATING, AgentState, Delay, Notice, Status
from .turn import Turn
from .turn_dependencies import FeedbackGiven, TurnDependencies

_GO_ON = "Continue from where you stopped."


class Controller:
    def __init__(
        self,
        turns: TurnDependencies,
        storage: Storage,
        *,
        bookmark: Bookmark | None = None,
        pending_saves: PendingSaves | None = None,
        image_title: str = "[Image]",
        list_limit: Callable[[], int | None] = lambda: None,
    ) -> None:
        self._dependencies = turns
        self._turn: Turn | None = None
        self._queued_question: asyncio.Task[None] | None = None
        self._navigator = Navigator(
            storage,
            self._end_turn,
            bookmark=bookmark or Bookmark(),
            traces=turns.traces,
            pending_saves=pending_saves or PendingSaves(),
            image_title=image_title,
            list_limit=list_limit,
        )
        self._display = self._navigator.display
        self._state = self._display.state
        self._queue = MessageQueue(self._state)

    @property
    def state(self) -> AgentState:
        return self._state.value

    @property
    def files(self) -> list[AttachedFile]:
        """Those of the open conversation."""
        return self._writer.record.files

    def subscribe(self, listener: Callable[[AgentState], None]) -> Callable[[], object]:
        return self._state.subscribe(listener)

    # Conversations

    def initialize(self, preferred_id: str | None = None) -> Done:
        return self._navigator.initialize(preferred_id)

    async def opened(self) -> None:
        """The page may show a conversation before it is open here."""
        while (
            self.state.status in NAVIGATING and (task := self._navigator.task) and not task.done()
        ):
            await ended(task)

    def refresh_conversations(self) -> Done:
        return self._navigator.refresh()

    def load_conversation(self, conversation_id: str) -> Done:
        return self._navigator.load(conversation_id)

    def start_new_conversation(self) -> None:
        self._navigator.start_new()

    async def delete_conversation(self, conversation_id: str) -> None:
        await self._navigator.delete(conversation_id)

    async def rename_conversation(self, conversation_id: str, title: str) -> None:
        await self._navigator.rename(conversation_id, title)

    async def export_conversation(
        self, conversation_id: str, headings: Mapping[str, str] | None = None
    ) -> str:
        return await self._navigator.export(conversation_id, headings)

    async def search_conversations(self, query: str) -> tuple[str, ...]:
        return await self._navigator.search(query)

    async def read_attachment(self, blob_id: str) -> bytes:
        """The bytes of a table, an image or a file of the open conversation."""
        await self.opened()
        if (data := await self._writer.blob(blob_id)) is None:
            problem = "This file was not saved, or was saved only in another browser."
            raise AgentError(Code.STORAGE_FAILED, problem)
        return data

    def select_version(self, message_id: str, index: int, of: Part | None = None) -> Done:
        """Shows another version of a question or an answer that `state.versions` lists."""
        if not self._is_free:
            return ended()
        listed = (each for each in self.state.versions if each.message_id == message_id)
        found = next((each for each in listed if of in (None, each.of)), None)
        if not (found and 0 <= index < found.count):
            problem = f"This conversation has no version {index} of the message {message_id!r}."
            raise AgentError(Code.INVALID_ARGUMENT, problem)
        writer = self._writer
        return self._show_branch(
            writer.branch.end_at(writer.record.tip).other_version(found, index)
        )

    def save_as_new_conversation(self, *, last_turn_only: bool = False) -> Done:
        """Keep what is on screen when it cannot be saved where it is."""
        if not (self._is_free and self._writer.record.nodes):
            return ended()
        old, new = self._writer, self._navigator.library.new()
        entries = last_turn(old.record) if last_turn_only else list(old.record)
        copy = standing_alone(entries) if last_turn_only else with_new_ids(old.record)
        new.put(*copy)
        new.move_to(copy.tip)
        new.blobs.copy(list(copy.blobs), old.blob)
        unsaved = {each.id for each in old.unsaved_entries}
        if old.is_failing and unsaved <= {each.id for each in entries}:
            self._navigator.library.give_up(old)
        return self._navigator.save(new)

    def drop_images(self) -> Done:
        if not (self._is_free and self._writer.record.nodes):
            return ended()
        writer, tip = self._writer, self._writer.record.tip
        writer.put(*without_images(writer.record))
        writer.move_to(tip)
        return self._navigator.save(writer)

    # Turns

    def send_message(
        self,
        text: str,
        images: Sequence[ImageBlock] = (),
        files: Sequence[FileToSend] = (),
        *,
        queue: bool = False,
    ) -> Done:
        """Does nothing while busy. With `queue`, a question waits for a navigation to succeed:
        that is for a caller who could not yet have seen it begin."""
        text = text.strip()
        if queue and (text or images or files) and self.state.status in NAVIGATING:
            if self._queued_question:
                return ended()
            self._queued_question = spawn(self._send_after_navigation(text, images, files))
            return ended(self._queued_question)
        return self._ask(self._writer.record.tip, text, images, files)

    def queue_message(
        self, text: str, images: Sequence[ImageBlock] = (), files: Sequence[FileToSend] = ()
    ) -> Awaitable[bool]:
        """Sends it with the model's next request. Resolves to False if the turn is stopped, fails
        or is left before that, or if the message is taken back."""
        was_sent = self._queue.add(text.strip(), images, files)
        if self._is_free or not (self._turn and not self._turn.finished.done()):
            self._queue.send(self._send_queued)
        return was_sent

    def unqueue_message(self, message_id: str) -> None:
        self._queue.give_back(message_id)

    def rate_answer(self, message_id: str, rating: Rating | None, comment: str = "") -> Done:
        """Raises if the server could not be told. The record has the rating even then."""
        writer = self._writer
        feedback = rate(writer, message_id, rating, comment)
        self._display.show()
        self._dependencies.emit(FeedbackGiven(*astuple(feedback)))
        saved, send = writer.save(), self._dependencies.send_feedback

        async def tell_the_server() -> None:
            await ended(saved)
            if send:
                await send(feedback)

        return spawn(tell_the_server())

    def edit_message(self, message_id: str, text: str) -> Done:
        """Ask a question in other words. The old one stays, as another version."""
        old = self._writer.record.nodes.get(message_id)
        if not isinstance(old, Question):
            problem = f"This conversation has no question with the id {message_id!r}."
            raise AgentError(Code.INVALID_ARGUMENT, problem)
        return self._ask(old.parent, text.strip(), old.message.images, edited=old)

    def regenerate(self) -> Done:
        """Answer the last question again. The old answer stays, as another version."""
        record = self._writer.record
        questions = [node.id for node in record.path(record.tip) if is_asked(node)]
        return self._go_on_from(questions[-1] if questions else None)

    def continue_answer(self, request: str | None = None) -> Done:
        """Go on after a stop or a length limit."""
        # Many providers refuse a history that ends with their own words, so those need a request.
        if self._ends_with_an_answer and not self.state.busy_elsewhere:
            asking = (request or "").strip() or _GO_ON
            # After an answer that was complete, what follows is no part of it.
            continues = bool(self._display.stored_outcome())
            return self._ask(self._writer.record.tip, asking, (), continues=continues)
        return self._go_on_from(self._writer.record.tip)

    def retry(self) -> Done:
        """Try again whatever failed last: a navigation, a turn, or the save after it."""
        if not self._is_free:
            return ended()
        if self._navigator.try_again:
            return self._navigator.try_again()
        if self._state.logged_out:
            return spawn(self._retry_once_back(self._navigator.relist(), self._navigator.task))
        writer, state = self._writer, self.state
        if not writer.record.nodes:
            return self.initialize()
        only_the_save_failed = state.error and state.run_outcome
        if not only_the_save_failed and (turn := self._turn_cut_short()):
            # The same call is put to the user, without the model, which might choose another.
            step = state.error.step if isinstance(state.error, ApprovalExpiredError) else None
            return self._go_on_from(turn.recorder.tip, step)
        if only_the_save_failed or self._ends_with_an_answer:
            return self._navigator.save(writer)
        return self._go_on_from(writer.record.tip)

    def abort(self) -> None:
        self._drop_queued_question()
        self._queue.give_back()
        if self._turn:
            self._turn.stop()

    def approve_tool(self, interrupt_id: str, *, together: bool = False) -> None:
        """The id keeps a second click from answering the next call."""
        if self._turn:
            self._turn.approvals.answer(interrupt_id, Decision(approved=True), together=together)

    def allow_tool(self, interrupt_id: str) -> None:
        """Approve the call and, if its tool is one that can be allowed, later calls to it too."""
        if self._turn:
            approval = Decision(approved=True)
            self._turn.approvals.answer(interrupt_id, approval, together=False, from_now_on=True)

    def reject_tool(self, interrupt_id: str, reason: str = "", *, together: bool = False) -> None:
        if self._turn:
            rejection = Decision(False, reason.strip()[:MAX_COMMENT_CHARACTERS])
            self._turn.approvals.answer(interrupt_id, rejection, together=together)

    def answer_question(self, question_id: str, values: dict[str, str] | None) -> None:
        """None declines to answer. The id keeps a second click from answering the next one."""
        if self._turn:
            self._turn.approvals.fill_in(question_id, values)

    def revoke_tool(self, name: str) -> None:
        self._state.update(allowed_tools=tuple(n for n in self.state.allowed_tools if n != name))

    def writer_of_run(self, trace_id: str) -> ConversationWriter | None:
        """For a tool that works on its conversation's files."""
        turn = self._turn
        return turn.writer if turn and turn.running and turn.trace_id == trace_id else None

    # What the host reports

    def show_on_card(
        self, call_id: str, progress: ToolProgress | None, attachments: tuple[Attachment, ...]
    ) -> None:
        """Like `set_steps`, it does nothing unless that call is under way here."""
        if self._turn:
            self._turn.show_on_card(call_id, progress, attachments)

    def keep_sources(self, call_id: str, sources: tuple[SourceSection, ...]) -> None:
        if self._turn:
            self._turn.keep_sources(call_id, sources)

    def set_steps(self, call_id: str, steps: tuple[PageStep, ...]) -> Save | None:
        """Gives the save that has them, for an action whose next step may leave the page."""
        return self._turn.set_steps(call_id, steps) if self._turn else None

    def note_pause(self, trace_id: str, reason: Delay, seconds: float) -> None:
        """The provider has refused that run's request, and will be asked again."""
        if self._turn and self._turn.running and self._turn.trace_id == trace_id:
            self._turn.delays.note_pause(reason, seconds)

    def hear(self, news: News) -> None:
        if not (self._navigator.closed or self._state.logged_out):
            self._navigator.library.hear(news)

    async def catch_up(self) -> None:
        """The page is back from a time in which it heard nothing from other tabs."""
        if self._navigator.closed or self._state.logged_out:
            return
        turn, record = self._turn, self._writer.record
        known = set(record.nodes)
        if turn:
            turn.writes_wait_for = asyncio.current_task()
        await self._navigator.library.catch_up()
        if turn and turn.running:
            known |= turn.recorder.node_ids
            # Another page has gone on, and may have made the write that this turn is waiting with.
            if added := [name for name in record.nodes if name not in known]:
                self._show_branch(record.newest_leaf(added[-1]))

    def show_unclaimed(self, count: int) -> None:
        self._display.unclaimed = count
        self._state.update(unclaimed_conversations=count)

    def warn(self, notice: Notice) -> None:
        self._state.warn(notice)

    def lock_out(self, error: AgentError) -> None:
        self._navigator.lock_out(error)

    def arrive(self, note: str, preferred_id: str | None = None) -> Done:
        """Like `initialize`, but goes on with the turn whose action loaded this page."""
        handover = read_note(note)
        if not handover or preferred_id not in (None, handover.conversation_id):
            return self.initialize(preferred_id)

        async def go_on(opened: Done, navigation: asyncio.Task[None] | None) -> None:
            await opened
            if self._has_moved_on(navigation) or self._writer.id != handover.conversation_id:
                return
            if self._is_free and (taken := take_over(self._writer, handover)):
                await self._begin_turn(*taken)

        return spawn(go_on(self.initialize(handover.conversation_id), self._navigator.task))

    def underway(self, request: ModelRequest) -> Underway | None:
        return self._turn.underway(request) if self._turn else None

    def take_up(self, reply: Underway, on_end: Callable[[], object]) -> bool:
        """Goes on with the last page's turn, if the open conversation is still waiting for it."""
        if not (self._is_free and (arrival := arrival_of(reply, self._writer.record))):
            return False
        asyncio.ensure_future(self._begin_turn(reply.after_id, arrival)).add_done_callback(
            lambda _: on_end()
        )
        return True

    def recover(self, conversation_id: str | None, cause: AgentError) -> Done:
        """Take over from a controller that died, at its last saved state, and say what happened."""

        async def report(reopened: Done, navigation: asyncio.Task[None] | None) -> None:
            await reopened
            if not (self._turn or self._has_moved_on(navigation) or self.state.error):
                self._state.fail(cause)

        done = self.initialize(conversation_id) if conversation_id else self.refresh_conversations()
        return spawn(report(done, self._navigator.task))

    def close_conversation(self) -> Done:
        """Like `start_new_conversation`, but resolves once the old one has been saved."""
        self._navigator.interrupt()
        writer, turn = self._writer, self._turn
        saved = ended(turn.finished if turn else None, writer.saves.last, writer.backups.last)
        self.start_new_conversation()
        return saved

    def discard_unsaved(self) -> None:
        """For when the browser's storage is erased, so that nothing is written back to it."""
        self._navigator.library.discard_unsaved()

    def dispose(self) -> Done:
        self._navigator.closed = True
        self._navigator.library.close()
        self._state.drop_listeners()
        return self.close_conversation()

    @property
    def _writer(self) -> ConversationWriter:
        return self._display.writer

    @property
    def _is_free(self) -> bool:
        return not (self._navigator.closed or self.state.status in BUSY)

    @property
    def _ends_with_an_answer(self) -> bool:
        record = self._writer.record
        last = record.nodes.get(record.tip or "")
        return isinstance(last, Answer) and not last.calls

    def _show_branch(self, tip: str | None) -> Done:
        self._navigator.interrupt()
        self._turn, writer = None, self._writer
        writer.move_to(tip)
        self._display.open(writer, Status.DONE)
        return ended(writer.save())

    def _turn_cut_short(self) -> Turn | None:
        turn = self._turn
        return turn if turn and turn.writer is self._writer and turn.was_cut_short else None

    async def _retry_once_back(self, listed: Done, navigation: asyncio.Task[None] | None) -> None:
        """Only the list shows whether the user who is back is the one whose turn it was."""
        await listed
        if self._has_moved_on(navigation) or self.state.error:
            return
        if turn := self._turn_cut_short():
            await self._go_on_from(turn.recorder.tip)
        elif not self._writer.record.nodes:
            await self.initialize()

    def _go_on_from(self, start: str | None, open_step: OpenStep | None = None) -> Done:
        """Not while another tab is answering the same question: both might make its writes."""
        if self.state.busy_elsewhere:
            return ended()
        return self._begin_turn(start, open_step=open_step)

    def _has_moved_on(self, navigation: asyncio.Task[None] | None) -> bool:
        return bool(self._queued_question) or self._navigator.task is not navigation

    async def _send_after_navigation(
        self, text: str, images: Sequence[ImageBlock], files: Sequence[FileToSend]
    ) -> None:
        await ended(self._navigator.task)
        self._queued_question = None
        # After a failure the open conversation is not the one that the question was meant for.
        if self.state.status is not Status.ERROR:
            await self.send_message(text, images, files)

    def _ask(
        self,
        parent: str | None,
        text: str,
        images: Sequence[ImageBlock],
        new_files: Sequence[FileToSend] = (),
        edited: Question | None = None,
        *,
        continues: bool = False,
    ) -> Done:
        """An edited question keeps its files."""
        writer, files = self._writer, edited.files or () if edited else ()
        if not (self._is_free and (text or images or files or new_files)):
            return ended()
        if len(text) > MAX_QUESTION_CHARACTERS or len(new_files) > MAX_FILES:
            limit = f"{MAX_FILES} files" if new_files[MAX_FILES:] else ""
            limit = limit or f"{MAX_QUESTION_CHARACTERS} characters"
            problem = f"The message is past the limit of {limit}."
            self._state.fail(AgentError(Code.INVALID_ARGUMENT, problem))
            return ended()
        blocks = edited.blocks[: len(files)] if edited else ()
        for new in new_files:
            file, profile = new.among([*writer.record.files, *files])
            writer.blobs.waiting[file.blob] = new.data
            files, blocks = (*files, file), (*blocks, profile)
        blocks = (*blocks, *[TextBlock(text)] * bool(text), *images)
        name = new_id(ContinueMessage.ID_KIND if continues else "message")
        common = name, parent, writer.record.now(), 0
        writer.put(question := Question(*common, blocks, None, files or None, continues or None))
        return self._begin_turn(question.id)

    def _send_queued(
        self, text: str, images: Sequence[ImageBlock], files: Sequence[FileToSend]
    ) -> bool:
        before = self._turn
        self.send_message(text, images, files)
        return self._turn is not before

    def _after_turn(self, turn: Turn) -> None:
        if turn is not self._turn or not self._queue.has_any():
            return
        if self.state.error or isinstance(self.state.run_outcome, Cancelled):
            self._queue.give_back()
        else:
            self._queue.send(self._send_queued)

    def _begin_turn(
        self, start: str | None, arrival: Arrival | None = None, open_step: OpenStep | None = None
    ) -> Done:
        if not (self._is_free and start):
            return ended()
        self._navigator.interrupt()
        self._turn = turn = Turn(
            self._dependencies, self._display, start, self._queue.has_any, arrival, open_step
        )
        turn.finished.add_done_callback(lambda _: self._after_turn(turn))
        turn.show_start()
        return ended(turn.finished)

    def _end_turn(self, error: AgentError | None) -> bool:
        turn = self._turn
        was_running = bool(turn and turn.running)
        self._queue.give_back()
        if not error:
            self._drop_queued_question()
        if turn and error:
            turn.fail(error)
        elif turn:
            turn.leave()
        return was_running

    def _drop_queued_question(self) -> None:
        if self._queued_question:
            self._queued_question.cancel()
            self._queued_question = None

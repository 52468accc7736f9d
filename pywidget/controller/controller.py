"""The intents that ask, answer and rewrite, on top of those that navigate.

An intent makes its first change of state before it returns, so intents take effect in the order
in which they were made. What it returns resolves when its work is over; failures go to state.
"""

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import replace

from ..errors import AgentError, Code
from ..limits import MAX_QUESTION_CHARACTERS
from ..memory import MemorySettings
from ..ports import ApprovalExpiredError, ConversationStore, Engine, OpenStep
from ..protocol.messages import (
    Block,
    Context,
    ImageBlock,
    Message,
    TextBlock,
    last_question_index,
    new_id,
)
from ..tasks import ended, spawn
from ..tools import Attachment, ToolProgress
from ..trace import TraceLog
from .bookmark import Bookmark
from .handover import read_note, take_over
from .history import close_open_calls, rewound, with_new_ids, without_images
from .navigation import Done, Navigator
from .parts import Preparation, TurnEvent, TurnParts
from .saving import PendingSaves, Thread
from .state import BUSY, NAVIGATING, Status
from .turn import Turn

_GO_ON = "Continue from where you stopped."


class Controller(Navigator):
    _redo: tuple[Thread, Callable[[], Done]] | None = None
    """The last turn's conversation, and how to begin that turn again."""

    def __init__(
        self,
        *,
        engine: Engine,
        prepare: Callable[[], Awaitable[Preparation]],
        conversations: ConversationStore,
        instructions: str | None = None,
        memory: MemorySettings | None = None,
        bookmark: Bookmark | None = None,
        traces: TraceLog | None = None,
        pending_saves: PendingSaves | None = None,
        on_event: Callable[[TurnEvent], None] = lambda _: None,
        image_title: str = "[Image]",
        list_limit: int | None = None,
    ) -> None:
        super().__init__(conversations, bookmark, traces, pending_saves, image_title, list_limit)
        self._parts = TurnParts(
            self._state, engine, prepare, instructions, memory, traces, on_event
        )

    def send_message(
        self, text: str, images: Sequence[ImageBlock] = (), *, queue: bool = False
    ) -> Done:
        """Does nothing while busy. With `queue`, a question waits for a navigation to succeed:
        that is for a caller who could not yet have seen it begin."""
        text = text.strip()
        if not (text or images):
            return ended()
        if queue and self.state.status in NAVIGATING and not self._queued_question:
            self._queued_question = spawn(self._send_after_navigation(text, images))
            return ended(self._queued_question)
        return self._begin_turn(_question(text, images))

    def arrive(self, note: str, preferred_id: str | None = None) -> Done:
        """Like `initialize`, but goes on with the turn whose action loaded this page."""
        handover = read_note(note)
        if not handover or preferred_id not in (None, handover.conversation_id):
            return self.initialize(preferred_id)

        async def go_on(opened: Done, navigation: asyncio.Task[None] | None) -> None:
            await opened
            if self._navigation is not navigation or self._queued_question:
                return
            context = self._thread.context
            if self._thread.id == handover.conversation_id and (
                taken := take_over(context.messages, handover)
            ):
                context = replace(context, messages=taken[0])
                await self._show_turn(Turn(self._parts, self._thread, context, arrival=taken[1]))

        return spawn(go_on(self.initialize(handover.conversation_id), self._navigation))

    def show_on_card(
        self, call_id: str, progress: ToolProgress | None, attachments: tuple[Attachment, ...]
    ) -> None:
        """Does nothing unless that call is the one that ran last."""
        runs = self.state.tool_runs
        if runs and runs[-1].call_id == call_id:
            run = replace(runs[-1], progress=progress, attachments=attachments or None)
            self._state.update(tool_runs=(*runs[:-1], run))

    def edit_message(self, message_id: str, text: str) -> Done:
        """Ask a question again in other words, in place of it and of what followed it."""
        for index, old in enumerate(close_open_calls(self.state.messages)):
            if old.id == message_id and old.role == "user":
                if not (text.strip() or old.images):
                    return ended()
                return self._begin_turn(_question(text.strip(), old.images), keep=index)
        problem = f"This conversation has no question with the id {message_id!r}."
        raise AgentError(Code.INVALID_ARGUMENT, problem)

    def regenerate(self) -> Done:
        """Answer the last question again."""
        if not (messages := close_open_calls(self.state.messages)):
            return ended()
        return self._begin_turn(keep=last_question_index(messages) + 1)

    def continue_answer(self, request: str | None = None) -> Done:
        """Go on after a stop or a length limit."""
        if not (messages := self.state.messages):
            return ended()
        # Many providers refuse a history that ends with their own words, so those need a request.
        if messages[-1].role == "assistant" and not messages[-1].calls:
            return self.send_message(request or _GO_ON)
        return self._begin_turn()

    def retry(self) -> Done:
        """Try again whatever failed last: a navigation, a turn, or the save after it."""
        if self._disposed or self.state.status in BUSY:
            return ended()
        if self._failed_navigation:
            return self._failed_navigation()
        context = self._thread.context
        if not context.messages:
            return self.initialize()
        if self._state.logged_out:
            self.refresh_conversations()
        if isinstance(expired := self.state.error, ApprovalExpiredError):
            return self._ask_again(expired.step)
        if self._turn and self._turn.undone and self._redo and self._redo[0] is self._thread:
            return self._redo[1]()
        unfinished = self._turn and context.messages[-1] is self._turn.unfinished
        only_the_save_failed = self.state.error and self.state.run_outcome
        if unfinished and not only_the_save_failed:
            self._thread.context = replace(context, messages=context.messages[:-1])
        elif only_the_save_failed or context.messages[-1].role == "assistant":
            return self._rewrite(self._thread, context)
        return self._begin_turn()

    def approve_tool(self, interrupt_id: str) -> None:
        """The id keeps a second click from answering the next call."""
        if self._turn:
            self._turn.answer(interrupt_id, True)

    def allow_tool(self, interrupt_id: str) -> None:
        """Approve the call and, if its tool is one that can be allowed, later calls to it too."""
        if self._turn:
            self._turn.answer(interrupt_id, True, from_now_on=True)

    def revoke_tool(self, name: str) -> None:
        self._state.update(allowed_tools=tuple(n for n in self.state.allowed_tools if n != name))

    def reject_tool(self, interrupt_id: str) -> None:
        if self._turn:
            self._turn.answer(interrupt_id, False)

    def abort(self) -> None:
        self._drop_queued_question()
        if self._turn:
            self._turn.stop()

    def save_as_new_conversation(self, *, last_turn_only: bool = False) -> Done:
        """Keep what is on screen when it cannot be saved where it is."""
        context = self._thread.context
        if last_turn_only:
            context = Context(context.messages[last_question_index(context.messages) :], None)
        return self._rewrite(self._new_thread(), with_new_ids(context))

    def drop_images(self) -> Done:
        return self._rewrite(self._thread, without_images(self._thread.context))

    async def _send_after_navigation(self, text: str, images: Sequence[ImageBlock]) -> None:
        await ended(self._navigation)
        self._queued_question = None
        # After a failure the open conversation is not the one that the question was meant for.
        if self.state.status is not Status.ERROR:
            await self.send_message(text, images)

    def _begin_turn(self, *question: Message, keep: int | None = None) -> Done:
        """`keep` rewinds first. It counts messages once every open call has been closed."""
        if self._disposed or self.state.status in BUSY:
            return ended()
        if any(len(message.text) > MAX_QUESTION_CHARACTERS for message in question):
            problem = f"The message is past the limit of {MAX_QUESTION_CHARACTERS} characters."
            self._state.fail(AgentError(Code.INVALID_ARGUMENT, problem))
            return ended()
        self._interrupt()
        context = self._thread.context
        messages = close_open_calls(context.messages)
        if keep is not None:
            reads = {run.call_id for run in self.state.tool_runs if run.read_only}
            messages = rewound(messages, keep, reads)
        replaced = context if len(messages) < len(context.messages) else None
        context = Context(messages + question, context.model_state if messages else None)
        self._redo = self._thread, lambda: self._begin_turn(*question, keep=keep)
        return self._show_turn(Turn(self._parts, self._thread, context, replaced))

    def _ask_again(self, step: OpenStep) -> Done:
        """The same call is put to the user, without the model, which might choose another."""
        self._interrupt()
        context = self._thread.context
        before = replace(
            context, messages=context.messages[: context.messages.index(step.messages[0])]
        )
        return self._show_turn(Turn(self._parts, self._thread, before, open_step=step))

    def _show_turn(self, turn: Turn) -> Done:
        self._turn = turn
        turn.show()
        return ended(turn.finished)

    def _rewrite(self, thread: Thread, context: Context) -> Done:
        async def save() -> None:
            await thread.flush()
            self._require_current()
            self._open(thread, Status.DONE)

        if self._disposed or self.state.status in BUSY or not context.messages:
            return ended()
        thread.context = context
        thread.save(context)
        self._open(thread, Status.SAVING)
        return self._navigate(Status.SAVING, save)


def _question(text: str, images: Sequence[ImageBlock]) -> Message:
    blocks: tuple[Block, ...] = (TextBlock(text), *images) if text else tuple(images)
    return Message(new_id("message"), "user", blocks)

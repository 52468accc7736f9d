"""One conversation: puts questions to the controller, and shows what becomes of them."""

import asyncio
import json
import sys
from functools import cached_property
from typing import TYPE_CHECKING

from ...controller import AgentState, Controller, Status
from ...controller.state import PendingConfirmation
from ...errors import AgentError, Code
from ...events import Cancelled, Inquiry, Truncated
from ...memory import is_summary
from ...protocol.messages import Message
from ...tasks import ended, spawn
from .escapes import exact_json
from .exits import CHROME_REMEDY, KEY_REMEDY, Exit
from .inquiry import fill_in
from .options import Options
from .screen import Screen

if TYPE_CHECKING:
    from .attachments import Attachments
    from .keyboard import Keyboard

_LIMIT_VARIABLES: dict[str, str] = {
    Code.AGENT_MAX_MODEL_CALLS: "MAX_MODEL_CALLS",
    Code.AGENT_MAX_TOOL_CALLS: "MAX_TOOL_CALLS",
    Code.AGENT_EXECUTION_TIMEOUT: "MAX_DURATION_MS",
    Code.MODEL_OUTPUT_LIMIT_EXCEEDED: "MAX_MODEL_OUTPUT_CHARACTERS",
}
_CUT_SHORT = (Code.CONTEXT_WINDOW_EXCEEDED, Code.MODEL_DECLINED, Code.MODEL_INTERRUPTED)


class Session:
    def __init__(
        self,
        controller: Controller,
        screen: Screen,
        options: Options,
        attached: "Attachments | None" = None,
    ) -> None:
        self._unsent = (attached.images, attached.files) if attached else ([], [])
        self._controller = controller
        self._screen = screen
        self._options = options
        self._before = controller.state
        self._shown_messages: set[str] = set()
        self._shown_notices: set[str] = set()
        self._approval: asyncio.Task[None] | None = None
        self._nobody_to_ask = False
        controller.subscribe(self._show)

    async def converse(self) -> Exit:
        self._screen.progress("Ctrl-C stops an answer. Ctrl-D leaves.")
        while (question := await self._keyboard.question()) is not None:
            if question.strip() in ("exit", "quit"):
                break
            if question.strip():
                await self.ask(question)
        return Exit.ANSWERED

    async def ask(self, question: str) -> Exit:
        earlier = self._controller.state.messages
        try:
            await self._controller.send_message(question, *self._unsent)
        finally:
            self._controller.abort()
            # The prompt has to give the terminal back before anything else is written.
            await ended(self._approval)
        state = self._controller.state
        if state.error and state.messages == earlier:
            self._screen.error(state.error.message)
            return Exit.BAD_SETTINGS
        self._unsent = [], []
        if (last := state.messages[-1]).role == "assistant" and last.text.strip():
            self._screen.answer(last.text)
        elif not (state.error or isinstance(state.run_outcome, Cancelled)):
            self._screen.warn("The model's answer has no text.")
        return self._report(state)

    @cached_property
    def _keyboard(self) -> "Keyboard":
        from .keyboard import Keyboard  # noqa: PLC0415 (slow, and a script never needs it)

        return Keyboard()

    def _show(self, state: AgentState) -> None:
        before, self._before = self._before, state
        if state.messages is not before.messages:
            for message in state.messages:
                if message.id not in self._shown_messages:
                    self._shown_messages.add(message.id)
                    self._show_message(message)
        for notice in state.notices:
            if notice.message not in self._shown_notices:
                self._shown_notices.add(notice.message)
                self._screen.warn(notice.message)
        if state.status is Status.STREAMING:
            partial = state.streaming_assistant
            self._screen.preview(partial.content if partial else "")
        else:
            self._screen.clear_preview()
        pending = state.pending_confirmation or state.pending_question
        if pending is not (before.pending_confirmation or before.pending_question):
            if self._approval:
                self._approval.cancel()
            if isinstance(pending, Inquiry):
                self._approval = spawn(self._answer(pending))
            elif pending:
                self._approval = spawn(self._decide(pending))

    def _show_message(self, message: Message) -> None:
        if is_summary(message):
            self._screen.progress("Earlier messages are now summarised.")
        if message.calls and message.text.strip():
            self._screen.progress(message.text.strip())
        for call in message.calls:
            self._screen.brief(f"→ {call.name} {json.dumps(call.input, ensure_ascii=False)}")
        for result in message.results:
            if result.status == "error":
                self._screen.brief(f"✗ {result.name}: {result.text}")

    async def _decide(self, pending: PendingConfirmation) -> None:
        approved: bool | None = False
        try:
            approved = self._options.approve_all or await self._ask_user(pending)
        finally:
            # Whatever goes wrong with the prompt, the turn must not wait for it any longer.
            if approved is None:
                self._controller.abort()
            elif approved:
                self._controller.approve_tool(pending.interrupt_id)
            else:
                self._controller.reject_tool(pending.interrupt_id)

    async def _answer(self, inquiry: Inquiry) -> None:
        from .keyboard import CtrlCError  # noqa: PLC0415 (slow)

        entered = None
        try:
            if sys.stderr.isatty():
                self._keyboard.forget_earlier_keys()
                entered = await fill_in(inquiry, self._keyboard, self._screen)
            else:
                self._nobody_to_ask = True
                self._screen.warn(f"There is no terminal on which to ask: {inquiry.question}")
        except EOFError:
            pass
        except CtrlCError:
            self._controller.abort()
        finally:
            self._controller.answer_question(inquiry.id, entered)

    async def _ask_user(self, pending: PendingConfirmation) -> bool | None:
        name = pending.tool.name
        if not sys.stderr.isatty():
            self._nobody_to_ask = True
            self._screen.warn(
                f"{name} needs approval, and there is no terminal to ask on. "
                "To allow every tool, run again with --yes."
            )
            return False
        call = f"The model wants to run {name} with {exact_json(pending.arguments)}"
        if pending.words:
            self._screen.progress(call)
        self._screen.emphasise(pending.words or call)
        return await self._keyboard.approval()

    def _report(self, state: AgentState) -> Exit:
        if state.error:
            return self._report_error(state.error)
        if isinstance(state.run_outcome, Cancelled):
            self._screen.progress("Stopped.")
            return Exit.STOPPED
        if isinstance(state.run_outcome, Truncated):
            self._screen.warn("The answer is cut short: the model reached its length limit.")
            return Exit.LIMIT_REACHED
        return Exit.APPROVAL_NEEDED if self._nobody_to_ask else Exit.ANSWERED

    def _report_error(self, error: AgentError) -> Exit:
        self._screen.error(error.message)
        if variable := _LIMIT_VARIABLES.get(error.code):
            self._screen.progress(f"Set {variable} to raise the limit.")
            return Exit.LIMIT_REACHED
        if error.code == Code.API_KEY_REQUIRED:
            self._screen.progress(KEY_REMEDY)
        elif error.code == Code.CONTEXT_WINDOW_EXCEEDED and self._options.chrome_command:
            self._screen.progress(CHROME_REMEDY)
        return Exit.LIMIT_REACHED if error.code in _CUT_SHORT else Exit.FAILED

"""Puts a turn's calls to the user, and the questions of its tools."""

import asyncio

from ..events import Decision, Inquiry, Interrupt
from ..ports import Following
from ..tools import ToolDefinition
from ..tools.definition import PAGE_SOURCE
from .recorder import Recorder
from .state import PendingConfirmation, StateStore, Status


class Approvals:
    def __init__(self, state: StateStore, recorder: Recorder) -> None:
        self._state = state
        self._recorder = recorder
        self._answer: asyncio.Future[Decision] | None = None
        self._values: asyncio.Future[dict[str, str] | None] | None = None
        self._ahead: dict[str | None, tuple[object, Decision]] = {}
        """By call id: what the user was shown of it, and what they decided."""

    async def ask(self, interrupt: Interrupt, following: Following | None) -> Decision:
        tool, within = interrupt.tool, interrupt.within
        ahead = None if within else self._ahead.pop(self._recorder.next_call_id, None)
        # If a look-up now gives other words, the user has not seen them, and is asked again.
        if ahead and ahead[0] == (interrupt.arguments, interrupt.words):
            return self._noted(ahead[1])
        # A sub-agent's tool may have the name of another.
        can_allow = _can_allow(tool) and not within
        if can_allow and tool.name in self._state.value.allowed_tools:
            return Decision(approved=True)
        pending = PendingConfirmation(
            interrupt.id,
            tool,
            interrupt.arguments,
            can_allow,
            interrupt.steps,
            interrupt.words,
            (await following() or None) if following else None,
        )
        answer: asyncio.Future[Decision] = asyncio.get_running_loop().create_future()
        self._answer = answer
        self._state.update(status=Status.WAITING_CONFIRMATION, pending_confirmation=pending)
        try:
            return await answer
        finally:
            # A tool can stop waiting for its sub-agent, and the turn goes on.
            if within and self._state.value.pending_confirmation is pending:
                self._state.update(status=Status.CALLING_TOOL, pending_confirmation=None)

    async def inquire(self, inquiry: Inquiry) -> dict[str, str] | None:
        self._values = values = asyncio.get_running_loop().create_future()
        self._state.update(pending_question=inquiry)
        try:
            answer: dict[str, str] | None = await values
        finally:
            if self._state.value.pending_question is inquiry:
                self._state.update(pending_question=None)
        return answer

    def fill_in(self, inquiry_id: str, values: dict[str, str] | None) -> None:
        pending = self._state.value.pending_question
        if pending and pending.id == inquiry_id and self._values and not self._values.done():
            self._values.set_result(values)

    def answer(
        self, interrupt_id: str, decision: Decision, *, together: bool, from_now_on: bool = False
    ) -> None:
        """With `together`, it also holds for the calls that were listed as following."""
        pending = self._state.value.pending_confirmation
        # A run that has timed out stops waiting before the turn hears of it.
        if not self._answer or self._answer.done():
            return
        if pending and pending.interrupt_id == interrupt_id:
            # A new answer also ends earlier ones, which were given without knowing of it.
            listed = pending.following or () if together else ()
            self._ahead = {c.call_id: ((c.arguments, c.words), decision) for c in listed}
            self._answer.set_result(self._noted(decision))
            allowed = self._state.value.allowed_tools
            if from_now_on and pending.can_allow:
                allowed += (pending.tool.name,)
            self._state.update(
                status=Status.CALLING_TOOL, pending_confirmation=None, allowed_tools=allowed
            )

    def _noted(self, decision: Decision) -> Decision:
        if not decision.approved:
            self._recorder.decline_next()
        return decision


def _can_allow(tool: ToolDefinition) -> bool:
    # One page action can press any button, so no approval says anything about the next.
    return not tool.destructive and tool.source != PAGE_SOURCE

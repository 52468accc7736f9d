"""The steps of a tab's page actions, for their cards. A stored message has no place for them."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass

from ...controller import AgentState
from ...controller.state import RUNNING
from ...protocol.json_codec import dumps, loads, reader
from ...protocol.messages import Message, results_in
from ...tools import PageStep

_MOST_CALLS = 200


@dataclass(frozen=True, slots=True)
class _Entry:
    conversation_id: str | None
    message_id: str
    """A model may give calls of different replies the same id."""
    call_id: str
    steps: tuple[PageStep, ...]


class StepLog:
    def __init__(self, stored: str | None, keep: Callable[[str | None], None]) -> None:
        self._keep = keep
        self._state = AgentState()
        self._entries: dict[tuple[str, str], _Entry] = {}
        with suppress(ValueError):
            entries = reader(tuple[_Entry, ...])(loads(stored)) if stored else ()
            self._entries = {(each.message_id, each.call_id): each for each in entries}

    def follow(self, state: AgentState) -> None:
        self._state = state
        if state.error and state.error.locks_out:
            self._replace([])

    def steps_of(self, message_id: str, call_id: str) -> tuple[PageStep, ...]:
        entry = self._entries.get((message_id, call_id))
        return entry.steps if entry else ()

    def latest(self, call_id: str) -> tuple[PageStep, ...]:
        reply = self._reply_with(call_id)
        return self.steps_of(reply.id, call_id) if reply else ()

    def note(self, call_id: str, steps: tuple[PageStep, ...]) -> None:
        """Does nothing if the call is another controller's."""
        if reply := self._reply_with(call_id):
            stored = self._state.conversation
            entry = _Entry(stored.conversation_id if stored else None, reply.id, call_id, steps)
            self._replace([*self._entries.values(), entry][-_MOST_CALLS:])

    def forget(self, conversation_id: str) -> None:
        entries = self._entries.values()
        self._replace([e for e in entries if e.conversation_id not in (None, conversation_id)])

    def follows_failed_fill(self, call_id: str) -> bool:
        """Whether the model asked for this call before it could know of that failure."""
        if not (reply := self._reply_with(call_id)):
            return False
        later = self._state.messages[self._state.messages.index(reply) :]
        return any(
            result.status == "error" and result.name in ("page.fill", "page.select")
            for result in results_in(later)
        )

    def _reply_with(self, call_id: str) -> Message | None:
        messages = self._state.messages if self._state.status in RUNNING else ()
        reply = next((message for message in reversed(messages) if message.calls), None)
        return reply if reply and any(call.call_id == call_id for call in reply.calls) else None

    def _replace(self, entries: list[_Entry]) -> None:
        if (new := {(each.message_id, each.call_id): each for each in entries}) != self._entries:
            self._entries = new
            self._keep(dumps([*new.values()]) if new else None)

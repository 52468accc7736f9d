"""Goes on with a turn on the page that one of its actions has loaded.

The conversation was saved before the action ran. The page that is left adds only a small note.
"""

import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field

from ..conversation.entries import Answer, Call, CallOutcome, Question
from ..conversation.record import revised
from ..conversation.writer import ConversationWriter
from ..limits import Spent
from ..protocol.json_codec import loads, read
from ..protocol.messages import TextBlock

ARRIVED = "It ran, and another page has loaded. Earlier refs no longer work."
_OUTDATED = TextBlock("This is out of date: it is from before that page loaded.")
_MAX_AGE_MS = 120_000
"""After a longer detour, as through a page with no agent, the visitor no longer expects it."""


def _wall_clock_ms() -> float:
    return time.time() * 1000


@dataclass(frozen=True, slots=True)
class Origin:
    """Where a turn began, on the first of its pages."""

    after_id: str
    """The node before the first that it added."""
    at_ms: float = field(default_factory=_wall_clock_ms)


@dataclass(frozen=True, slots=True)
class Handover:
    conversation_id: str
    call_id: str
    origin: Origin


@dataclass(frozen=True, slots=True)
class Arrival:
    handover: Handover
    spent: Spent
    action_id: str
    """Of the entry of the call that loaded this page."""


def read_note(note: str | None) -> Handover | None:
    """The page wraps the handover with the time at which it was left."""
    with suppress(ValueError, TypeError):
        handover, left_ms = loads(note or "")
        if _wall_clock_ms() - left_ms < _MAX_AGE_MS:
            return read(Handover, handover)
    return None


def _is_from_old_page(call: Call) -> bool:
    return call.outcome is CallOutcome.DONE and _OUTDATED not in call.content


def take_over(writer: ConversationWriter, handover: Handover) -> tuple[str, Arrival] | None:
    """Gives the reply to go on from, or None if the conversation has moved on since."""
    record, origin = writer.record, handover.origin
    path = record.path(record.tip)
    ids = [node.id for node in path]
    if origin.after_id not in ids:
        return None
    added = path[ids.index(origin.after_id) + 1 :]
    replies = [node for node in added if isinstance(node, Answer)]
    calls = [call for reply in replies for call in record.calls_of(reply)]
    action = next((call for call in calls if call.call_id == handover.call_id), None)
    if not (action and action.parent) or any(isinstance(node, Question) for node in added):
        return None
    # What came after the action changed nothing, or there would be no note.
    later = [call for call in calls[calls.index(action) + 1 :] if call.parent == action.parent]
    writer.put(
        revised(action, outcome=CallOutcome.DONE, content=(TextBlock(ARRIVED),)),
        *(revised(c, content=(_OUTDATED, *c.content)) for c in later if _is_from_old_page(c)),
    )
    spent = Spent(len(replies), len(calls), max(0, _wall_clock_ms() - origin.at_ms))
    return action.parent, Arrival(handover, spent, action.id)


class PageHandover:
    """One turn's side of it: the note that it leaves, and the action by which it arrived."""

    def __init__(
        self,
        writer: ConversationWriter,
        start: str,
        arrival: Arrival | None,
        on_change: Callable[[Handover | None], object],
    ) -> None:
        self._writer = writer
        self._arrival = arrival
        self._origin = arrival.handover.origin if arrival else Origin(start)
        self._on_change = on_change
        self._note: Handover | None = None
        self.spent = arrival.spent if arrival else None

    @property
    def action(self) -> Call | None:
        """The call that loaded this page."""
        return self._writer.record.calls[self._arrival.action_id] if self._arrival else None

    def expect(self, call_id: str | None) -> None:
        """Names the call that may load another page, or says that there is none."""
        name = self._writer.id
        note = Handover(name, call_id, self._origin) if name and call_id else None
        if note != self._note:
            self._note = note
            self._on_change(note)

    def set_result(self, outline: str) -> None:
        """The action's result is the page that it led to."""
        if action := self.action:
            self._writer.put(revised(action, content=(TextBlock(f"{ARRIVED} {outline}"),)))

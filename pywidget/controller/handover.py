"""Goes on with a turn on the tab's next page: one that an action has loaded, or one to which the
visitor went while a reply was arriving.

The conversation is saved as the turn goes. The page that is left adds only a small note.
"""

import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import dropwhile

from ..conversation.entries import OPEN, Answer, Call, CallOutcome, Node, Question
from ..conversation.record import Record, revised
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
class Underway:
    """A reply that the model has been asked for."""

    origin: Origin
    after_id: str
    answer_id: str
    """Of its entry, which may not have been saved yet."""
    message_id: str
    model: str | None

    @property
    def next_version(self) -> int:
        """Above any that an earlier page can still save: it makes less than one a millisecond."""
        return max(0, round(_wall_clock_ms() - self.origin.at_ms))


@dataclass(frozen=True, slots=True)
class Arrival:
    origin: Origin
    spent: Spent
    action_id: str | None = None
    """Of the entry of the call that loaded this page."""
    reply: Underway | None = None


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
    added = _added_since(origin, record, record.tip)
    calls = _calls_in(added, record)
    action = next((call for call in calls if call.call_id == handover.call_id), None)
    if not (action and action.parent) or any(isinstance(node, Question) for node in added):
        return None
    # What came after the action changed nothing, or there would be no note.
    later = [call for call in calls[calls.index(action) + 1 :] if call.parent == action.parent]
    writer.put(
        revised(action, outcome=CallOutcome.DONE, content=(TextBlock(ARRIVED),)),
        *(revised(c, content=(_OUTDATED, *c.content)) for c in later if _is_from_old_page(c)),
    )
    return action.parent, Arrival(origin, _spent_on(added, origin, record), action.id)


def arrival_of(reply: Underway, record: Record) -> Arrival | None:
    """None unless the record has all that led to the reply, and does not have its end."""
    begun, before = record.nodes.get(reply.answer_id), record.nodes.get(reply.after_id)
    if not before or (
        isinstance(begun, Answer) and (begun.ending or record.has_children(begun.id))
    ):
        return None
    if any(call.outcome in OPEN for call in _calls_in([before], record)):
        return None
    added = _added_since(reply.origin, record, before.id)
    return Arrival(reply.origin, _spent_on(added, reply.origin, record), reply=reply)


def _added_since(origin: Origin, record: Record, tip: str | None) -> list[Node]:
    return list(dropwhile(lambda node: node.id != origin.after_id, record.path(tip)))[1:]


def _calls_in(nodes: list[Node], record: Record) -> list[Call]:
    return [call for node in nodes if isinstance(node, Answer) for call in record.calls_of(node)]


def _spent_on(nodes: list[Node], origin: Origin, record: Record) -> Spent:
    replies = sum(isinstance(node, Answer) for node in nodes)
    return Spent(replies, len(_calls_in(nodes, record)), max(0, _wall_clock_ms() - origin.at_ms))


class PageHandover:
    """One turn's side of it: the note that it leaves, and how it arrived."""

    def __init__(
        self,
        writer: ConversationWriter,
        start: str,
        arrival: Arrival | None,
        on_change: Callable[[Handover | None], object],
    ) -> None:
        self._writer = writer
        self._action_id = arrival and arrival.action_id
        self.reply = arrival.reply if arrival else None
        """The one that was arriving when the visitor left the last page."""
        self.origin = arrival.origin if arrival else Origin(start)
        self._on_change = on_change
        self.note: Handover | None = None
        self.spent = arrival.spent if arrival else None

    @property
    def action(self) -> Call | None:
        """The call that loaded this page."""
        return self._writer.record.calls[self._action_id] if self._action_id else None

    def expect(self, call_id: str | None) -> None:
        """Names the call that may load another page, or says that there is none."""
        name = self._writer.id
        note = Handover(name, call_id, self.origin) if name and call_id else None
        if note != self.note:
            self.note = note
            self._on_change(note)

    def set_result(self, outline: str) -> None:
        """The action's result is the page that it led to."""
        if action := self.action:
            self._writer.put(revised(action, content=(TextBlock(f"{ARRIVED} {outline}"),)))

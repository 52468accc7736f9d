"""Goes on with a turn on the page that one of its actions has loaded.

The conversation was saved before the action ran. The page that is left adds only a small note.
"""

import time
from contextlib import suppress
from dataclasses import dataclass, field, replace

from ..limits import Spent
from ..protocol.json_codec import loads, read
from ..protocol.messages import Message, TextBlock, calls_in
from .history import close_open_calls

ARRIVED = "It ran, and another page has loaded. Earlier refs no longer work."
_MAX_AGE_MS = 120_000
"""After a longer detour, as through a page with no agent, the visitor no longer expects it."""


def _wall_clock_ms() -> float:
    return time.time() * 1000


@dataclass(frozen=True, slots=True)
class Origin:
    """Where a turn began, on the first of its pages."""

    after_id: str
    """The message before the first that it added."""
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


def read_note(note: str | None) -> Handover | None:
    """The page wraps the handover with the time at which it was left."""
    with suppress(ValueError, TypeError):
        handover, left_ms = loads(note or "")
        if _wall_clock_ms() - left_ms < _MAX_AGE_MS:
            return read(Handover, handover)
    return None


def take_over(
    messages: tuple[Message, ...], handover: Handover
) -> tuple[tuple[Message, ...], Arrival] | None:
    """None if the conversation has moved on since."""
    ids, origin = [message.id for message in messages], handover.origin
    if origin.after_id not in ids or (at := _result_index(messages, handover.call_id)) is None:
        return None
    added = messages[ids.index(origin.after_id) + 1 :]
    if any(message.role == "user" for message in added):
        return None
    replies = sum(message.role == "assistant" for message in added)
    elapsed_ms = max(0, _wall_clock_ms() - origin.at_ms)
    spent = Spent(replies, len([*calls_in(added)]), elapsed_ms)
    # What came after the action changed nothing, or there would be no note, and is now out of date.
    kept = with_result(messages[: at + 1], handover.call_id, ARRIVED)
    return close_open_calls(kept, lambda _: False), Arrival(handover, spent)


def with_result(messages: tuple[Message, ...], call_id: str, text: str) -> tuple[Message, ...]:
    def rewritten(message: Message) -> Message:
        blocks = tuple(
            replace(old, status="success", content=(TextBlock(text),))
            if old.call_id == call_id
            else old
            for old in message.results
        )
        return replace(message, blocks=blocks)

    at = _result_index(messages, call_id)
    return tuple(rewritten(each) if index == at else each for index, each in enumerate(messages))


def _result_index(messages: tuple[Message, ...], call_id: str) -> int | None:
    answers = (any(r.call_id == call_id for r in message.results) for message in messages)
    return next((index for index, found in enumerate(answers) if found), None)

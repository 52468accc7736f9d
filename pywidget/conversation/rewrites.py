"""The ways out when a conversation cannot be saved as it is: a copy, and leaving images out."""

from dataclasses import replace
from typing import Any

from ..protocol.messages import ImageBlock, TextBlock, new_id
from .entries import (
    Answer,
    Call,
    Entry,
    Question,
    Rated,
    Reminder,
    call_entry_id,
    is_asked,
)
from .record import Record, revised

IMAGE_REMOVED = "[An image was removed.]"


def without_images(record: Record) -> list[Question]:
    note = TextBlock(IMAGE_REMOVED)
    return [
        revised(node, blocks=tuple(note if isinstance(b, ImageBlock) else b for b in node.blocks))
        for node in record.nodes.values()
        if isinstance(node, Question) and node.message.images
    ]


def last_turn(record: Record) -> list[Entry]:
    path = record.path(record.tip)
    start = max((n for n, node in enumerate(path) if is_asked(node)), default=0)
    calls = [
        call for node in path[start:] if isinstance(node, Answer) for call in record.calls_of(node)
    ]
    return [*path[start:], *calls]


def standing_alone(entries: list[Entry]) -> Record:
    """The questions among them and what follows those, as a record with new ids.

    The model state is left out, since it may speak of the rest of their conversation.
    """
    ids = {entry.id for entry in entries}
    first = {e.id for e in entries if isinstance(e, Question) and e.parent not in ids}
    kept = (replace(e, state_change=None) if isinstance(e, Answer) else e for e in entries)
    return with_new_ids(Record(replace(e, parent=None) if e.id in first else e for e in kept))


def with_new_ids(record: Record) -> Record:
    """A copy for another conversation. To a server, a message id is a key across all of them."""
    ids: dict[str | None, str] = {}
    for entry in record:
        if isinstance(entry, Call | Rated):
            ids[entry.id] = call_entry_id(ids[entry.parent], entry.id.rpartition(".")[2])
        else:
            ids[entry.id] = new_id(getattr(entry.message, "ID_KIND", "message"))
        if isinstance(entry, Answer) and entry.message_id:
            ids[entry.message_id] = ids[entry.id]

    def with_keys_renamed(value: Any) -> Any:
        if isinstance(value, dict):
            return {ids.get(key, key): with_keys_renamed(item) for key, item in value.items()}
        return list(map(with_keys_renamed, value)) if isinstance(value, list) else value

    def copy(entry: Entry) -> Entry:
        changes: dict[str, Any] = {"id": ids[entry.id], "parent": ids.get(entry.parent)}
        if isinstance(entry, Answer | Call):
            changes["message_id"] = None
        if isinstance(entry, Answer | Question):
            # The model state is opaque, except that dialects file their data under message ids.
            changes["state_change"] = with_keys_renamed(entry.state_change)
        if isinstance(entry, Reminder):
            changes["writes"] = tuple(ids[key] for key in entry.writes if key in ids)
        return replace(entry, **changes)

    return Record(map(copy, record), ids.get(record.tip))

"""A write cannot be taken back by moving to another branch, so the model is told of it there."""

import json
from collections.abc import Container

from ..protocol.messages import ReminderMessage, new_id
from .branch import Branch
from .entries import Answer, Call, CallOutcome, Reminder
from .record import Record

_WORDS = {
    CallOutcome.DONE: "done",
    CallOutcome.FAILED: "failed",
    CallOutcome.STARTED: "unknown: it may have taken effect",
}
_MAX_CHARACTERS = 1_000


def reminder_after(
    record: Record, branch: Branch, tip: str, reads: Container[str]
) -> Reminder | None:
    """Of the writes that this branch knows nothing of. `reads` names today's read-only tools, for
    calls that were stored without saying whether they could write."""
    writes = [
        call
        for call in record.calls.values()
        if call.parent not in branch and call.outcome in _WORDS
        if (call.name not in reads if call.could_write is None else call.could_write)
    ]
    if writes:
        told = {key for node in branch.nodes if isinstance(node, Reminder) for key in node.writes}
        writes = sorted((call for call in writes if call.id not in told), key=lambda call: call.at)
    if not writes:
        return None
    text = "\n".join(_line(record, call) for call in writes)
    name = new_id(ReminderMessage.ID_KIND)
    return Reminder(name, tip, record.now(), 0, text, tuple(call.id for call in writes))


def _line(record: Record, call: Call) -> str:
    answer = record.nodes[call.parent or ""]
    asked = answer.calls.get(call.id) if isinstance(answer, Answer) else None
    arguments = json.dumps(asked.input if asked else {}, ensure_ascii=False)
    result = json.dumps(_clipped("\n".join(part.text for part in call.content)), ensure_ascii=False)
    line = f"{call.name}({_clipped(arguments)}) → {_WORDS[call.outcome]}"
    return f"{line}: {result}" if call.content else line


def _clipped(text: str) -> str:
    return text if len(text) <= _MAX_CHARACTERS else text[:_MAX_CHARACTERS] + "…"

"""Finished traces in a key-value store, one entry for each conversation."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import dropwhile

from ..events import Completed, Outcome, Truncated
from ..ports import KeyValueStore
from ..protocol.json_codec import dumps, loads, read
from .records import Confirmation, ModelCall, Record, ToolCall, Trace, UserInput, times

DEFAULT_PREFIX = "patchbridge-agent:call-trace"
MAX_TRACES = 30
FORMAT_VERSION = 4
# Version 3 is also the original PatchBridge Agent's. It has no cached tokens, and no run in it
# begins with the calls of an earlier one.
_READABLE_VERSIONS = (3, FORMAT_VERSION)


@dataclass(frozen=True, slots=True)
class _Entry:
    version: int
    traces: tuple[Trace, ...]


class TraceStorage:
    def __init__(self, store: KeyValueStore, prefix: str = DEFAULT_PREFIX) -> None:
        self._store = store
        self._prefix = prefix

    async def load(self, conversation_id: str) -> tuple[Trace, ...]:
        """Raises ValueError for an entry with any fault: half a timeline would mislead."""
        text = await self._store.get(f"{self._prefix}:{conversation_id}")
        if text is None:
            return ()
        try:
            entry = read(_Entry, loads(text), exact=True)
            if fault := next(_faults(entry, conversation_id), None):
                raise ValueError(fault)
        except ValueError as error:
            raise ValueError(f"The stored traces were ignored: {error}.") from error
        return entry.traces

    async def save(self, conversation_id: str, traces: tuple[Trace, ...]) -> None:
        text = dumps(_Entry(FORMAT_VERSION, traces)) if traces else None
        await self._store.set(f"{self._prefix}:{conversation_id}", text)


def _faults(entry: _Entry, conversation_id: str) -> Iterator[str]:
    if entry.version not in _READABLE_VERSIONS:
        yield f"they have version {entry.version}, not {FORMAT_VERSION}"
    if len(entry.traces) > MAX_TRACES:
        yield f"there are more than {MAX_TRACES}"
    if _repeats([trace.trace_id for trace in entry.traces]):
        yield "a trace id is repeated"
    for trace in entry.traces:
        if trace.conversation_id != conversation_id:
            yield "one belongs to another conversation"
        yield from _timeline_faults(trace)
        yield from _call_faults(trace.records if entry.version == 3 else _own(trace), trace.outcome)


def _timeline_faults(trace: Trace) -> Iterator[str]:
    if trace.ended_at is None or (trace.outcome is None) == (trace.failed is None):
        yield "one is not finished"
        return
    if not (trace.records and isinstance(trace.records[0], UserInput)):
        yield "one does not begin with the user's input"
    for record in trace.records:
        moments = [trace.started_at, *times(record), trace.ended_at]
        if moments != sorted(moments):
            yield "a step's times do not fit its trace"


def _own(trace: Trace) -> tuple[Record, ...]:
    """Without the calls that it took up from a run whose approval had expired."""
    return tuple(dropwhile(lambda record: not isinstance(record, ModelCall), trace.records))


def _call_faults(records: tuple[Record, ...], outcome: Outcome | None) -> Iterator[str]:
    replies = [record for record in records if isinstance(record, ModelCall)]
    announced = [call_id for reply in replies for call_id in reply.tool_call_ids]
    called = [record.call_id for record in records if isinstance(record, ToolCall)]
    confirmed = [record.call_id for record in records if isinstance(record, Confirmation)]
    if any(map(_repeats, [announced, called, [reply.response_message_id for reply in replies]])):
        yield "a call id is repeated"
    if not set(confirmed) <= set(called) <= set(announced):
        yield "a tool call has no model call that asked for it"
    if isinstance(outcome, Completed | Truncated):
        # A tool may give up on its sub-agent, and a hook may refuse without asking the model.
        replies = [reply for reply in replies if not reply.within]
        if {call_id for reply in replies for call_id in reply.tool_call_ids} - set(called):
            yield "a finished run lacks one of its tool calls"
        expected = outcome.stop_reason if isinstance(outcome, Completed) else outcome.type
        if replies and replies[-1].stop_reason not in (expected, "max-tokens"):
            yield "an outcome disagrees with the model's last stop reason"


def _repeats(ids: list[str]) -> bool:
    return len(set(ids)) < len(ids)

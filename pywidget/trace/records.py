"""What a trace holds, and how each event of a run changes it. Times are epoch milliseconds."""

import json
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace
from typing import Annotated, Any, ClassVar

from .. import events, utf16
from ..protocol.json_codec import OMIT_NONE, Amount, Count, Rule, Text
from ..protocol.messages import Message, ToolResultBlock
from ..protocol.stream import StopReason, Usage

MAX_TEXT_CHARACTERS = 4000

Clipped = Annotated[
    str, Rule(lambda text: utf16.length(text) <= MAX_TEXT_CHARACTERS, "is too long")
]


@dataclass(frozen=True, slots=True)
class UserInput:
    type: ClassVar = "user-input"
    at: Amount
    text: Clipped
    image_count: Count


@dataclass(frozen=True, slots=True)
class ModelCall:
    type: ClassVar = "model-call"
    call_index: Count
    response_message_id: Text
    started_at: Amount
    text: Clipped
    reasoning: Clipped
    tool_call_ids: tuple[Text, ...]
    ended_at: Amount | None
    stop_reason: StopReason | None
    usage: Usage | None
    first_token_latency_ms: Amount | None
    output_duration_ms: Amount | None
    within: str | None = field(default=None, metadata=OMIT_NONE)
    """The name of the tool or the hook that made the call, unless the conversation did."""


@dataclass(frozen=True, slots=True)
class ToolCall:
    type: ClassVar = "tool-call"
    call_id: Text
    tool_name: Text
    started_at: Amount
    arguments_text: Clipped
    result_text: Clipped
    ended_at: Amount | None
    is_error: bool | None


@dataclass(frozen=True, slots=True)
class Confirmation:
    type: ClassVar = "confirmation"
    call_id: Text
    tool_name: Text
    requested_at: Amount
    resolved_at: Amount | None
    approved: bool | None


Record = UserInput | ModelCall | ToolCall | Confirmation


@dataclass(frozen=True, slots=True)
class Failure:
    code: str
    message: str


@dataclass(frozen=True, slots=True)
class Trace:
    trace_id: Text
    conversation_id: str | None
    started_at: Amount
    ended_at: Amount | None
    outcome: events.Outcome | None
    failed: Failure | None
    records: tuple[Record, ...]


def begin(trace_id: str, conversation_id: str | None, question: Message, now: float) -> Trace:
    record = UserInput(now, clip(question.text), len(question.images))
    return Trace(trace_id, conversation_id, now, None, None, None, (record,))


def with_event(trace: Trace, event: events.LifecycleEvent, now: float) -> Trace:
    match event:
        case events.ModelCallStarted(index, message_id, within):
            unknown = None, None, None, None, None
            return _append(trace, ModelCall(index, message_id, now, "", "", (), *unknown, within))
        case events.ModelCallCompleted():
            return _amend(
                trace,
                _is_reply(event.response_message_id),
                ended_at=now,
                stop_reason=event.stop_reason,
                usage=event.usage,
                first_token_latency_ms=event.first_token_latency_ms,
                output_duration_ms=event.output_duration_ms,
            )
        case events.ToolCallStarted(call_id, name, arguments, unreadable):
            text = clip(unreadable or json.dumps(arguments, indent=2, ensure_ascii=False))
            return _append(trace, ToolCall(call_id, name, now, text, "", None, None))
        case events.ToolCallCompleted(call_id, _, is_error):
            return _amend(trace, _is_call(call_id), ended_at=now, is_error=is_error)
        case events.InterruptRequested(interrupt) if call := _open_call(trace, interrupt.tool.name):
            return _append(trace, Confirmation(call.call_id, call.tool_name, now, None, None))
        case events.InterruptResolved(_, approved):
            return _amend(
                trace, lambda r: isinstance(r, Confirmation), resolved_at=now, approved=approved
            )
        case events.ExecutionCompleted(outcome):
            return replace(trace, ended_at=now, outcome=outcome)
        case events.ExecutionFailed(code, message):
            return replace(trace, ended_at=now, failed=Failure(code, message))
    return trace


def with_message(trace: Trace, message: Message) -> Trace:
    """Hooks hear no text, so it is filled in from the finished message."""
    for result in message.results:
        trace = _amend(trace, _is_call(result.call_id), result_text=clip(result.text))
    if message.role != "assistant":
        return trace
    return _amend(
        trace,
        _is_reply(message.id),
        text=clip(message.text),
        reasoning=clip(message.reasoning),
        tool_call_ids=tuple(call.call_id for call in message.calls),
    )


def has_call(trace: Trace, call_id: str) -> bool:
    return any(map(_is_call(call_id), trace.records))


def resumed(trace: Trace, earlier: Trace, result: ToolResultBlock) -> Trace:
    """Puts the steps of the page before in front. They end with the call that loaded this one."""
    made = {record.call_id for record in earlier.records if isinstance(record, ToolCall)}
    steps = tuple(
        replace(step, tool_call_ids=tuple(each for each in step.tool_call_ids if each in made))
        if isinstance(step, ModelCall)
        else step
        for step in earlier.records
    )
    ending = {"ended_at": trace.started_at, "is_error": result.status == "error"}
    trace = replace(trace, started_at=earlier.started_at, records=steps)
    return _amend(trace, _is_call(result.call_id), result_text=clip(result.text), **ending)


def times(record: Record) -> Iterable[float]:
    names = ("at", "started_at", "ended_at", "requested_at", "resolved_at")
    return [time for name in names if (time := getattr(record, name, None)) is not None]


def clip(text: str) -> str:
    if (length := utf16.length(text)) <= MAX_TEXT_CHARACTERS:
        return text
    mark = f"… [{length} characters in all]"
    return utf16.prefix(text, MAX_TEXT_CHARACTERS - len(mark)) + mark


def _is_call(call_id: str) -> Callable[[Record], bool]:
    return lambda record: isinstance(record, ToolCall) and record.call_id == call_id


def _is_reply(message_id: str) -> Callable[[Record], bool]:
    return lambda record: isinstance(record, ModelCall) and record.response_message_id == message_id


def _open_call(trace: Trace, name: str) -> ToolCall | None:
    calls = (each for each in reversed(trace.records) if isinstance(each, ToolCall))
    return next((call for call in calls if call.tool_name == name and call.ended_at is None), None)


def _append(trace: Trace, record: Record) -> Trace:
    return replace(trace, records=(*trace.records, record))


def _amend(trace: Trace, matches: Callable[[Record], bool], **changes: Any) -> Trace:
    """Change the newest record that matches."""
    records = list(trace.records)
    for index in reversed(range(len(records))):
        if matches(records[index]):
            records[index] = replace(records[index], **changes)
            break
    return replace(trace, records=tuple(records))

"""What a run reports: progress for whoever shows it, and lifecycle events for hooks."""

from dataclasses import dataclass, field
from typing import ClassVar, Literal

from .memory import Summary
from .protocol.json_codec import OMIT_NONE, JsonObject, Text
from .protocol.messages import Message, ModelState
from .protocol.stream import StopReason, Usage
from .tools import PageStep, ToolDefinition


@dataclass(frozen=True, slots=True)
class Completed:
    type: ClassVar = "completed"
    stop_reason: StopReason


@dataclass(frozen=True, slots=True)
class Truncated:
    type: ClassVar = "max-tokens"


@dataclass(frozen=True, slots=True)
class Cancelled:
    type: ClassVar = "cancelled"


Outcome = Completed | Truncated | Cancelled


@dataclass(frozen=True, slots=True)
class RunResult:
    """`messages` holds only those that the run added."""

    messages: tuple[Message, ...]
    model_state: ModelState | None
    outcome: Outcome


@dataclass(frozen=True, slots=True)
class Interrupt:
    """A call that waits for the user's approval."""

    type: ClassVar = "tool-confirmation"
    id: Text
    tool: ToolDefinition
    arguments: JsonObject
    steps: tuple[PageStep, ...] | None = field(default=None, metadata=OMIT_NONE)
    words: str | None = field(default=None, metadata=OMIT_NONE)
    """The question to put to the user, from the tool's `confirm=`."""
    within: str | None = field(default=None, metadata=OMIT_NONE)
    """The name of the tool whose sub-agent makes the call."""


@dataclass(frozen=True, slots=True)
class WaitingCall:
    """A later call to the tool that the user is being asked about."""

    call_id: str
    arguments: JsonObject
    words: str | None = field(default=None, metadata=OMIT_NONE)


@dataclass(frozen=True, slots=True)
class Decision:
    approved: bool
    reason: str = ""
    """Why the user has rejected the call. The model reads it."""


@dataclass(frozen=True, slots=True)
class InquiryField:
    name: str
    label: str
    """Empty if it is the only field, and the question says what it is for."""
    kind: Literal["text", "integer", "number", "date", "boolean", "choice"]
    required: bool
    value: str = ""
    """What it holds at first. A boolean's is "true" or "false"."""
    choices: tuple[str, ...] = ()
    help: str = ""


@dataclass(frozen=True, slots=True)
class Inquiry:
    """What a tool asks the user with `ask`."""

    id: Text
    question: str
    fields: tuple[InquiryField, ...]
    problem: str | None = None
    """Why their last answer to it was not accepted."""


@dataclass(frozen=True, slots=True)
class PhaseChanged:
    type: ClassVar = "status"
    status: Literal["streaming", "calling-tool"]


@dataclass(frozen=True, slots=True)
class TextStreamed:
    type: ClassVar = "text-delta"
    text: str


@dataclass(frozen=True, slots=True)
class ReasoningStreamed:
    type: ClassVar = "reasoning-delta"
    text: str


@dataclass(frozen=True, slots=True)
class CodeStreamed:
    """A piece of the JSON arguments of a call to `run_python`."""

    type: ClassVar = "code-delta"
    text: str


@dataclass(frozen=True, slots=True)
class ReplyDiscarded:
    """What has been streamed of this reply does not stand, and the model is asked again."""

    type: ClassVar = "reply-discarded"


@dataclass(frozen=True, slots=True)
class MessagesAdded:
    """`messages` holds all that the run has added so far."""

    type: ClassVar = "messages"
    messages: tuple[Message, ...]
    model_state: ModelState | None
    usage: Usage | None = field(default=None, metadata=OMIT_NONE)
    """Of the last message, if that is a reply."""


@dataclass(frozen=True, slots=True)
class MessageUnrecorded:
    """A sub-agent's message, or an answer that a hook did not accept. It is only for the trace."""

    type: ClassVar = "message-unrecorded"
    message: Message


@dataclass(frozen=True, slots=True)
class ToolFound:
    """The model has called an API's operation that is not among the offered tools."""

    type: ClassVar = "tool-found"
    tool: ToolDefinition


@dataclass(frozen=True, slots=True)
class ToolStarted:
    """The call is valid and approved, and is about to run."""

    type: ClassVar = "tool-call"
    tool_call_id: str
    tool_name: str
    arguments: JsonObject


@dataclass(frozen=True, slots=True)
class ToolFinished:
    type: ClassVar = "tool-result"
    tool_call_id: str
    tool_name: str
    content: str
    is_error: bool


@dataclass(frozen=True, slots=True)
class MemoryStrained:
    """The run goes on, with a larger request than the memory settings ask for."""

    type: ClassVar = "memory-warning"
    message: str


Progress = (
    PhaseChanged
    | TextStreamed
    | ReasoningStreamed
    | CodeStreamed
    | ReplyDiscarded
    | MessagesAdded
    | MessageUnrecorded
    | ToolFound
    | ToolStarted
    | ToolFinished
    | Summary
    | MemoryStrained
)


# Hooks feed logs and analytics, so their events hold no message text, result or model state.


@dataclass(frozen=True, slots=True)
class ExecutionStarted:
    type: ClassVar = "execution-started"
    initial_message_count: int
    tool_revision: int


@dataclass(frozen=True, slots=True)
class ModelCallStarted:
    type: ClassVar = "model-call-started"
    call_index: int
    response_message_id: str
    within: str | None = field(default=None, metadata=OMIT_NONE)
    """The name of the tool or the hook that makes the call, unless the conversation does."""


@dataclass(frozen=True, slots=True)
class ModelCallCompleted:
    type: ClassVar = "model-call-completed"
    call_index: int
    response_message_id: str
    stop_reason: StopReason
    usage: Usage | None
    first_token_latency_ms: float
    output_duration_ms: float


@dataclass(frozen=True, slots=True)
class ToolCallStarted:
    type: ClassVar = "tool-call-started"
    call_id: str
    tool_name: str
    arguments: JsonObject
    unreadable_arguments: str | None = field(default=None, metadata=OMIT_NONE)
    """What the model wrote, if that is not a JSON object."""


@dataclass(frozen=True, slots=True)
class InterruptRequested:
    type: ClassVar = "interrupt-requested"
    interrupt: Interrupt


@dataclass(frozen=True, slots=True)
class InterruptResolved:
    type: ClassVar = "interrupt-resolved"
    interrupt_id: str
    value: bool


@dataclass(frozen=True, slots=True)
class ToolCallCompleted:
    type: ClassVar = "tool-call-completed"
    call_id: str
    tool_name: str
    is_error: bool


@dataclass(frozen=True, slots=True)
class ExecutionCompleted:
    type: ClassVar = "execution-completed"
    outcome: Outcome
    added_message_count: int


@dataclass(frozen=True, slots=True)
class ExecutionFailed:
    type: ClassVar = "execution-failed"
    error_code: str
    error_message: str


FinalEvent = ExecutionCompleted | ExecutionFailed
LifecycleEvent = (
    ExecutionStarted
    | ModelCallStarted
    | ModelCallCompleted
    | ToolCallStarted
    | InterruptRequested
    | InterruptResolved
    | ToolCallCompleted
    | FinalEvent
)

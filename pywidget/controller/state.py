"""The snapshot that a controller publishes."""

from dataclasses import dataclass, field
from enum import StrEnum
from typing import Any, Literal

from ..conversation.branch import Versions
from ..conversation.entries import CallOutcome, Output, Rating
from ..errors import AgentError, as_agent_error
from ..events import Inquiry, Outcome, WaitingCall
from ..observable import Observable
from ..protocol.json_codec import OMIT_NONE, JsonObject
from ..protocol.messages import Conversation, Message, ModelState
from ..tools import PageStep, ToolDefinition, ToolProgress
from ..tools.definition import SourceSection


class Status(StrEnum):
    IDLE = "idle"
    DONE = "done"
    ERROR = "error"
    LOADING_CONVERSATIONS = "loading-conversations"
    LOADING_CONVERSATION = "loading-conversation"
    LOADING_TOOLS = "loading-tools"
    STREAMING = "streaming"
    WAITING_CONFIRMATION = "waiting-confirmation"
    CALLING_TOOL = "calling-tool"
    SAVING = "saving"


BUSY = frozenset(Status) - {Status.IDLE, Status.DONE, Status.ERROR}
NAVIGATING = frozenset({Status.LOADING_CONVERSATIONS, Status.LOADING_CONVERSATION})
RUNNING = BUSY - NAVIGATING - {Status.SAVING}
"""The statuses in which there is a run to stop."""


@dataclass(frozen=True, slots=True)
class StreamingAssistant:
    content: str = ""
    reasoning: str = ""
    code_arguments: str | None = field(default=None, metadata=OMIT_NONE)
    """The JSON so far of its calls to `run_python`."""


@dataclass(frozen=True, slots=True)
class PendingConfirmation:
    interrupt_id: str
    tool: ToolDefinition
    arguments: JsonObject
    can_allow: bool = False
    """Whether the tool may be allowed for the rest of the conversation."""
    steps: tuple[PageStep, ...] | None = field(default=None, metadata=OMIT_NONE)
    words: str | None = field(default=None, metadata=OMIT_NONE)
    """The question to put to the user, from the tool's `confirm=`."""
    following: tuple[WaitingCall, ...] | None = field(default=None, metadata=OMIT_NONE)
    """The next calls, if they are to the same tool. They can be answered along with this one."""


@dataclass(frozen=True, slots=True)
class QueuedMessage:
    """It waits for the model's next step."""

    id: str
    text: str
    attachment_count: int


@dataclass(frozen=True, slots=True)
class RatedAnswer:
    message_id: str
    rating: Rating
    comment: str


Delay = Literal["model-slow", "rate-limit", "model-retry"]


@dataclass(frozen=True, slots=True)
class CallState:
    """What has become of a call. Until `messages` has its result, "not-run" means that it is
    waiting, and "started" that it is running."""

    call_id: str
    outcome: CallOutcome
    steps: tuple[PageStep, ...] | None = field(default=None, metadata=OMIT_NONE)
    """Only for a page tool."""


@dataclass(frozen=True, slots=True)
class ToolRun:
    """A call that has started."""

    call_id: str
    read_only: bool
    duration_ms: int | None = None
    progress: ToolProgress | None = field(default=None, metadata=OMIT_NONE)
    """What a running Python tool last reported. `fraction` runs from 0 to 1."""
    attachments: tuple[Output, ...] | None = field(default=None, metadata=OMIT_NONE)
    sources: tuple[SourceSection, ...] | None = field(default=None, metadata=OMIT_NONE)
    """What `site.search` or `site.read` gave the model."""


@dataclass(frozen=True, slots=True)
class Notice:
    """Something that the user should know, but that did not stop the turn."""

    kind: Literal[
        "tools-unavailable",
        "not-saved",
        "list-unavailable",
        "list-full",
        "memory",
        "approval-expired",
        "output-not-saved",
        "versions-not-saved",
    ]
    message: str


@dataclass(frozen=True)
class AgentState:
    status: Status = Status.IDLE
    conversation: Conversation | None = None
    conversations: tuple[Conversation, ...] = ()
    messages: tuple[Message, ...] = ()
    model_state: ModelState | None = None
    streaming_assistant: StreamingAssistant | None = None
    pending_confirmation: PendingConfirmation | None = None
    error: AgentError | None = None
    run_outcome: Outcome | None = None
    notices: tuple[Notice, ...] = ()
    tool_runs: tuple[ToolRun, ...] = ()
    allowed_tools: tuple[str, ...] = ()
    calls: tuple[CallState, ...] = ()
    """One for each call in `messages`."""
    versions: tuple[Versions, ...] = ()
    """The questions and answers in `messages` that have other versions."""
    busy_elsewhere: bool = False
    """Whether another tab has a turn under way in this conversation."""
    unsaved: bool = False
    """Whether the last save of this conversation failed. It is tried again by itself."""
    unclaimed_conversations: int = 0
    """How many the browser has from before the site had logins. See `claimConversations`."""
    pending_question: Inquiry | None = None
    """What a running tool asks the user. See `answerQuestion`."""
    queued_messages: tuple[QueuedMessage, ...] = ()
    """See `queueMessage`."""
    ratings: tuple[RatedAnswer, ...] = ()
    """Of the conversation's answers, in any version. See `rateAnswer`."""
    delay: Delay | None = None
    """Why nothing arrives from the model: it is slow, or will be asked again after a pause."""


NO_TRANSIENTS: dict[str, Any] = dict.fromkeys(
    ("streaming_assistant", "pending_confirmation", "pending_question", "delay")
)
FRESH_START: dict[str, Any] = {**NO_TRANSIENTS, "error": None, "run_outcome": None}


class StateStore(Observable[AgentState]):
    def __init__(self) -> None:
        super().__init__(AgentState())

    @property
    def logged_out(self) -> bool:
        return bool(self.value.error and self.value.error.locks_out)

    def update(self, **changes: Any) -> None:
        old = vars(self.value)
        if any(old[name] is not value for name, value in changes.items()):
            # Not `replace`, which is slower, and this runs for each word of an answer.
            self.publish(AgentState(*(old | changes).values()))

    def fail(self, cause: Exception, **changes: Any) -> None:
        error = as_agent_error(cause)
        if error.locks_out:
            # Whoever sits at this screen now may not be the person who was logged in.
            self.publish(AgentState(status=Status.ERROR, error=error))
        else:
            self.update(**changes, **NO_TRANSIENTS, status=Status.ERROR, error=error)

    def warn(self, notice: Notice) -> None:
        if notice not in self.value.notices:
            self.update(notices=(*self.value.notices, notice))

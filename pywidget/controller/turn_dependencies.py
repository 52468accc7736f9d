"""What a host gives a turn, and what it hears back."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from typing import ClassVar

from ..errors import AgentError
from ..events import Outcome, ToolFinished
from ..ports import Tools
from ..protocol.feedback import Feedback
from ..responder import Responder
from ..tasks import logger
from ..tools import ToolCallContext
from ..trace import TraceLog
from .handover import Handover

ReadPage = Callable[[ToolCallContext], Awaitable[str]]


@dataclass(frozen=True, slots=True)
class Preparation:
    """What the host has ready for a turn."""

    tools: Tools
    failures: tuple[Exception, ...] = ()
    """Why some sources of tools are left out."""
    host_context: str | None = None
    read_page: ReadPage | None = None
    """For a turn that has just arrived on this page."""
    model: str | None = None
    """The one that the user has picked."""


@dataclass(frozen=True, slots=True)
class QuestionSaved:
    type: ClassVar = "question-saved"


@dataclass(frozen=True, slots=True)
class TurnEnded:
    type: ClassVar = "turn-end"
    conversation_id: str | None
    outcome: Outcome | None
    error: AgentError | None


@dataclass(frozen=True, slots=True)
class HandoverChanged:
    """What the next page needs to go on, should an action load one. None if it must not."""

    type: ClassVar = "handover"
    handover: Handover | None


@dataclass(frozen=True, slots=True)
class FeedbackGiven(Feedback):
    type: ClassVar = "feedback"


TurnEvent = QuestionSaved | ToolFinished | HandoverChanged | TurnEnded | FeedbackGiven


@dataclass(frozen=True, slots=True)
class TurnDependencies:
    responder: Responder
    prepare: Callable[[], Awaitable[Preparation]]
    traces: TraceLog | None = None
    on_event: Callable[[TurnEvent], None] = lambda _: None
    send_feedback: Callable[[Feedback], Awaitable[None]] | None = None

    def emit(self, event: TurnEvent) -> None:
        try:
            self.on_event(event)
        except Exception:
            logger.exception("A listener failed on %s", event.type)

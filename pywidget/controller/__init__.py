"""A user's intents in, immutable snapshots of state out."""

from .controller import Controller
from .saving import PendingSaves
from .state import BUSY, RUNNING, AgentState, Notice, Status
from .turn import Preparation, QuestionSaved, TurnEnded, TurnEvent

__all__ = [
    "BUSY",
    "RUNNING",
    "AgentState",
    "Controller",
    "Notice",
    "PendingSaves",
    "Preparation",
    "QuestionSaved",
    "Status",
    "TurnEnded",
    "TurnEvent",
]

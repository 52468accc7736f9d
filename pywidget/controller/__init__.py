"""A user's intents in, immutable snapshots of state out."""

from .controller import Controller
from .handover import Handover
from .parts import HandoverChanged, Preparation, QuestionSaved, TurnEnded, TurnEvent
from .saving import PendingSaves
from .state import BUSY, RUNNING, AgentState, Notice, Status

__all__ = [
    "BUSY",
    "RUNNING",
    "AgentState",
    "Controller",
    "Handover",
    "HandoverChanged",
    "Notice",
    "PendingSaves",
    "Preparation",
    "QuestionSaved",
    "Status",
    "TurnEnded",
    "TurnEvent",
]

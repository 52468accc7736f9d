"""A user's intents in, immutable snapshots of state out."""

from .controller import Controller
from .handover import Handover
from .state import BUSY, RUNNING, AgentState, Notice, Status
from .turn_dependencies import (
    HandoverChanged,
    Preparation,
    QuestionSaved,
    TurnDependencies,
    TurnEnded,
    TurnEvent,
)

__all__ = [
    "BUSY",
    "RUNNING",
    "AgentState",
    "Controller",
    "Handover",
    "HandoverChanged",
    "Notice",
    "Preparation",
    "QuestionSaved",
    "Status",
    "TurnDependencies",
    "TurnEnded",
    "TurnEvent",
]

"""What the cases measure with."""

from .browser import Browser, Tab
from .cases import OURS, Case, Figure, Readings, Target, require
from .lab import Lab
from .model import Call, Reply

__all__ = [
    "OURS",
    "Browser",
    "Call",
    "Case",
    "Figure",
    "Lab",
    "Readings",
    "Reply",
    "Tab",
    "Target",
    "require",
]

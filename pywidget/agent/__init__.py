"""The agent that a site's owner writes. The same code runs in the browser, a terminal and tests."""

from ..events import Inquiry
from ..limits import Limits
from ..rules import Call, Turn
from ..scope import RunUsage
from .agent import Agent
from .asking import ask
from .prompting import llm
from .results import AnswerStream, Result

__all__ = [
    "Agent",
    "AnswerStream",
    "Call",
    "Inquiry",
    "Limits",
    "Result",
    "RunUsage",
    "Turn",
    "ask",
    "llm",
]

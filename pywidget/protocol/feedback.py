"""What a site is told when a visitor rates an answer."""

from dataclasses import dataclass
from typing import Literal

from .json_codec import Text

MAX_COMMENT_CHARACTERS = 2_000
MAX_QUOTED_CHARACTERS = 8_000
"""Of the question, and of the answer. The page sends the start of a longer one."""


@dataclass(frozen=True, slots=True)
class Feedback:
    """A later one about the same answer replaces it."""

    conversation_id: str | None
    """None if the conversation has not been saved."""
    message_id: Text
    """Names the answer."""
    rating: Literal["up", "down"] | None
    """None takes an earlier rating back, and then the texts are empty."""
    comment: str
    question: str
    answer: str

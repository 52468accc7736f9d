"""A visitor's rating of an answer, on its way to a server that takes them."""

from dataclasses import dataclass
from typing import Literal

from ...limits import MAX_ERROR_CHARACTERS
from ..json_codec import Text
from .endpoint import FEEDBACK, Endpoint

FEEDBACK_ROUTE = "/feedback"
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


async def send_feedback(endpoint: Endpoint, feedback: Feedback) -> None:
    """Does nothing unless the server has said that it takes them."""
    if await endpoint.offers(FEEDBACK):
        async with endpoint.open("POST", FEEDBACK_ROUTE, feedback) as response:
            await response.text(MAX_ERROR_CHARACTERS)

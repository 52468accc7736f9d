"""Sends visitors' ratings to a server that takes them."""

from ...limits import MAX_ERROR_CHARACTERS
from ..feedback import Feedback
from .endpoint import FEEDBACK, Endpoint

FEEDBACK_ROUTE = "/feedback"


async def send_feedback(endpoint: Endpoint, feedback: Feedback) -> None:
    """Does nothing unless the server has said that it takes them."""
    if await endpoint.offers(FEEDBACK):
        async with endpoint.open("POST", FEEDBACK_ROUTE, feedback) as response:
            await response.text(MAX_ERROR_CHARACTERS)

"""Clients for an /ai endpoint: its model stream, its tools and its conversations."""

from .conversations import LISTED_CONVERSATIONS, HttpConversations
from .endpoint import RESULTS_HEADER, Endpoint
from .model import HttpModel
from .tools import HttpTools

USER_HEADER = "X-Agent-User"
"""An opaque tag for the logged-in user, which the gateway sends and a controller repeats."""

__all__ = [
    "LISTED_CONVERSATIONS",
    "RESULTS_HEADER",
    "USER_HEADER",
    "Endpoint",
    "HttpConversations",
    "HttpModel",
    "HttpTools",
]

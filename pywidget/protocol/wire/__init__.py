"""Clients for an /ai endpoint: its model stream, its tools and its conversations."""

from .conversations import LISTED_CONVERSATIONS, HttpConversations
from .endpoint import (
    ACCOUNT_HEADER,
    ATTACHMENTS,
    RESULTS_HEADER,
    USER_HEADER,
    USER_ROUTE,
    WORDS,
    Endpoint,
)
from .model import HttpModel
from .tools import HttpTools

NO_BACKEND = " pywidget-backend"
"""A text in the widget's script, which a gateway that serves the script replaces with its path."""

__all__ = [
    "ACCOUNT_HEADER",
    "ATTACHMENTS",
    "LISTED_CONVERSATIONS",
    "NO_BACKEND",
    "RESULTS_HEADER",
    "USER_HEADER",
    "USER_ROUTE",
    "WORDS",
    "Endpoint",
    "HttpConversations",
    "HttpModel",
    "HttpTools",
]

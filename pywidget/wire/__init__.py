"""Clients for an /ai endpoint: its model stream, its tools and its conversations."""

from .conversations import HttpConversations
from .endpoint import Endpoint
from .model import HttpModel
from .tools import HttpTools

__all__ = ["Endpoint", "HttpConversations", "HttpModel", "HttpTools"]

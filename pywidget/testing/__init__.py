"""Test an agent without a real model: script the model's replies, and run real tools."""

from ..protocol.stream import ModelRequest
from ..tools import Request, Response
from .conversation import Conversation, Transcript, run_agent
from .model import Reply, ScriptedModel, Step, calls, last_result, says, thinks

__all__ = [
    "Conversation",
    "ModelRequest",
    "Reply",
    "Request",
    "Response",
    "ScriptedModel",
    "Step",
    "Transcript",
    "calls",
    "last_result",
    "run_agent",
    "says",
    "thinks",
]

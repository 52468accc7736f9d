"""An /ai endpoint as an ASGI app: the model's key, server tools and conversations.

It keeps no agent state. The loop runs in the browser, and each request stands alone.
"""

from ..hosts.cpython.servers import HttpServer, StdioServer
from ..models import ModelSettings, Provider
from ..protocol.feedback import Feedback
from ..tools import User
from .app import Gateway
from .factory import create_app
from .feedback import OnFeedback
from .limits import GatewayLimits
from .usage import ModelUsage, OnUsage

__all__ = [
    "Feedback",
    "Gateway",
    "GatewayLimits",
    "HttpServer",
    "ModelSettings",
    "ModelUsage",
    "OnFeedback",
    "OnUsage",
    "Provider",
    "StdioServer",
    "User",
    "create_app",
]

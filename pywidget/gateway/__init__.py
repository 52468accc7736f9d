"""An /ai endpoint as an ASGI app: the model's key, server tools and conversations.

It keeps no agent state. The loop runs in the browser, and each request stands alone.
"""

from ..hosts.cpython.servers import HttpServer, StdioServer
from ..models import ModelSettings, Provider
from ..tools import User
from .app import Gateway
from .factory import create_app
from .limits import GatewayLimits

__all__ = [
    "Gateway",
    "GatewayLimits",
    "HttpServer",
    "ModelSettings",
    "Provider",
    "StdioServer",
    "User",
    "create_app",
]

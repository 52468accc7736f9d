"""An AI agent that runs in the browser, with tools written in Python."""

from .errors import AgentError, ToolError
from .tools import tool

__all__ = ["AgentError", "ToolError", "tool"]

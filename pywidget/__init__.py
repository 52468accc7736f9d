"""An AI agent that runs in the browser, with tools written in Python."""

from .errors import AgentError, ToolError
from .tools import File, Image, SiteError, Table, fetch, progress, tool

__all__ = [
    "AgentError",
    "File",
    "Image",
    "SiteError",
    "Table",
    "ToolError",
    "fetch",
    "progress",
    "tool",
]

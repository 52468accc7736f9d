"""Tools: their definitions, and ordinary Python functions as tools."""

from .attachments import File, Image, Table
from .definition import (
    NAME_PATTERN,
    NO_RESULT,
    Annotations,
    Attachment,
    PageStep,
    ToolCallContext,
    ToolDefinition,
    ToolProgress,
    ToolResult,
    read_result,
)
from .functions import Toolbox, tool, tools_in
from .page import Request, Response, SiteError, called_by, fetch, progress
from .user import LOCAL_USER, User

__all__ = [
    "LOCAL_USER",
    "NAME_PATTERN",
    "NO_RESULT",
    "Annotations",
    "Attachment",
    "File",
    "Image",
    "PageStep",
    "Request",
    "Response",
    "SiteError",
    "Table",
    "ToolCallContext",
    "ToolDefinition",
    "ToolProgress",
    "ToolResult",
    "Toolbox",
    "User",
    "called_by",
    "fetch",
    "progress",
    "read_result",
    "tool",
    "tools_in",
]

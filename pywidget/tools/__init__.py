"""Tools: their definitions, and ordinary Python functions as tools."""

from .definition import (
    NAME_PATTERN,
    NO_RESULT,
    Annotations,
    ToolCallContext,
    ToolDefinition,
    ToolResult,
    read_result,
)
from .functions import Toolbox, tool, tools_in
from .user import LOCAL_USER, User

__all__ = [
    "LOCAL_USER",
    "NAME_PATTERN",
    "NO_RESULT",
    "Annotations",
    "ToolCallContext",
    "ToolDefinition",
    "ToolResult",
    "Toolbox",
    "User",
    "read_result",
    "tool",
    "tools_in",
]

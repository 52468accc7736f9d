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

__all__ = [
    "NAME_PATTERN",
    "NO_RESULT",
    "Annotations",
    "ToolCallContext",
    "ToolDefinition",
    "ToolResult",
    "Toolbox",
    "read_result",
    "tool",
    "tools_in",
]

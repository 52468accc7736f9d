"""Tools: their definitions, and ordinary Python functions as tools."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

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
    Verdict,
    read_result,
)

if TYPE_CHECKING:
    from .functions.attachments import File, Image
    from .functions.calling_page import (
        NoAnswerError,
        Request,
        Response,
        SiteError,
        called_by,
        fetch,
        progress,
    )
    from .functions.charts import Chart
    from .functions.declaring import tool, tool_name, tools_in
    from .functions.tables import Table
    from .functions.toolbox import Toolbox
    from .functions.upload import Upload
    from .functions.user import LOCAL_USER, User
else:

    def __getattr__(name: str) -> Any:
        """The agent's worker runs no Python tool, so it starts without these modules."""
        if name not in __all__:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        homes = (
            "user",
            "upload",
            "calling_page",
            "attachments",
            "tables",
            "declaring",
            "toolbox",
            "charts",
        )
        modules = (import_module(f".functions.{home}", __name__) for home in homes)
        return next(getattr(module, name) for module in modules if hasattr(module, name))


__all__ = [
    "LOCAL_USER",
    "NAME_PATTERN",
    "NO_RESULT",
    "Annotations",
    "Attachment",
    "Chart",
    "File",
    "Image",
    "NoAnswerError",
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
    "Upload",
    "User",
    "Verdict",
    "called_by",
    "fetch",
    "progress",
    "read_result",
    "tool",
    "tool_name",
    "tools_in",
]

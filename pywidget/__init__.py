"""An AI agent that runs in the browser, with tools written in Python."""

from typing import TYPE_CHECKING, Any

from . import tools
from .errors import AgentError, ToolError

if TYPE_CHECKING:
    from .tools import Chart, File, Image, SiteError, Table, Upload, fetch, progress, tool
else:

    def __getattr__(name: str) -> Any:
        """On first use, so that the agent's worker starts without them."""
        if name not in __all__:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(tools, name)


__all__ = [
    "AgentError",
    "Chart",
    "File",
    "Image",
    "SiteError",
    "Table",
    "ToolError",
    "Upload",
    "fetch",
    "progress",
    "tool",
]


def setup(app: Any) -> dict[str, bool]:
    """Sphinx calls this for `extensions = ["pywidget"]`."""
    app.setup_extension("pywidget_builder.embed.sphinx_extension")
    return {"parallel_read_safe": True, "parallel_write_safe": True}

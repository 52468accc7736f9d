"""An AI agent that runs in the browser, with tools written in Python."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from . import tools
from .errors import AgentError, Refuse, Retry, ToolError

if TYPE_CHECKING:
    from .agent import Agent, Call, Limits, Turn, ask, llm
    from .tools import Chart, File, Image, SiteError, Table, Upload, fetch, progress, tool
else:

    def __getattr__(name: str) -> Any:
        """On first use, so that the agent's worker starts without them."""
        if name not in __all__:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(tools if name in tools.__all__ else import_module(".agent", __name__), name)


__all__ = [
    "Agent",
    "AgentError",
    "Call",
    "Chart",
    "File",
    "Image",
    "Limits",
    "Refuse",
    "Retry",
    "SiteError",
    "Table",
    "ToolError",
    "Turn",
    "Upload",
    "ask",
    "fetch",
    "llm",
    "progress",
    "tool",
]


def setup(app: Any) -> dict[str, bool]:
    """Sphinx calls this for `extensions = ["pywidget"]`."""
    app.setup_extension("pywidget_builder.embed.sphinx_extension")
    return {"parallel_read_safe": True, "parallel_write_safe": True}

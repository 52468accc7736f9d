"""Browser tools, from chrome-devtools-mcp."""

from .settings import ChromeSettings
from .source import Chrome

__all__ = ["Chrome", "ChromeSettings"]

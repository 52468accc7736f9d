"""An MCP server's tools, over stdio or streamable HTTP. Importing this takes half a second."""

from .client import McpClient, McpTools

__all__ = ["McpClient", "McpTools"]

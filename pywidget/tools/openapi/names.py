"""The names that the runtime shares with these tools. It starts without the other modules."""

SOURCE = "OPENAPI"
PREFIX = "api."
"""Of an operation's tool."""

SEARCH = "openapi.search"
DESCRIBE = "openapi.describe"
CALL = "openapi.call"

AS_DEFINITION = "as_definition"
"""The runtime's own argument for DESCRIBE, which then gives the whole ToolDefinition as JSON."""

"""Where an MCP server is. Kept apart from the client, which is slow to import."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path

from .environment import Environment

NAME_PATTERN = r"[A-Za-z0-9_-]{1,32}"


@dataclass(frozen=True, slots=True)
class StdioServer:
    command: str
    args: tuple[str, ...] = field(default=(), repr=False)
    env: Mapping[str, str] = field(default_factory=dict, repr=False)
    """Beyond these it inherits only HOME, PATH and the like, so it never sees the model's key."""
    cwd: Path | None = None

    def expanded(self, environment: Environment) -> "StdioServer":
        return replace(self, env=_expanded(self.env, environment))

    @property
    def secrets(self) -> list[str]:
        return list(self.env.values())


@dataclass(frozen=True, slots=True)
class HttpServer:
    url: str = field(repr=False)
    headers: Mapping[str, str] = field(default_factory=dict, repr=False)

    def expanded(self, environment: Environment) -> "HttpServer":
        return replace(self, headers=_expanded(self.headers, environment))

    @property
    def secrets(self) -> list[str]:
        """Word by word, since a server may quote a token without the "Bearer" before it."""
        return [self.url, *(word for value in self.headers.values() for word in value.split())]


McpServer = StdioServer | HttpServer


def _expanded(table: Mapping[str, str], environment: Environment) -> dict[str, str]:
    return {name: environment.expand(value) for name, value in table.items()}

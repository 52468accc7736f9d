"""pywidget.toml as typed classes. A new setting is a new field, with a default."""

import re
from dataclasses import dataclass, field, fields
from typing import Any

from pywidget.errors import ConfigError
from pywidget.hosts.cpython.provider import is_http_url
from pywidget.hosts.cpython.servers import NAME_PATTERN, HttpServer, McpServer, StdioServer
from pywidget.hosts.cpython.settings import (
    ModelTable,
    Table,
    UnknownKeyError,
    WrongTypeError,
    exactly,
    read_table,
)
from pywidget.limits import Limits
from pywidget.memory import MemorySettings

from .file_settings import FilesTable, SandboxTable
from .openapi_table import OpenApiTable
from .search_table import SearchTable

NO_KEYS = (
    "everything built is public, so no key is accepted. "
    "The widget asks each visitor for their own when the model wants one."
)


class LimitsTable(Limits, Table):
    pass


class MemoryTable(MemorySettings, Table):
    pass


@dataclass(repr=False, eq=False)
class McpTable(Table):
    command: str | None = None
    args: list[str] = field(default_factory=list)
    env: dict[str, str] = field(default_factory=dict)
    url: str | None = None
    headers: dict[str, str] = field(default_factory=dict)


def _mcp_servers(tables: Any) -> dict[str, McpServer]:
    return {name: _mcp_server(name, each) for name, each in exactly(dict[str, Any])(tables).items()}


def _mcp_server(name: str, table: Any) -> McpServer:
    if not (isinstance(table, dict) and re.fullmatch(NAME_PATTERN, name)):
        raise ConfigError(
            f"`server.mcp.{name}` must be a table [server.mcp.NAME], "
            "with a NAME of up to 32 letters, digits, - and _."
        )
    server = read_table(McpTable, table, "server", "mcp", name)
    if server.command and not table.keys() & {"url", "headers"}:
        return StdioServer(server.command, tuple(server.args), server.env)
    if server.url is None or table.keys() - {"url", "headers"}:
        raise ConfigError(
            f"[server.mcp.{name}] needs either `command` (with `args` and `env`) "
            "or `url` (with `headers`)."
        )
    if not is_http_url(url := server.url.strip()):
        raise ConfigError(f"`server.mcp.{name}.url` must start with https:// or http://.")
    return HttpServer(url, server.headers)


def _function(key: str, file_example: str) -> dict[str, Any]:
    """The metadata of a setting that names a file, and a function in it."""

    def read(setting: Any) -> tuple[str, str]:
        file, _, name = exactly(str)(setting).rpartition(":")
        if not (file and name.isidentifier()):
            example = f'"{file_example}:{key}"'
            raise ConfigError(f"`server.{key}` must name a file and a function, like {example}.")
        return file, name

    return {"deserialize": read}


def _file_or_false(setting: Any) -> str | bool:
    if not (isinstance(setting, str) or setting is False):
        raise WrongTypeError("a file name or false")
    return setting


@dataclass(frozen=True)
class Server(Table):
    """What runs on CPython only. None of it is published."""

    tools: list[str] = field(default_factory=list)
    mcp: dict[str, McpServer] = field(default_factory=dict, metadata={"deserialize": _mcp_servers})
    user: tuple[str, str] | None = field(default=None, metadata=_function("user", "login.py"))
    """The file and the name of the function that says which user sent a request."""
    public: bool = False
    origins: list[str] = field(default_factory=list)
    models: list[str] = field(default_factory=list)
    on_feedback: tuple[str, str] | None = field(
        default=None, metadata=_function("on_feedback", "hooks.py")
    )
    on_usage: tuple[str, str] | None = field(
        default=None, metadata=_function("on_usage", "hooks.py")
    )

    @property
    def functions(self) -> dict[str, tuple[str, str]]:
        """The file and the name of each function that is set, by its setting."""
        named = {"user": self.user, "on_feedback": self.on_feedback, "on_usage": self.on_usage}
        return {key: place for key, place in named.items() if place}

    def __post_init__(self) -> None:
        if self.public and self.user:
            raise ConfigError("[server] takes `user` or `public = true`, not both.")


@dataclass(frozen=True)
class Settings(Table):
    agent: str | None = None
    instructions: str = ""
    tools: list[str] = field(default_factory=list)
    include: list[str] = field(default_factory=list)
    requirements: list[str] = field(default_factory=list)
    pyodide_packages: str | None = None
    script: str | None = None
    page: str | bool = field(default=True, metadata={"deserialize": _file_or_false})
    model: ModelTable = field(default_factory=ModelTable)
    memory: MemoryTable = field(default_factory=MemoryTable)
    limits: LimitsTable = field(default_factory=LimitsTable)
    files: FilesTable | None = None
    sandbox: SandboxTable | None = None
    search: SearchTable | None = None
    server: Server = field(default_factory=Server)
    openapi: OpenApiTable | None = None


def read_settings(toml: dict[str, Any]) -> Settings:
    try:
        return read_table(Settings, toml)
    except UnknownKeyError as error:
        table, key = error.table, error.key
        if table and key in (each.name for each in fields(Settings)):
            raise ConfigError(f"`{key}` belongs above the line [{table}].") from error
        if key.lower().endswith(("key", "token", "secret")) and table in ("", "model"):
            raise ConfigError(f"remove `{f'{table}.{key}'.lstrip('.')}`: {NO_KEYS}") from error
        raise

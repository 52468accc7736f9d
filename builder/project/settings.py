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
    """The program to start, for a server that speaks over stdio."""
    args: list[str] = field(default_factory=list)
    """That program's arguments."""
    env: dict[str, str] = field(default_factory=dict)
    """That program's variables. `${NAME}` in a value comes from the shell or `.env`."""
    url: str | None = None
    """The address of a server that speaks streamable HTTP."""
    headers: dict[str, str] = field(default_factory=dict)
    """Headers for that address. `${NAME}` works here too."""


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
    """Python files whose `@tool` functions run on the server, or in the terminal."""
    mcp: dict[str, McpServer] = field(default_factory=dict, metadata={"deserialize": _mcp_servers})
    """An MCP server, whose tools are named `mcp.NAME.TOOL`. It needs `command` or `url`."""
    user: tuple[str, str] | None = field(default=None, metadata=_function("user", "login.py"))
    """The function that says which user sent a request, as in `"login.py:current_user"`."""
    public: bool = False
    """Serve the model, and nothing else, to visitors with no login. It excludes `user`."""
    origins: list[str] = field(default_factory=list)
    """Other origins whose pages may call the gateway."""
    models: list[str] = field(default_factory=list)
    """Other names of models that a request may ask for."""
    on_feedback: tuple[str, str] | None = field(
        default=None, metadata=_function("on_feedback", "hooks.py")
    )
    """The function that gets each rating, as in `"hooks.py:on_feedback"`."""
    on_usage: tuple[str, str] | None = field(
        default=None, metadata=_function("on_usage", "hooks.py")
    )
    """The function that gets what each model call used, as in `"hooks.py:on_usage"`."""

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
    """A Python file that sets `agent = Agent(...)`. The next two keys add to that agent."""
    instructions: str = ""
    """The system prompt."""
    tools: list[str] = field(default_factory=list)
    """Python files whose `@tool` functions run in the browser."""
    include: list[str] = field(default_factory=list)
    """Other files, or glob patterns, that the tools import or read, or that the page includes."""
    requirements: list[str] = field(default_factory=list)
    """Packages for the tools, by name or as the path of a wheel in the project."""
    pyodide_packages: str | None = None
    """The URL or folder of a copy of Pyodide's own distribution of packages."""
    script: str | None = None
    """A Python file that sets `model = ScriptedModel(...)`, which plays while no model is set."""
    page: str | bool = field(default=True, metadata={"deserialize": _file_or_false})
    """A Jinja2 template for `index.html`, in which `{{ assets }}` is the bundles' folder. By
    default the build has a preview page. `false` gives no page."""
    model: ModelTable = field(default_factory=ModelTable)
    """Which model answers. Without `url` and `name`, the other keys apply to whichever model the
    element or the variables name."""
    memory: MemoryTable = field(default_factory=MemoryTable)
    """When a long conversation is summarised for the model."""
    limits: LimitsTable = field(default_factory=LimitsTable)
    """What one turn may use. These defaults are the browser's; the terminal's are higher."""
    files: FilesTable | None = None
    """With this table, even an empty one, visitors can attach files."""
    sandbox: SandboxTable | None = None
    """With this table, visitors can attach files and the model can run Python on them."""
    search: SearchTable | None = None
    """With this table, the model can search and read a static site."""
    server: Server = field(default_factory=Server)
    """For `pywidget serve` and `pywidget chat`. None of it is published."""
    openapi: OpenApiTable | None = None
    """Makes a tool of each operation in an OpenAPI file."""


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

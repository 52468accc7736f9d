"""Reads and checks pywidget.toml."""

import os
import re
import tomllib
from dataclasses import dataclass, field, fields
from difflib import get_close_matches
from itertools import pairwise
from pathlib import Path
from typing import Any
from urllib.parse import parse_qs, urlsplit

from pywidget.errors import ConfigError
from pywidget.host.environment import as_text
from pywidget.host.provider import is_http_url
from pywidget.host.servers import NAME_PATTERN, HttpServer, McpServer, StdioServer
from pywidget.memory import MemorySettings

from .archives import Files
from .errors import BuildError
from .imports import module_files
from .published import PublicFiles, existing_file

CONFIG_FILE = "pywidget.toml"

_TEXT, _LIST, _TABLE, _NUMBER = "a string", "a list of strings", "a table", "an integer"
_TEXTS, _FLAG = "a table of strings", "true or false"
_KEYS = {
    "instructions": _TEXT,
    "tools": _LIST,
    "include": _LIST,
    "requirements": _LIST,
    "pyodide_packages": _TEXT,
    "script": _TEXT,
    "page": "a file name or false",
    "model": _TABLE,
    "memory": _TABLE,
    "server": _TABLE,
}
_MEMORY_KEYS = {
    each.name: _NUMBER if each.type is int else _TEXT for each in fields(MemorySettings)
}
_MODEL_KEYS = {"url": _TEXT, "name": _TEXT, "api": _TEXT}
_SERVER_KEYS = {
    "tools": _LIST,
    "mcp": _TABLE,
    "user": _TEXT,
    "public": _FLAG,
    "origins": _LIST,
    "models": _LIST,
}
_STDIO_KEYS = {"command": _TEXT, "args": _LIST, "env": _TEXTS}
_HTTP_KEYS = {"url": _TEXT, "headers": _TEXTS}
_APIS = ("openai", "anthropic")
_NO_KEYS = (
    "everything built is public, so no key is accepted. "
    "The widget asks each visitor for their own when the model wants one."
)


@dataclass(frozen=True)
class Server:
    """What runs on CPython only. None of it is published."""

    tools: list[str] = field(default_factory=list)
    mcp: dict[str, McpServer] = field(default_factory=dict)
    user: tuple[str, str] | None = None
    """The file and the name of the function from a request to its user."""
    public: bool = False
    origins: list[str] = field(default_factory=list)
    models: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class Project:
    folder: Path
    instructions: str | None = None
    tools: list[str] = field(default_factory=list)
    script: str | None = None
    requirements: list[str] = field(default_factory=list)
    wheels: Files = field(default_factory=dict)
    """The requirements that are files of the project."""
    pyodide_packages: str | None = None
    model: dict[str, str] | None = None
    memory: MemorySettings = field(default_factory=MemorySettings)
    page: str | bool = True
    """A template's name, True for the preview page, or False for none."""
    files: Files = field(default_factory=dict)
    """The project's files that may be published, apart from the page."""
    server: Server = field(default_factory=Server)

    @property
    def has_python(self) -> bool:
        return bool(self.tools or self.script)


def load_project(folder: Path, out: Path) -> Project:
    folder = folder.resolve()
    if not (folder / CONFIG_FILE).is_file():
        return Project(folder)
    try:
        text = as_text((folder / CONFIG_FILE).read_bytes(), "it")
        return _project(folder, _parse(text), out.resolve())
    except (BuildError, ConfigError) as error:
        raise BuildError(f"{CONFIG_FILE}: {error}") from error


def _parse(text: str) -> dict[str, Any]:
    try:
        return tomllib.loads(text)
    except (ValueError, RecursionError) as error:
        # Text that is pasted from a page or a word processor looks right, and is not.
        place = re.search(r"line (\d+), column (\d+)", str(error))
        found = text.split("\n")[int(place[1]) - 1][int(place[2]) - 1 :][:1] if place else ""
        odd = "" if found.isascii() else f"; the {found!r} there is not plain ASCII, so retype it"
        raise BuildError(f"{error}{odd}") from error


def _project(folder: Path, settings: dict[str, Any], out: Path) -> Project:
    _check_keys(settings, _KEYS, "")
    _check_keys(memory := settings.get("memory", {}), _MEMORY_KEYS, "memory.")
    server = _server(folder, settings.get("server", {}))
    public = PublicFiles(folder, _server_files(folder, server))
    tools = [_module(public.named(name)) for name in settings.get("tools", [])]
    script = _module(public.named(settings["script"])) if "script" in settings else None
    page = settings.get("page", True)
    named = [*tools, *([script] if script else [])]
    requirements = [_requirement(each) for each in settings.get("requirements", [])]
    wheels = [public.named(each) for each in requirements if each.endswith(".whl")]
    return Project(
        folder,
        instructions=settings.get("instructions", "").strip() or None,
        tools=list(dict.fromkeys(tools)),
        script=script,
        requirements=[each for each in requirements if not each.endswith(".whl")],
        wheels={name: (folder / name).read_bytes() for name in wheels},
        pyodide_packages=settings.get("pyodide_packages"),
        model=_model(settings["model"]) if "model" in settings else None,
        memory=MemorySettings(**memory),
        page=public.named(page) if isinstance(page, str) else page,
        files=public.collect(named, settings.get("include", []), out),
        server=server,
    )


def _check_keys(table: dict[str, Any], known: dict[str, str], prefix: str) -> None:
    for key, value in table.items():
        if key not in known:
            if prefix and key in _KEYS:
                raise BuildError(f"`{key}` belongs above the line [{prefix.rstrip('.')}].")
            if key.lower().endswith(("key", "token", "secret")) and prefix in ("", "model."):
                raise BuildError(f"remove `{prefix}{key}`: {_NO_KEYS}")
            close = get_close_matches(key, known, n=1)
            advice = f"did you mean `{close[0]}`?" if close else f"use {', '.join(known)}."
            raise BuildError(f"`{prefix}{key}` is not a setting; {advice}")
        if not _is(known[key], value):
            raise BuildError(f"`{prefix}{key}` must be {known[key]}.")


def _is(kind: str, value: Any) -> bool:
    if kind == _LIST:
        return isinstance(value, list) and all(isinstance(item, str) for item in value)
    if kind == _TEXTS:
        return isinstance(value, dict) and _is(_LIST, list(value.values()))
    if exact := {_TABLE: dict, _NUMBER: int, _FLAG: bool}.get(kind):
        return type(value) is exact
    return isinstance(value, str) or (kind == _KEYS["page"] and value is False)


def _module(path: str) -> str:
    if not path.endswith(".py") or "." in path.removesuffix(".py"):
        raise BuildError(f"{path} must be a Python module: its only dot must be that of .py.")
    return path


def _requirement(text: str) -> str:
    if "://" in text or ("@" in text and not text.endswith(".whl")):
        raise BuildError(
            "`requirements` has a URL, which a lock file would disclose; "
            "put the wheel in the project, and list its path."
        )
    return text.strip()


def _model(table: dict[str, Any]) -> dict[str, str]:
    _check_keys(table, _MODEL_KEYS, "model.")
    model = {"api": _APIS[0]} | {key: value.strip() for key, value in table.items()}
    if missing := [key for key in _MODEL_KEYS if not model.get(key)]:
        raise BuildError(f"[model] needs `{missing[0]}`.")
    if model["api"] not in _APIS:
        raise BuildError(f"`model.api` is {model['api']!r}; use {' or '.join(map(repr, _APIS))}.")
    if not (is_http_url(model["url"]) or re.match("/(?!/)", model["url"])):
        raise BuildError("`model.url` must start with https://, http:// or /, and be a valid URL.")
    url = urlsplit(model["url"])
    if "@" in url.netloc or any("key" in k.lower() or "token" in k for k in parse_qs(url.query)):
        raise BuildError(f"`model.url` has a credential in it: {_NO_KEYS}")
    return model


def _server(folder: Path, table: dict[str, Any]) -> Server:
    _check_keys(table, _SERVER_KEYS, "server.")
    tools = [_server_module(folder, name) for name in table.get("tools", [])]
    mcp = {name: _mcp_server(folder, name, each) for name, each in table.get("mcp", {}).items()}
    if table.get("public") and "user" in table:
        raise BuildError("[server] takes `user` or `public = true`, not both.")
    return Server(
        tools=list(dict.fromkeys(tools)),
        mcp=mcp,
        user=_user_function(folder, table["user"]) if "user" in table else None,
        public=table.get("public", False),
        origins=table.get("origins", []),
        models=table.get("models", []),
    )


def _server_module(folder: Path, name: str) -> str:
    if not (path := existing_file(folder, name)).is_relative_to(folder):
        raise BuildError(f"{name} is outside the project's folder.")
    return _module(path.relative_to(folder).as_posix())


def _user_function(folder: Path, setting: str) -> tuple[str, str]:
    file, _, name = setting.rpartition(":")
    if not (file and name.isidentifier()):
        raise BuildError('`server.user` must name a file and a function, like "login.py:user".')
    return _server_module(folder, file), name


def _mcp_server(folder: Path, name: str, table: Any) -> McpServer:
    if not (isinstance(table, dict) and re.fullmatch(NAME_PATTERN, name)):
        raise BuildError(
            f"`server.mcp.{name}` must be a table [server.mcp.NAME], "
            "with a NAME of up to 32 letters, digits, - and _."
        )
    prefix = f"server.mcp.{name}."
    _check_keys(table, _STDIO_KEYS | _HTTP_KEYS, prefix)
    if table.get("command") and table.keys() <= _STDIO_KEYS.keys():
        args = tuple(table.get("args", ()))
        return StdioServer(table["command"], args, table.get("env", {}), folder)
    if "url" not in table or table.keys() - _HTTP_KEYS.keys():
        raise BuildError(
            f"[server.mcp.{name}] needs either `command` (with `args` and `env`) "
            "or `url` (with `headers`)."
        )
    if not is_http_url(url := table["url"].strip()):
        raise BuildError(f"`{prefix}url` must start with https:// or http://.")
    return HttpServer(url, table.get("headers", {}))


def _server_files(folder: Path, server: Server) -> list[Path]:
    names = [*server.tools, *(server.user[:1] if server.user else ())]
    for each in server.mcp.values():
        if isinstance(each, StdioServer):
            names += [each.command, *each.args]
            for option, module in pairwise(each.args):
                if option == "-m":
                    names += map(str, module_files(folder, f"{module}.__main__"))
    # Path.is_file raises on an argument that is too long to be a name.
    return [folder / name for name in names if os.path.isfile(folder / name)]  # noqa: PTH113

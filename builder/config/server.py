"""Reads the [server] table."""

import os
import re
from itertools import pairwise
from pathlib import Path
from typing import Any

from pywidget.hosts.cpython.provider import is_http_url
from pywidget.hosts.cpython.servers import NAME_PATTERN, HttpServer, McpServer, StdioServer

from ..errors import BuildError
from ..imports import module_files
from ..published import existing_file
from .keys import HTTP_KEYS, SERVER_KEYS, STDIO_KEYS, check_keys, module_path
from .project import Server


def read_server(folder: Path, table: dict[str, Any]) -> Server:
    check_keys(table, SERVER_KEYS, "server.")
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
    return module_path(path.relative_to(folder).as_posix())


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
    check_keys(table, STDIO_KEYS | HTTP_KEYS, prefix)
    if table.get("command") and table.keys() <= STDIO_KEYS.keys():
        args = tuple(table.get("args", ()))
        return StdioServer(table["command"], args, table.get("env", {}), folder)
    if "url" not in table or table.keys() - HTTP_KEYS.keys():
        raise BuildError(
            f"[server.mcp.{name}] needs either `command` (with `args` and `env`) "
            "or `url` (with `headers`)."
        )
    if not is_http_url(url := table["url"].strip()):
        raise BuildError(f"`{prefix}url` must start with https:// or http://.")
    return HttpServer(url, table.get("headers", {}))


def server_files(folder: Path, server: Server) -> list[Path]:
    names = server.modules
    for each in server.mcp.values():
        if isinstance(each, StdioServer):
            # The second is for --config=FILE.
            names += [*each.args, *(argument.partition("=")[2] for argument in each.args)]
            names += [each.command, *each.env.values()]
            for option, module in pairwise(each.args):
                if option == "-m":
                    names += map(str, module_files(folder, f"{module}.__main__"))
    # Path.is_file raises on an argument that is too long to be a name.
    return [folder / name for name in names if os.path.isfile(folder / name)]  # noqa: PTH113

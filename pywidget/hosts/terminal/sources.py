"""Gathers the tools of each turn. A source that fails is left out, and the turn goes on."""

import asyncio
from collections.abc import Awaitable
from typing import TYPE_CHECKING

from ...controller import Preparation
from ...ports import Model, Tools
from ..cpython.catalogue import Catalogue, join_sources
from ..cpython.environment import Environment
from ..cpython.private_files import PrivateFiles
from ..cpython.threads import ThreadedToolbox
from .chrome import Chrome, ChromeSettings
from .files import file_tools
from .options import Options
from .screen import Screen

if TYPE_CHECKING:
    from ..cpython.mcp import McpClient


class Sources:
    def __init__(
        self, options: Options, environment: Environment, model: Model, screen: Screen
    ) -> None:
        self._clients = _mcp_clients(options, environment)
        has_secrets = any(server.secrets for server in options.mcp_servers.values())
        private = [options.folder / "pywidget.toml"] if has_secrets else []
        self._chrome = options.chrome_command and Chrome(
            options.chrome_command,
            ChromeSettings.read(environment),
            PrivateFiles(options.folder, private),
            model,
            screen,
        )
        self._local: list[Tools] = [options.site_tools] if options.site_tools else []
        if options.with_file_tools:
            self._local.append(ThreadedToolbox(file_tools(options.folder, private)))
        if api := options.open_api(environment):
            self._local.append(api)
        for file in options.tool_files:
            from ..project import load_tools  # noqa: PLC0415 (most folders have no tools)

            environment.export()
            try:
                self._local.append(ThreadedToolbox(load_tools(options.folder, [file])))
            except (Exception, SystemExit) as error:
                # A file that was written for the browser may import what only Pyodide has.
                screen.warn(
                    f"Going on without the tools of {file}. {type(error).__name__}: {error}"
                )

    async def prepare(self, question: str) -> Preparation:
        listings: list[Awaitable[Tools]] = [*map(_already_listed, self._local)]
        listings += [client.tools() for client in self._clients]
        listings += [self._chrome.tools(question)] if self._chrome else []
        tools, failures = await join_sources(listings, lambda source: source.definitions)
        return Preparation(Catalogue(tools), tuple(failures))

    async def aclose(self) -> None:
        await asyncio.gather(*(each.aclose() for each in (*self._clients, self._chrome) if each))


async def _already_listed(tools: Tools) -> Tools:
    return tools


def _mcp_clients(options: Options, environment: Environment) -> "list[McpClient]":
    if not options.mcp_servers:
        return []
    from ..cpython.mcp import McpClient  # noqa: PLC0415 (slow to import)

    servers = options.mcp_servers.items()
    return [McpClient(name, server.expanded(environment)) for name, server in servers]

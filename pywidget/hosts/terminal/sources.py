"""Gathers the tools of each turn. A source that fails is left out, and the turn goes on."""

import asyncio
from typing import TYPE_CHECKING

from ...controller import Preparation
from ...errors import ConfigError
from ...ports import Model, Tools
from ..cpython.catalogue import Catalogue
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
        self._local: list[Tools] = []
        if options.with_file_tools:
            self._local.append(ThreadedToolbox(file_tools(options.folder, private)))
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
        listings = [client.tools() for client in self._clients]
        chrome = [self._chrome.tools(question)] if self._chrome else []
        listed = await asyncio.gather(*listings, *chrome, return_exceptions=True)
        remote = [each for each in listed if not isinstance(each, BaseException)]
        catalogue = Catalogue([*self._local, *remote])
        failures = [each for each in listed if isinstance(each, Exception)]
        failures += [
            ConfigError(f"Two tools are named {name}, so the second is left out; rename yours.")
            for name in catalogue.shadowed
        ]
        return Preparation(catalogue, tuple(failures))

    async def aclose(self) -> None:
        await asyncio.gather(*(each.aclose() for each in (*self._clients, self._chrome) if each))


def _mcp_clients(options: Options, environment: Environment) -> "list[McpClient]":
    if not options.mcp_servers:
        return []
    from ..cpython.mcp import McpClient  # noqa: PLC0415 (slow)

    servers = options.mcp_servers.items()
    return [McpClient(name, server.expanded(environment)) for name, server in servers]

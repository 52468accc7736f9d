"""Gathers the tools of each turn. A source that fails is left out, and the turn goes on."""

import asyncio
from collections.abc import Awaitable, Callable
from typing import TYPE_CHECKING, Any

from ...controller import Preparation
from ...ports import Model, Tools
from ...rules import Rules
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
        self, options: Options, environment: Environment, model: Model, screen: Screen, *more: Tools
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
        self._local += more
        if options.with_file_tools:
            self._local.append(ThreadedToolbox(file_tools(options.folder, private)))
        if api := options.open_api(environment):
            self._local.append(api)
        self.left_out: list[str] = []
        """Files of tools that could not be loaded, each with the reason."""
        self.rules: Rules | None = None
        self.instructions = options.instructions
        own = self._add_agent(options, environment)
        for file in options.tool_files:
            from ..project import load_tools  # noqa: PLC0415 (most folders have no tools)

            environment.export()
            try:
                found = load_tools(options.folder, [file])
                self._local.append(ThreadedToolbox(each for each in found if each not in own))
            except (Exception, SystemExit) as error:
                # A file that was written for the browser may import what only Pyodide has.
                self.left_out.append(f"{file}. {type(error).__name__}: {error}")

    async def prepare(self, question: str) -> Preparation:
        listings: list[Awaitable[Tools]] = [*map(_already_listed, self._local)]
        listings += [client.tools() for client in self._clients]
        # The model would read it to choose a browser, before the hook could refuse it.
        is_screened = self.rules and "before_question" in self.rules.kinds
        listings += [self._chrome.tools("" if is_screened else question)] if self._chrome else []
        tools, failures = await join_sources(listings, lambda source: source.definitions)
        return Preparation(Catalogue(tools), tuple(failures))

    async def aclose(self) -> None:
        await asyncio.gather(*(each.aclose() for each in (*self._clients, self._chrome) if each))

    def _add_agent(self, options: Options, environment: Environment) -> list[Callable[..., Any]]:
        """Gives its tools. Going on without the agent would be going on without its guards."""
        if not (file := options.agent_file):
            return []
        from ...agent.hooks import Hooks  # noqa: PLC0415 (most folders have no agent)
        from ..project import load_agent, naming_the_line  # noqa: PLC0415

        environment.export()
        with naming_the_line(options.folder):
            agent = load_agent(options.folder, file)
        self._local.insert(0, toolbox := ThreadedToolbox(agent.tools))
        self.rules = Hooks(agent.hooks, toolbox)
        self.instructions = agent.instructions_with(options.instructions)
        return agent.tools


async def _already_listed(tools: Tools) -> Tools:
    return tools


def _mcp_clients(options: Options, environment: Environment) -> "list[McpClient]":
    if not options.mcp_servers:
        return []
    from ..cpython.mcp import McpClient  # noqa: PLC0415 (slow to import)

    servers = options.mcp_servers.items()
    return [McpClient(name, server.expanded(environment)) for name, server in servers]

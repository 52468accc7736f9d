"""Tools that a table of pywidget.toml turns on. They run in the agent's worker.

Each kind is a module here, which arrives in the pack of the same name and has
`async def open_tools(settings, shared) -> Tools`. The build makes its settings.
"""

import importlib
from collections.abc import Callable
from typing import Any

from ....ports import Tools, words_for
from ....protocol.json_codec import JsonObject, loads, read
from ....tools import ToolCallContext, ToolDefinition, ToolResult, Verdict
from ..bridge import Bridge, Remote
from ..shared import Shared


async def open_view(kind: str, settings: Any, shared: Shared, redraw: Callable[[], None]) -> Any:
    """For a kind whose module also has an `open_view`: see `publisher.OpenAdditions`."""
    await shared.packs.require(kind)
    return await importlib.import_module(f".{kind}", __name__).open_view(settings, shared, redraw)


class BuiltInTools:
    def __init__(self, bridge: Bridge, shared: Shared) -> None:
        self._bridge = bridge
        self._shared = shared
        self._opened: dict[str, Tools] = {}

    async def list(self, kind: str, settings: Any) -> tuple[ToolDefinition, ...]:
        return (await self._open(kind, settings)).definitions

    async def use(
        self,
        kind: str,
        settings: Any,
        name: str,
        arguments: str,
        context: JsonObject,
        page: int,
        has_card: bool,
        only_words: bool,
    ) -> ToolResult | Verdict:
        """With `only_words`, the tool does not run, and gives the words for its approval."""
        tools = await self._open(kind, settings)
        from ....tools.functions.calling_page import called_by  # noqa: PLC0415 (in that pack)
        from ..calling_page import CallingPage  # noqa: PLC0415

        with called_by(CallingPage(Remote(self._bridge, page), has_card=has_card)):
            call = name, loads(arguments), read(ToolCallContext, context)
            return await (words_for(tools, *call) if only_words else tools.invoke(*call))

    async def _open(self, kind: str, settings: Any) -> Tools:
        if kind not in self._opened:
            await self._shared.packs.require(kind)
            module = importlib.import_module(f".{kind}", __name__)
            self._opened.setdefault(kind, await module.open_tools(settings, self._shared))
        return self._opened[kind]

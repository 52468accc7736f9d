"""The page tools, which a worker loads only if its page asks for them."""

from typing import TYPE_CHECKING

from ..controller import Handover
from ..controller.parts import ReadPage
from ..ports import Tools
from ..runtime import Invocation, RuntimeOptions
from ..runtime.interceptors import intercepted
from ..runtime.options import Ask
from ..shapes import JsonObject, read
from ..tools import ToolCallContext, ToolDefinition, ToolResult
from ..tools.definition import PAGE_SOURCE, READ_PAGE
from .bridge import Bridge, Remote
from .packs import Packs

if TYPE_CHECKING:
    from ..page_tools import PageTools


class PageLink:
    _tools: "PageTools"

    def __init__(self, bridge: Bridge, packs: Packs) -> None:
        self._bridge = bridge
        self._packs = packs
        self._page: Remote | None = None

    async def open(self, ref: int) -> tuple[ToolDefinition, ...]:
        await self._packs.require("pagetools")
        from ..page_tools import DEFINITIONS, PageTools  # noqa: PLC0415 (it has only now arrived)

        self._page, self._tools = Remote(self._bridge, ref), PageTools()
        return DEFINITIONS

    async def use(self, ref: int, name: str, given: JsonObject, context: JsonObject) -> ToolResult:
        """`ref` is the page for this call alone, which refuses to act once the call is stopped."""
        page = Remote(self._bridge, ref)
        return await self._tools.invoke(page, name, given, read(ToolCallContext, context))

    async def review(
        self, tool: ToolDefinition, arguments: JsonObject, context: ToolCallContext, ask: Ask
    ) -> bool:
        if self._page and tool.source == PAGE_SOURCE:
            return await self._tools.review(self._page, tool.name, arguments, context, ask)
        return await ask(())

    def reader(self, tools: Tools, options: RuntimeOptions) -> ReadPage | None:
        """Reads a page that has just loaded, as a call by the model would."""
        found = (t for t in tools.definitions if (t.name, t.source) == (READ_PAGE, PAGE_SOURCE))
        if not (page := self._page) or not (tool := next(found, None)):
            return None

        async def read_page(context: ToolCallContext) -> str:
            await page.call("settled")
            chain = intercepted(
                options.tool_interceptors,
                lambda call: tools.invoke(call.tool.name, call.arguments, call.context),
            )
            return (await chain(Invocation(tool, {}, context))).content

        return read_page

    def keep_note(self, key: str, handover: Handover | None) -> None:
        if self._page:
            self._page.notify("keepNote", key, handover)

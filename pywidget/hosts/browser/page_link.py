"""The page tools, which a worker loads only if its page asks for them."""

from collections.abc import Awaitable
from dataclasses import replace
from typing import TYPE_CHECKING
from weakref import WeakSet

from ...controller import RUNNING, AgentState, Controller, Handover
from ...controller.turn_dependencies import ReadPage
from ...errors import ToolError
from ...ports import Tools
from ...protocol.json_codec import JsonObject, read
from ...protocol.messages import results_in
from ...runtime import Invocation, RuntimeOptions
from ...runtime.interceptors import intercepted
from ...runtime.options import Ask
from ...tasks import ended
from ...tools import PageStep, ToolCallContext, ToolDefinition, ToolResult
from ...tools.definition import PAGE_SOURCE, READ_PAGE, SourceSection
from .bridge import Bridge, Remote
from .packs import Packs

if TYPE_CHECKING:
    from ...tools.page import PageTools


class PageLink:
    _tools: "PageTools"

    def __init__(self, bridge: Bridge, packs: Packs) -> None:
        self._bridge = bridge
        self._packs = packs
        self._page: Remote | None = None
        self._controllers: WeakSet[Controller] = WeakSet()

    def add(self, controller: Controller) -> None:
        """It is told of page actions. One whose call it is not ignores them."""
        self._controllers.add(controller)

    def _show(self, call_id: str, steps: tuple[PageStep, ...]) -> Awaitable[None]:
        return ended(*(controller.set_steps(call_id, steps) for controller in self._controllers))

    def keep_sources(self, call_id: str, sources: tuple[SourceSection, ...]) -> None:
        for controller in self._controllers:
            controller.keep_sources(call_id, sources)

    async def open(self, ref: int) -> tuple[ToolDefinition, ...]:
        await self._packs.require("pagetools")
        from ...tools.page import DEFINITIONS, PageTools  # noqa: PLC0415 (it has only now arrived)

        self._page, self._tools = Remote(self._bridge, ref), PageTools(self._show)
        return DEFINITIONS

    async def use(self, ref: int, name: str, given: JsonObject, context: JsonObject) -> ToolResult:
        """`ref` is the page for this call alone, which refuses to act once the call is stopped."""
        page = Remote(self._bridge, ref)
        return await self._tools.invoke(page, name, given, read(ToolCallContext, context))

    async def review(
        self, tool: ToolDefinition, arguments: JsonObject, context: ToolCallContext, ask: Ask
    ) -> bool:
        async def ask_if_sound(steps: tuple[PageStep, ...]) -> bool:
            if any(_follows_failed_fill(c.state, context.tool_call_id) for c in self._controllers):
                raise ToolError("Not run, because a field before it was not set as asked.")
            return await ask(steps)

        if self._page and tool.source == PAGE_SOURCE:
            return await self._tools.review(self._page, tool.name, arguments, context, ask_if_sound)
        return await ask(())

    def reader(self, tools: Tools, options: RuntimeOptions) -> ReadPage | None:
        """Reads a page that has just loaded, as a call by the model would."""
        found = (t for t in tools.definitions if (t.name, t.source) == (READ_PAGE, PAGE_SOURCE))
        if not (page := self._page) or not (tool := next(found, None)):
            return None

        async def read_page(context: ToolCallContext) -> str:
            from ...tools.page import on_arrival  # noqa: PLC0415 (it comes in a later pack)

            call_id, dialogs = context.tool_call_id, await page.call("arrive")

            async def invoke(call: Invocation) -> ToolResult:
                result = await tools.invoke(call.tool.name, call.arguments, call.context)
                calls = (each for c in self._controllers for each in c.state.calls)
                steps = next((each.steps for each in calls if each.call_id == call_id), None) or ()
                steps, text = on_arrival(steps, dialogs, result.content)
                self._show(call_id, steps)
                return replace(result, content=text)

            chain = intercepted(options.tool_interceptors, invoke)
            return (await chain(Invocation(tool, {}, context))).content

        return read_page

    def keep_note(self, key: str, handover: Handover | None) -> None:
        if self._page:
            self._page.notify("keepNote", key, handover)


def _follows_failed_fill(state: AgentState, call_id: str) -> bool:
    """Whether the model asked for this call before it could know of that failure."""
    messages = state.messages if state.status in RUNNING else ()
    reply = next((n for n in reversed(range(len(messages))) if messages[n].calls), None)
    if reply is None or all(call.call_id != call_id for call in messages[reply].calls):
        return False
    return any(
        result.status == "error" and result.name in ("page.fill", "page.select")
        for result in results_in(messages[reply:])
    )

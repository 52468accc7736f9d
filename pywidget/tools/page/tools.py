"""The page tools of one page: what is asked before an action, and what a call returns."""

from collections.abc import Awaitable, Callable
from functools import partial

from ...errors import ToolError
from ...protocol.json_codec import JsonObject
from ...runtime.options import Ask
from ...tasks import spawn
from .. import PageStep, ToolCallContext, ToolResult
from ..definition import READ_PAGE
from .findings import Differences
from .moves import Action
from .plans import Move, plan
from .reports import Report, read
from .survey import Page, Survey
from .targets import Targets

_CHANGED = "The page changed while the user was deciding, so nothing was done."


class PageTools:
    def __init__(self, show: Callable[[str, tuple[PageStep, ...]], Awaitable[None]]) -> None:
        """`show` puts a call's steps on its card, and is called again as they turn out. What it
        returns resolves once they are stored."""
        self._show = show
        self._differences = Differences()
        self._targets = Targets()
        self._approved: dict[ToolCallContext, tuple[JsonObject, list[Move]]] = {}

    async def review(
        self, page: Page, tool: str, arguments: JsonObject, context: ToolCallContext, ask: Ask
    ) -> bool:
        """Raises ToolError, and asks nobody, if the action could not be made anyway."""
        moves, before = await plan(page, self._targets, tool, arguments)
        self._show(context.tool_call_id, tuple(move.step for move in moves))
        steps = tuple(self._differences.warned(move, before) for move in moves)
        highlighting = spawn(page.call("highlight", [m.target.ref for m in moves if m.target]))
        try:
            approved = await ask(steps)
        finally:
            highlighting.cancel()
        if approved:
            self._approved[context] = arguments, moves
        return approved

    async def invoke(
        self, page: Page, tool: str, arguments: JsonObject, context: ToolCallContext
    ) -> ToolResult:
        try:
            if tool == READ_PAGE:
                survey = Survey(page, arguments.get("ref"))
                report = await read(survey, arguments.get("find", ""), arguments.get("start"))
            else:
                report = await self._act(page, tool, arguments, context)
        except ToolError as error:
            return ToolResult(context.tool_call_id, str(error), is_error=True)
        self._targets.note(report.shown)
        return ToolResult(context.tool_call_id, str(report), is_error=report.failed)

    async def _act(
        self, page: Page, tool: str, arguments: JsonObject, context: ToolCallContext
    ) -> Report:
        # A host can invoke a tool by itself, and its interceptor can change a call.
        asked, approved = self._approved.pop(context, (None, None))
        try:
            moves, before = await plan(page, self._targets, tool, arguments)
        except ToolError as error:
            raise ToolError(f"{_CHANGED} {error}" if asked == arguments else error) from error
        if asked == arguments and moves != approved:
            raise ToolError(f"{_CHANGED} Read it again.")
        action = Action(page, moves, before, partial(self._show, context.tool_call_id))
        return await action.make(self._differences)

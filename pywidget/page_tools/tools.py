"""The page tools of one page: what is asked before an action, and what a call returns."""

from ..errors import ToolError
from ..runtime.options import Ask
from ..shapes import JsonObject
from ..tasks import spawn
from ..tools import ToolCallContext, ToolResult
from ..tools.definition import READ_PAGE
from .moves import make
from .plans import Move, plan
from .reports import Report, read
from .survey import Page, Survey
from .targets import Targets

_CHANGED = "The page changed while the user was deciding, so nothing was done."


class PageTools:
    def __init__(self) -> None:
        self._targets = Targets()
        self._approved: dict[ToolCallContext, tuple[JsonObject, list[Move]]] = {}

    async def review(
        self, page: Page, tool: str, arguments: JsonObject, context: ToolCallContext, ask: Ask
    ) -> bool:
        """Raises ToolError, and asks nobody, if the action could not be made anyway."""
        moves, _ = await plan(page, self._targets, tool, arguments)
        highlighting = spawn(page.call("highlight", [m.target.ref for m in moves if m.target]))
        try:
            approved = await ask(tuple(move.step for move in moves))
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
        return ToolResult(context.tool_call_id, str(report), is_error=False)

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
        return await make(page, moves, before)

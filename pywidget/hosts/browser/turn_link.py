"""The turn as the tools' worker sees it. `project_link.py` is the agent's worker's end."""

import asyncio
from collections.abc import Awaitable
from contextvars import copy_context
from dataclasses import dataclass, replace
from typing import Any

from ...events import Inquiry
from ...ports import Tools, words_for
from ...protocol.json_codec import JsonObject, dumps, loads, read, reader
from ...protocol.messages import classified
from ...rules import HookInput, Rules
from ...scope import Fault, Task, TaskResult, lend_here
from ...tools import ToolCallContext, ToolResult, Verdict
from .bridge import Remote


def code_of(tools: Tools, rules: Rules | None) -> JsonObject:
    """An `AgentCode`."""
    return {"hooks": rules.kinds if rules else [], "worded": getattr(tools, "worded", [])}


async def serve(
    page: Remote,
    tools: Tools,
    rules: Rules | None,
    method: str,
    name: str,
    text: str,
    call: JsonObject,
) -> ToolResult | Verdict:
    """Runs a tool, its `confirm=` or the hooks of one kind."""
    given, context = loads(text), read(ToolCallContext, call)
    if method == "words":
        return await words_for(tools, name, given, context)
    with lend_here(context, _RemoteScope(page, context)):
        if method == "hook" and rules:
            return await rules.apply(read(HookInput, given), context)
        return await tools.invoke(name, given, context)


@dataclass(frozen=True, slots=True)
class _RemoteScope:
    page: Remote
    context: ToolCallContext

    async def ask(self, inquiry: Inquiry) -> dict[str, str] | None:
        entered: dict[str, str] | None = await self._use("ask", [inquiry])
        return entered

    async def check(self, schema: JsonObject, values: JsonObject) -> Fault | None:
        fault: Fault | None = reader(Fault | None)(await self._use("check", [schema, values]))
        return fault

    async def delegate(self, task: Task, tools: Tools, rules: Rules | None) -> TaskResult:
        # The sub-agent's code runs with the calling tool's page, files and user.
        variables = copy_context()

        def call_back(*call: Any) -> Awaitable[ToolResult | Verdict]:
            work = serve(self.page, tools, rules, *call)
            return asyncio.get_running_loop().create_task(work, context=variables.copy())

        with self.page.bridge.lend({"callProject": call_back}) as ref:
            given = [task, code_of(tools, rules), tools.definitions]
            done = read(TaskResult, await self._use("delegate", given, ref))
        return replace(done, messages=tuple(map(classified, done.messages)))

    async def _use(self, method: str, given: list[Any], ref: int = 0) -> Any:
        return loads(await self.page.call("useScope", self.context, method, dumps(given), ref))

"""The owner's Python as the agent's worker sees it. `turn_link.py` is the tools' worker's end.

The page passes these calls on without reading them, as text, so it cannot round a long integer.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import Any

from ...errors import AgentError, Code
from ...events import Inquiry
from ...ports import Tools
from ...protocol.json_codec import JsonObject, dumps, loads, read, reader
from ...protocol.messages import classified
from ...protocol.wire import HttpTools
from ...rules import HookInput, HookKind
from ...scope import Scope, Task
from ...tools import ToolCallContext, ToolDefinition, ToolResult, Verdict
from ...tools.openapi.names import SOURCE as API_SOURCE
from .bridge import Bridge, Remote


@dataclass(frozen=True, slots=True)
class AgentCode:
    """Which of the owner's functions there are, apart from tools."""

    hooks: tuple[HookKind, ...] = ()
    worded: tuple[str, ...] = ()
    """The tools that have `confirm=`."""
    has_api: bool = False


@dataclass(frozen=True, slots=True)
class ProjectCode:
    """The hooks and the `confirm=` functions of the project's agent, or of a sub-agent."""

    remote: Remote
    code: AgentCode

    @property
    def kinds(self) -> tuple[HookKind, ...]:
        return self.code.hooks

    async def apply(self, given: HookInput, context: ToolCallContext) -> Verdict:
        return read(Verdict, await self.call("hook", given.kind, given, context))

    async def words_for(
        self, name: str, arguments: JsonObject, context: ToolCallContext
    ) -> Verdict:
        if name not in self.code.worded:
            return Verdict()
        return read(Verdict, await self.call("words", name, arguments, context))

    async def call(self, method: str, name: str, given: Any, context: ToolCallContext) -> Any:
        return await self.remote.call("callProject", method, name, dumps(given), context)


@dataclass(frozen=True, slots=True)
class WordedTools:
    """The page's tools, with the `confirm=` of the project's and of the server's."""

    tools: Tools
    project: ProjectCode
    server: HttpTools | None = None

    @property
    def revision(self) -> int:
        return self.tools.revision

    @property
    def definitions(self) -> tuple[ToolDefinition, ...]:
        return self.tools.definitions

    async def invoke(
        self, name: str, arguments: JsonObject, context: ToolCallContext
    ) -> ToolResult:
        return await self.tools.invoke(name, arguments, context)

    async def words_for(
        self, name: str, arguments: JsonObject, context: ToolCallContext
    ) -> Verdict:
        source = next((tool.source for tool in self.definitions if tool.name == name), None)
        # Another /ai server may give its own tools that source.
        if source == API_SOURCE and self.project.code.has_api:
            call = "openapi", name, dumps(arguments), context
            return read(Verdict, await self.project.remote.call("wordBuiltIn", *call))
        owner = self.project if source == "PYTHON" else self.server if source == "LOCAL" else None
        return await owner.words_for(name, arguments, context) if owner else Verdict()


@dataclass(frozen=True, slots=True)
class _SubAgent(ProjectCode):
    definitions: tuple[ToolDefinition, ...]
    revision: int = 0

    async def invoke(
        self, name: str, arguments: JsonObject, context: ToolCallContext
    ) -> ToolResult:
        return read(ToolResult, await self.call("invoke", name, arguments, context))


class Scopes:
    """Those of the calls that are under way, for the tools' worker to use."""

    def __init__(self, bridge: Bridge) -> None:
        self._bridge = bridge
        self._open: dict[ToolCallContext, Scope] = {}

    @contextmanager
    def lend(self, context: ToolCallContext, scope: Scope, /) -> Iterator[None]:
        self._open[context] = scope
        try:
            yield
        finally:
            del self._open[context]

    async def use(self, context: JsonObject, method: str, text: str, ref: int) -> str:
        """`ref` leads to the sub-agent, if there is one."""
        if not (scope := self._open.get(read(ToolCallContext, context))):
            problem = "ask, llm and sub-agents work only while the agent is calling the tool."
            raise AgentError(Code.INVALID_STATE, problem)
        given = loads(text)
        if method == "ask":
            return dumps(await scope.ask(read(Inquiry, *given)))
        if method == "check":
            return dumps(await scope.check(*given))
        task, code = read(Task, given[0]), read(AgentCode, given[1])
        task = replace(task, messages=tuple(map(classified, task.messages)))
        # As "PYTHON", each would wait for the tools' worker to finish the call that began it.
        tools = (replace(t, source="LOCAL") for t in reader(tuple[ToolDefinition, ...])(given[2]))
        agent = _SubAgent(Remote(self._bridge, ref), code, tuple(tools))
        return dumps(await scope.delegate(task, agent, agent))

"""Wraps model and tool calls in the host's interceptors. The first one is outermost."""

from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass
from typing import Any, Protocol, TypeVar

from ..ports import ModelStream
from ..protocol.json_codec import JsonObject
from ..protocol.stream import ModelRequest, RunContext
from ..tools import ToolCallContext, ToolDefinition, ToolResult

R = TypeVar("R")


@dataclass(frozen=True, slots=True)
class Invocation:
    tool: ToolDefinition
    arguments: JsonObject
    context: ToolCallContext


NextModel = Callable[[ModelRequest, RunContext], ModelStream]
NextTool = Callable[[Invocation], Awaitable[ToolResult]]


class ModelInterceptor(Protocol):
    def intercept(
        self, request: ModelRequest, context: RunContext, proceed: NextModel, /
    ) -> ModelStream: ...


class ToolInterceptor(Protocol):
    async def intercept(self, invocation: Invocation, proceed: NextTool, /) -> ToolResult: ...


def intercepted(interceptors: Sequence[Any], innermost: Callable[..., R]) -> Callable[..., R]:
    """The chain for one call. It is good for that call only."""
    if not interceptors:
        return innermost
    inner = intercepted(interceptors[1:], innermost)
    proceeded = False

    def proceed(*arguments: Any) -> R:
        nonlocal proceeded
        if proceeded:
            raise RuntimeError("An interceptor called next() twice; it may be called once.")
        proceeded = True
        return inner(*arguments)

    return lambda *arguments: interceptors[0].intercept(*arguments, proceed)

"""What a host can change about a run. Each is awaited, because the host may be the page."""

import time
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass, field

from ..limits import Limits
from ..ports import Hook
from ..protocol.json_codec import JsonObject
from ..protocol.messages import new_id
from ..rules import Rules
from ..scope import Lend, lend_here
from ..tools import PageStep, ToolCallContext, ToolDefinition
from .asides import Asides
from .hooks import HookFailure
from .interceptors import ModelInterceptor, ToolInterceptor

Ask = Callable[[tuple[PageStep, ...]], Awaitable[bool]]
Review = Callable[[ToolDefinition, JsonObject, ToolCallContext, Ask], Awaitable[bool]]


async def _now() -> float:
    return time.monotonic() * 1000


async def _create_id(kind: str) -> str:
    return new_id(kind)


async def check_arguments(tool: ToolDefinition, arguments: JsonObject) -> str | None:
    from ..tools.checking.validation import find_fault  # noqa: PLC0415 (slow, and many runs use no tool)

    return find_fault(tool.name, tool.input_schema, arguments)


@dataclass(frozen=True, slots=True, kw_only=True)
class RuntimeOptions:
    limits: Limits = field(default_factory=Limits)
    now: Callable[[], Awaitable[float]] = _now
    """A monotonic clock in milliseconds."""
    create_id: Callable[[str], Awaitable[str]] = _create_id
    check_arguments: Callable[[ToolDefinition, JsonObject], Awaitable[str | None]] = check_arguments
    review: Review = lambda _tool, _arguments, _context, ask: ask(())
    """Asks about a call, perhaps with what it will do. A ToolError refuses it unasked."""
    rules: Rules | None = None
    """The hooks of the owner's `Agent`."""
    lend: Lend = lend_here
    asides: Asides = field(default_factory=Asides)
    hooks: Sequence[Hook] = ()
    on_hook_error: Callable[[HookFailure], Awaitable[None]] | None = None
    model_interceptors: Sequence[ModelInterceptor] = ()
    tool_interceptors: Sequence[ToolInterceptor] = ()

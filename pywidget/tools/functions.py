"""`@tool`, and a set of such functions that a run can call."""

import inspect
import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from types import ModuleType
from typing import Any, TypeVar, overload

from ..errors import ConfigError, ToolError
from ..shapes import JsonObject
from ..tasks import logger
from .attachments import deliver
from .definition import (
    NAME_PATTERN,
    Annotations,
    ToolCallContext,
    ToolDefinition,
    ToolResult,
)
from .signature import Signature
from .user import User

Function = Callable[..., Any]
F = TypeVar("F", bound=Function)

_MARK = "__pywidget_tool__"


@dataclass(frozen=True, slots=True)
class _Description:
    definition: ToolDefinition
    signature: Signature


@overload
def tool(function: F, /) -> F: ...
@overload
def tool(
    *,
    read_only: bool = False,
    destructive: bool = False,
    title: str | None = None,
    permissions: Iterable[str] = (),
) -> Callable[[F], F]: ...
def tool(
    function: F | None = None,
    /,
    *,
    read_only: bool = False,
    destructive: bool = False,
    title: str | None = None,
    permissions: Iterable[str] = (),
) -> F | Callable[[F], F]:
    """Offer a function to the model. It stays an ordinary function for everyone else.

    The model sees the function's name, its docstring, and a schema made from its type hints.
    Unless the tool is `read_only`, the user is asked before each call. The gateway offers it only
    to a user who has all of its `permissions`.
    """
    needed = (permissions,) if isinstance(permissions, str) else tuple(permissions)
    annotations = Annotations(
        read_only_hint=read_only,
        destructive_hint=destructive,
        idempotent_hint=read_only,
        untrusted_content_hint=False,
        require_confirmation=not read_only,
    )

    def mark(function: F) -> F:
        setattr(function, _MARK, _describe(function, title, annotations, needed))
        return function

    return mark if function is None else mark(function)


def _describe(
    function: Function, title: str | None, annotations: Annotations, permissions: tuple[str, ...]
) -> _Description:
    name = function.__name__
    problems = []
    if not re.fullmatch(NAME_PATTERN, name):
        problems.append("its name may hold only ASCII letters, digits and underscores")
    if not (inspect.getdoc(function) or "").strip():
        problems.append("it needs a docstring, which tells the model when to use it")
    if annotations.read_only_hint and annotations.destructive_hint:
        problems.append("it cannot be both read_only and destructive")
    if inspect.isgeneratorfunction(function) or inspect.isasyncgenfunction(function):
        problems.append("it must return its result, not yield it")
    try:
        signature = Signature(function)
    except ConfigError as error:
        problems.append(str(error))
    if problems:
        raise ConfigError(f"{name} cannot be a tool: {'; '.join(problems)}.")
    definition = ToolDefinition(
        name, signature.description, signature.schema, title, annotations, "PYTHON", permissions
    )
    return _Description(definition, signature)


def out_of_memory(name: str) -> str:
    return f"{name} ran out of memory."


def tools_in(module: ModuleType) -> list[Function]:
    """The tools that a module defines or imports."""
    values = vars(module).values()
    return [value for value in values if isinstance(getattr(value, _MARK, None), _Description)]


class Toolbox:
    """`@tool` functions as the tools of a run."""

    revision = 0
    user: User | None = None
    """Whom `invoke` runs a tool for."""

    def __init__(self, functions: Iterable[Function]) -> None:
        self._tools: dict[str, tuple[Function, _Description]] = {}
        for function in dict.fromkeys(functions):
            if not (description := getattr(function, _MARK, None)):
                raise ConfigError(f"{function.__name__} is not a tool; decorate it with @tool.")
            if (name := description.definition.name) in self._tools:
                first = self._tools[name][0].__module__
                raise ConfigError(
                    f"Both {first} and {function.__module__} have a tool named {name}; rename one."
                )
            self._tools[name] = function, description
        self.definitions = tuple(self._tools[name][1].definition for name in sorted(self._tools))

    def __iter__(self) -> Iterator[Function]:
        return (function for function, _ in self._tools.values())

    async def call(self, name: str, arguments: JsonObject, user: User | None) -> str:
        """Raises whatever the tool does."""
        function, description = self._tools[name]
        trusted = dict.fromkeys(description.signature.user_parameters, user)
        if trusted and user is None:
            raise ConfigError("only a server knows the user; list its file under [server] tools.")
        value = function(**description.signature.convert(arguments) | trusted)
        return deliver(await value if inspect.isawaitable(value) else value)

    async def invoke(
        self, name: str, arguments: JsonObject, context: ToolCallContext
    ) -> ToolResult:
        try:
            content = await self.call(name, arguments, self.user)
        except ToolError as error:
            return ToolResult(context.tool_call_id, str(error), is_error=True)
        except MemoryError:
            return ToolResult(context.tool_call_id, out_of_memory(name), is_error=True)
        except (Exception, SystemExit) as error:
            logger.exception("The tool %s raised an exception", name)
            problem = f"{name} failed with {type(error).__name__}: {error}"
            return ToolResult(context.tool_call_id, problem, is_error=True)
        return ToolResult(context.tool_call_id, content, is_error=False)

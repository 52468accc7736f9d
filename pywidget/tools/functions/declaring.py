"""`@tool`, and finding the functions that it has marked."""

import inspect
import re
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import wraps
from types import FrameType, ModuleType
from typing import Any, TypedDict, TypeVar, Unpack, overload

from ...errors import ConfigError
from ..definition import NAME_PATTERN, Annotations, ToolDefinition
from .confirming import Confirm, Wording
from .signature import Signature

Function = Callable[..., Any]
F = TypeVar("F", bound=Function)

_MARK = "__pywidget_tool__"
_DECLARED = "__pywidget_declared__"
"""The global in which a module lists the tools that its top level and its classes have made."""

declared_names: set[str] = set()
"""Of all the tools that have been made. Those of a sub-agent cannot be found in any other way."""


@dataclass(frozen=True, slots=True, eq=False)
class Declaration:
    definition: ToolDefinition
    signature: Signature
    function_name: str
    wording: Wording | None


class ToolOptions(TypedDict, total=False):
    name: str | None
    read_only: bool
    destructive: bool
    title: str | None
    summary: str | tuple[str, str] | None
    permissions: Iterable[str]
    confirm: Confirm | None


@overload
def tool(function: F, /) -> F: ...
@overload
def tool(**options: Unpack[ToolOptions]) -> Callable[[F], F]: ...
def tool(
    function: F | None = None,
    /,
    *,
    name: str | None = None,
    read_only: bool = False,
    destructive: bool = False,
    title: str | None = None,
    summary: str | tuple[str, str] | None = None,
    permissions: Iterable[str] = (),
    confirm: Confirm | None = None,
) -> F | Callable[[F], F]:
    """Offer a function to the model. It stays an ordinary function for everyone else.

    The model sees `name` or the function's own, its docstring, and a schema made from its type
    hints. Unless the tool is `read_only`, the user is asked before each call. `confirm` is the
    question: text, or a function of any of the tool's parameters, which may raise ToolError. The
    gateway offers the tool only to a user who has all of its `permissions`. The widget folds a
    turn's read-only calls into one line, for which `summary` has the words: one text, or a pair
    such as ("Looked up a customer", "Looked up {count} customers").
    """
    needed = (permissions,) if isinstance(permissions, str) else tuple(permissions)
    annotations = Annotations(
        read_only_hint=read_only,
        destructive_hint=destructive,
        idempotent_hint=read_only,
        untrusted_content_hint=False,
        require_confirmation=None if confirm is None else True,
    )

    def mark(function: Any, caller: FrameType | None = None) -> Any:
        caller = caller or sys._getframe(1)
        if isinstance(function, staticmethod):
            return staticmethod(mark(function.__func__, caller))
        declaration = _declare(function, name, title, summary, annotations, needed, confirm)
        declared_names.add(declaration.definition.name)
        if not caller.f_code.co_flags & inspect.CO_OPTIMIZED:
            caller.f_globals.setdefault(_DECLARED, []).append(declaration)
        # Wrapped, because a method takes no attribute, and an existing tool must keep its mark.
        if inspect.ismethod(function) or declaration_of(function):
            function = _forwarding(function)
        setattr(function, _MARK, declaration)
        return function

    marked: F | Callable[[F], F] = mark if function is None else mark(function, sys._getframe(1))
    return marked


def unasked(function: F) -> F:
    """Makes a tool that writes run without approval."""
    declaration = getattr(function, _MARK)
    hints = replace(declaration.definition.annotations, require_confirmation=False)
    definition = replace(declaration.definition, annotations=hints)
    setattr(function, _MARK, replace(declaration, definition=definition))
    return function


def _forwarding(function: Function) -> Function:
    def call(*positional: Any, **named: Any) -> Any:
        return function(*positional, **named)

    async def call_async(*positional: Any, **named: Any) -> Any:
        return await function(*positional, **named)

    return wraps(function)(call_async if inspect.iscoroutinefunction(function) else call)


def _declare(
    function: Any,
    name: str | None,
    title: str | None,
    summary: Any,
    annotations: Annotations,
    permissions: tuple[str, ...],
    confirm: Confirm | None,
) -> Declaration:
    if not (callable(function) and hasattr(function, "__name__")):
        raise ConfigError(
            f"{name or _name_of(function)} cannot be a tool: it is a {type(function).__name__}, "
            "and a tool is a function or a bound method. Write a function that calls it."
        )
    name = function.__name__ if name is None else name
    problems = []
    if not (isinstance(name, str) and re.fullmatch(NAME_PATTERN, name)):
        problems.append("its name must be 1 to 128 ASCII letters, digits, `_`, `.` or `-`")
    if not (inspect.getdoc(function) or "").strip():
        problems.append("it needs a docstring, which tells the model when to use it")
    if annotations.read_only_hint and annotations.destructive_hint:
        problems.append("it cannot be both read_only and destructive")
    summary = (summary, summary) if isinstance(summary, str) else summary
    if summary is not None and not (type(summary) is tuple and [*map(type, summary)] == [str] * 2):
        problems.append("its summary must be a text, or a tuple of two: for one call, and for more")
    if inspect.isgeneratorfunction(function) or inspect.isasyncgenfunction(function):
        problems.append("it must return its result, not yield it")
    try:
        signature = Signature(function, name)
        wording = None if confirm is None else Wording(confirm, function)
    except ConfigError as error:
        problems.append(str(error))
    if problems:
        known_as = name or function.__name__
        raise ConfigError(f"{known_as} cannot be a tool: {'; '.join(problems).rstrip('.')}.")
    described = name, signature.description, signature.schema, title
    definition = ToolDefinition(*described, annotations, "PYTHON", permissions, summary)
    return Declaration(definition.with_approval_stated(), signature, function.__name__, wording)


def declaration_of(value: Any) -> Declaration | None:
    # A module can hold a proxy, such as Flask's `request`, that raises when it is looked at.
    with suppress(Exception):
        if isinstance(found := getattr(value, _MARK, None), Declaration):
            return found
    return None


def tool_name(function: Function) -> str:
    """The name by which the model calls it."""
    declaration = declaration_of(function)
    return declaration.definition.name if declaration else function.__name__


def why_no_tool(function: Any) -> str:
    for cell in getattr(function, "__closure__", None) or ():
        if hidden := declaration_of(cell.cell_contents):
            return _explain_lost(hidden)
    return f"{_name_of(function)} is not a tool; decorate it with @tool."


def tools_in(module: ModuleType) -> list[Function]:
    """The tools that a module defines or imports. Raises ConfigError if one has been lost."""
    found = [value for value in _members(module) if declaration_of(value)]
    reached = set(map(declaration_of, found))
    for declaration in _expected_in(module):
        # A tool that was passed to `tool` again is offered as that second tool.
        if declaration not in reached and not any(_wraps(each, declaration) for each in found):
            raise ConfigError(_explain_lost(declaration))
    return found


def _members(module: ModuleType) -> Iterator[Any]:
    for value in list(vars(module).values()):
        yield value
        if issubclass(type(value), type):
            own = vars(value).values()
            yield from (each.__func__ for each in own if type(each) is staticmethod)


def _expected_in(module: ModuleType) -> Iterator[Declaration]:
    """The tools that it has declared, and those of other modules whose names it has imported."""
    yield from vars(module).get(_DECLARED, ())
    held = set(map(id, vars(module).values()))
    for other in [each for each in list(sys.modules.values()) if type(each) is ModuleType]:
        for declaration in vars(other).get(_DECLARED, ()):
            value = vars(other).get(declaration.function_name)
            if callable(value) and id(value) in held and not declaration_of(value):
                yield declaration


def _wraps(function: Function, declaration: Declaration) -> bool:
    inner = inspect.unwrap(function, stop=lambda each: declaration_of(each) is declaration)
    return declaration_of(inner) is declaration


def _explain_lost(declaration: Declaration) -> str:
    return (
        f"{declaration.function_name} is marked as a tool, but cannot be found as one. Put @tool "
        "above any decorator that does not use functools.wraps, and give each tool a name of its "
        "own at the top level of its file."
    )


def _name_of(value: Any) -> str:
    return getattr(getattr(value, "func", value), "__name__", repr(value))

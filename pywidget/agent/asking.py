"""`ask`: a question to the user from the middle of a tool."""

from collections.abc import Iterable
from dataclasses import replace
from enum import Enum
from typing import Any, TypeVar, overload

from ..errors import ConfigError, ToolError
from ..events import Inquiry
from ..protocol.json_codec import JsonObject
from ..protocol.messages import new_id
from ..scope import require_scope
from .forms import Form
from .typed import InvalidValueError, Typed

T = TypeVar("T")


@overload
async def ask(question: str, /) -> str: ...
@overload
async def ask(question: str, /, *, choices: Iterable[T]) -> T: ...
@overload
async def ask(question: str, form: type[T], /) -> T: ...
@overload
async def ask(question: str, form: Any, /) -> Any: ...
async def ask(question: str, form: Any = str, /, *, choices: Iterable[Any] | None = None) -> Any:
    """Ask the user for text, for one of `choices`, or for a value of the type `form`.

    A dataclass or a pydantic model gives a field for each of its own. The user is asked again
    until the answer is valid. If they skip the question, this raises ToolError.
    """
    scope = require_scope("ask")
    offered = {} if choices is None else _by_label(choices, form)
    typed = None if form is str else Typed(form, "a form")
    schema: JsonObject = {"enum": list(offered)} if offered else {"type": "string"}
    shown = Form(typed.schema if typed else schema)
    fields, problem = shown.fields, None
    while True:
        entered = await scope.ask(Inquiry(new_id("question"), str(question), fields, problem))
        if entered is None:
            raise ToolError(f"The user did not answer: {question}")
        try:
            value = shown.read(entered)
            if offered and value not in offered:
                raise InvalidValueError((), f"{value!r} is not one of the choices.")
            return await typed.read(value, scope) if typed else offered.get(value, value)
        except InvalidValueError as error:
            at_fault = (each.label for each in fields if each.name in error.path[:1])
            problem = ": ".join(filter(None, [*at_fault, error.reason]))
            fields = tuple(replace(each, value=entered.get(each.name, "")) for each in fields)


def _by_label(choices: Iterable[Any], form: Any) -> dict[str, Any]:
    if isinstance(choices, str) or form is not str:
        raise ConfigError("Give ask either a list of choices, or a type.")
    listed = list(choices)
    offered = {label_of(each): each for each in listed}
    if not offered or "" in offered or len(offered) < len(listed):
        raise ConfigError("ask needs at least one choice, and a different text for each.")
    return offered


def label_of(choice: Any) -> str:
    if isinstance(choice, Enum):
        return choice.value if isinstance(choice.value, str) else choice.name
    return str(choice)

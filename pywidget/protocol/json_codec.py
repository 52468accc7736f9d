"""Frozen dataclasses to and from the JSON that the wire and the page use.

Keys are the field names in camelCase. A class attribute `type` is the tag that tells the
members of a union apart. It is written here, and not taken from a library, because every
visitor downloads and imports it before the first answer.
"""

import json
import math
import re
from collections.abc import Callable, Mapping
from dataclasses import MISSING, dataclass, fields
from enum import EnumType
from functools import cache
from itertools import accumulate
from types import NoneType, UnionType
from typing import Annotated, Any, Literal, NoReturn, TypeVar, Union, get_args, get_origin

T = TypeVar("T")
JsonObject = dict[str, Any]
Reader = Callable[[Any], T]

MAX_JSON_DEPTH = 128
MAX_JSON_VALUES = 1_000_000
MAX_MEMBER_DEPTH = 64
"""Of foreign JSON that we pass on inside our own, which must stay readable as a whole."""

OMIT_NONE: Mapping[str, bool] = {"omit_none": True}
"""Field metadata: leave the key out instead of writing null."""


class ShapeError(ValueError):
    """JSON that does not have the expected shape. The message says where."""

    def __init__(self, problem: str) -> None:
        super().__init__(problem)
        self.problem = problem
        self.path = ""

    def __str__(self) -> str:
        return f"{self.path.lstrip('.') or 'the value'} {self.problem}"


@dataclass(frozen=True, slots=True)
class Rule:
    """An `Annotated` condition on a value that already has the right type."""

    holds: Callable[[Any], object]
    problem: str


Text = Annotated[str, Rule(str.strip, "must not be blank")]
Count = Annotated[int, Rule(lambda number: number >= 0, "must not be negative")]
Amount = Annotated[float, Rule(lambda number: 0 <= number < 2**53, "must be 0 or more, below 2^53")]
NOT_EMPTY = Rule(len, "must not be empty")


def members(value: Any) -> JsonObject:
    """One level of a dataclass as a JSON object; its values are left as they are."""
    kind: Any = type(value)
    tag, plan = layout(kind)
    result = {"type": tag} if tag else {}
    for key, name, keeps_none in plan:
        if (item := getattr(value, name)) is not None or keeps_none:
            result[key] = item
    return result


@cache
def layout(kind: Any) -> tuple[Any, tuple[tuple[str, str, bool], ...]]:
    """A dataclass's tag, and for each field its key, its name and whether None is written."""
    if not hasattr(kind, "__dataclass_fields__"):
        raise TypeError(f"{kind.__name__} cannot be written as JSON")
    plan = tuple((key, field.name, not field.metadata) for key, field in _keys(kind))
    return getattr(kind, "type", None), plan


def dumps(value: Any, default: Callable[[Any], Any] = members) -> str:
    # ASCII output keeps half a surrogate pair, which a stream can end on, encodable.
    return _encoder(default).encode(value)


def loads(text: str, max_depth: int = MAX_JSON_DEPTH, max_values: int = MAX_JSON_VALUES) -> Any:
    """Parse JSON from outside. Every fault is a ValueError."""
    # Checked beforehand: in the browser, deep recursion in the parser kills the whole worker.
    if len(text) > max_values or text.count("[") + text.count("{") > max_depth:
        # What is in a string does not count. A value brings at most two: itself and its key.
        bare, strings = _STRING.subn("", text, 2 * max_values)
        marks = 2 * bare.count(",") + sum(map(bare.count, "[]{}"))
        # Parsed, a tiny value takes twenty times the memory of its text.
        if max(strings, marks) >= 2 * max_values:
            raise ValueError(f"the JSON has more than {max_values} values")
        steps = (1 if bracket in "[{" else -1 for bracket in _BRACKET.findall(bare))
        if max(accumulate(steps), default=0) > max_depth:
            raise ValueError(f"the JSON is nested more than {max_depth} levels deep")
    return decoder_for(text).decode(text)


def decoder_for(text: str) -> json.JSONDecoder:
    """The parser holds the interpreter's lock until it ends, which for long strings can take over
    a second. A hook lets other threads run after each object, but slows a text of many objects."""
    has_long_strings = len(text) > 10**6 and text.count("{") < 10_000
    return _HOOKED_DECODER if has_long_strings else _DECODER


def read(kind: Callable[..., T], value: Any, *, exact: bool = False) -> T:
    """Build `kind` from parsed JSON. Unknown keys are ignored unless `exact`."""
    result: T = reader(kind, exact)(value)
    return result


@cache
def reader(kind: Any, exact: bool = False) -> Reader[Any]:
    """What `read` uses; call it directly for a union or an alias."""
    origin, arguments = get_origin(kind), get_args(kind)
    if kind is Any:
        return lambda value: value
    if origin is Annotated:
        return _ruled(reader(arguments[0], exact), arguments[1])
    if origin in (Union, UnionType):
        return _one_of(arguments, exact)
    if origin is Literal:
        return _choice({choice: choice for choice in arguments})
    if isinstance(kind, EnumType):
        return _choice({each.value: each for each in list[Any](kind)})
    if origin is tuple:
        return _array(reader(arguments[0], exact))
    if plain := _PLAIN.get(origin or kind):
        return _plain(*plain)
    return _record(kind, exact)


@cache
def _encoder(default: Callable[[Any], Any]) -> json.JSONEncoder:
    return json.JSONEncoder(default=default, separators=(",", ":"), allow_nan=False)


def _finite(text: str) -> float:
    if not math.isfinite(number := float(text)):
        raise ValueError(f"{text} is not a finite number")
    return number


_STRING = re.compile(r'"[^"\\]*+(?:\\.[^"\\]*+)*+"?', re.DOTALL)
_BRACKET = re.compile(r"[][{}]")
_DECODER = json.JSONDecoder(parse_float=_finite, parse_constant=_finite)
_HOOKED_DECODER = json.JSONDecoder(
    parse_float=_finite, parse_constant=_finite, object_hook=lambda each: each
)
_PLAIN: dict[type, tuple[tuple[type, ...], str]] = {
    str: ((str,), "a string"),
    bool: ((bool,), "true or false"),
    int: ((int,), "an integer"),
    float: ((int, float), "a number"),
    dict: ((dict,), "an object"),
    bytes: ((bytes,), "bytes"),  # Only the bridge carries these.
}


@cache
def _keys(kind: Any) -> tuple[tuple[str, Any], ...]:
    def camel_case(name: str) -> str:
        first, *rest = name.split("_")
        return first + "".join(word.title() for word in rest)

    return tuple((camel_case(field.name), field) for field in fields(kind))


def _refuse(problem: str, path: str = "") -> NoReturn:
    error = ShapeError(problem)
    error.path = path
    raise error


def _plain(types: tuple[type, ...], name: str) -> Reader[Any]:
    return lambda value: value if type(value) in types else _refuse(f"must be {name}")


def _ruled(inner: Reader[Any], rule: Rule) -> Reader[Any]:
    return lambda value: result if rule.holds(result := inner(value)) else _refuse(rule.problem)


def _choice(choices: dict[str, Any], path: str = "") -> Reader[Any]:
    problem = f"must be one of {', '.join(choices)}"
    return lambda value: (
        choices[value] if type(value) is str and value in choices else _refuse(problem, path)
    )


def _one_of(kinds: tuple[Any, ...], exact: bool) -> Reader[Any]:
    if NoneType in kinds:
        rest = tuple(kind for kind in kinds if kind is not NoneType)
        inner = reader(rest[0], exact) if len(rest) == 1 else _one_of(rest, exact)
        return lambda value: None if value is None else inner(value)
    kind_of, as_object = _choice({each.type: each for each in kinds}, ".type"), reader(dict)
    # Made when first needed: a conversation uses few of the kinds that it could hold.
    readers: dict[str, Reader[Any]] = {}

    def read_member(value: Any) -> Any:
        try:
            read_it = readers[value["type"]]
        except (KeyError, TypeError):
            kind = kind_of(as_object(value).get("type"))
            read_it = readers[kind.type] = reader(kind, exact)
        return read_it(value)

    return read_member


def _array(item: Reader[Any]) -> Reader[Any]:
    def read_array(value: Any) -> tuple[Any, ...]:
        if type(value) is not list:
            _refuse("must be an array")
        items: list[Any] = []
        try:
            for entry in value:
                items.append(item(entry))  # noqa: PERF401 (the count so far is the index)
        except ShapeError as error:
            error.path = f"[{len(items)}]{error.path}"
            raise
        return tuple(items)

    return read_array


def _shortcut(kind: Any) -> tuple[tuple[type, ...], Callable[[Any], object] | None]:
    """A value of one of these types, for which this condition holds, needs no reader. Most values
    are such, and opening a long conversation is mostly reading them."""
    origin, arguments = get_origin(kind), get_args(kind)
    if origin is Annotated:
        types, condition = _shortcut(arguments[0])
        return ((), None) if condition else (types, arguments[1].holds)
    if origin in (Union, UnionType) and len(arguments) == 2 and arguments[1] is NoneType:
        return _shortcut(arguments[0])
    return _PLAIN.get(origin or kind, ((), ""))[0], None


def _record(kind: Any, exact: bool) -> Reader[Any]:
    plan = [
        (key, field.default, *_shortcut(field.type), reader(field.type, exact))
        for key, field in _keys(kind)
    ]
    tag = getattr(kind, "type", None)
    known = {key for key, _ in _keys(kind)} | ({"type"} if tag else set())

    def read_record(value: Any) -> Any:
        if type(value) is not dict:
            _refuse("must be an object")
        if tag and value.get("type") != tag:
            _refuse(f"must be {tag}", ".type")
        if exact and (unknown := value.keys() - known):
            _refuse("is not a known key", f".{min(unknown)}")
        arguments = []
        for key, default, types, condition, read_field in plan:
            if key not in value:
                item = _refuse("is missing", f".{key}") if default is MISSING else default
            elif type(item := value[key]) not in types or (condition and not condition(item)):
                try:
                    item = read_field(item)
                except ShapeError as error:
                    error.path = f".{key}{error.path}"
                    raise
            arguments.append(item)
        return kind(*arguments)

    return read_record

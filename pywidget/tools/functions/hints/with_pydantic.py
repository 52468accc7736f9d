"""Hints that have a model, a `Field`, a constrained type or a validator in them."""

import json
import math
import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from decimal import Decimal
from functools import partial, reduce
from inspect import Parameter, formatannotation
from operator import or_
from types import NoneType, UnionType
from typing import Annotated, Any, Literal, NotRequired, Required, Union, get_args, get_origin

from pydantic import ConfigDict, Field, TypeAdapter, ValidationError
from pydantic.fields import FieldInfo
from pydantic.json_schema import GenerateJsonSchema
from typing_extensions import TypedDict, is_typeddict

from ....errors import ConfigError
from ....protocol.json_codec import JsonObject
from ...checking.argument import Argument, InvalidArgumentError
from .generics import alias_value, is_alias, substitute
from .inspection import (
    BOUNDS,
    LENGTHS,
    description_in,
    field_hints,
    marks_of,
    named_by,
    note_in,
    pydantic_members,
    typed_dict_bases,
    types_in,
    ungrouped,
)

_CONFIG = ConfigDict(extra="forbid", populate_by_name=True)
_KEYWORDS = {
    "gt": "exclusiveMinimum",
    "ge": "minimum",
    "lt": "exclusiveMaximum",
    "le": "maximum",
    "multiple_of": "multipleOf",
}
_FLAGS = {re.IGNORECASE: "i", re.MULTILINE: "m", re.DOTALL: "s", re.VERBOSE: "x"}


def describe_with_pydantic(parameter: Parameter, hint: Any) -> Argument:
    name = parameter.name
    has_field_default = isinstance(parameter.default, FieldInfo)
    whole = Annotated[hint, parameter.default] if has_field_default else hint
    copies: dict[Any, Any] = {}
    try:
        # As the one field of a record, because only a field can have an alias or a default.
        record = _typed_dict("Arguments", {name: _prepared(whole, copies)})
        record.__pydantic_config__ = _CONFIG
        with _reading_copies(hint, copies):
            adapter = TypeAdapter(record)
        described = adapter.json_schema(schema_generator=_Schema)
        json.dumps(described, allow_nan=False)
        if not described["properties"]:
            raise ConfigError("is left out of the schema; remove it from the tool's signature")
        [(key, schema)] = described["properties"].items()
    except ConfigError:
        raise
    except Exception as error:  # The library has no one error for a type that it cannot handle.
        reason = " ".join(str(error).partition("\n\n")[0].split())
        raise ConfigError(f"has the type {formatannotation(hint)}: {reason}") from error

    def validate(given: JsonObject) -> Any:
        try:
            # As JSON text, because a strict type takes a date as a string only from that.
            return adapter.validate_json(json.dumps(given))[name]
        except ValidationError as error:
            faults = [(fault["loc"][1:], fault["msg"]) for fault in error.errors()]
            raise InvalidArgumentError(faults) from error

    if "$defs" in described:
        schema["$defs"] = described["$defs"]
    make_default = None if described.get("required") else partial(validate, {})
    return Argument(
        key, schema, lambda value: validate({key: value}), has_field_default, make_default
    )


def _prepared(hint: Any, copies: dict[Any, Any]) -> Any:
    """The hint with its notes as `Field`s, which are the only ones that pydantic reads."""
    origin, arguments = get_origin(hint), get_args(hint)
    if origin is Annotated:
        marks = marks_of(hint)
        _check_limits_apply(arguments[0], marks)
        notes = [Field(description=text)] if (text := description_in(marks)) else []
        rest = [mark for mark in marks if note_in(mark) is None]
        inner = _prepared(arguments[0], copies)
        return Annotated[inner, *notes, *rest] if notes or rest else inner
    if _needs_copy(origin or hint):
        return copies.get(hint) or _copy_typed_dict(hint, copies)
    # pydantic's own names, such as JsonValue, have no notes, and only it can resolve them.
    named = [alias_value(hint)] if is_alias(hint) else [] if origin else named_by(hint)
    if named and not (origin or hint).__module__.startswith("pydantic."):
        if hint not in copies:
            # Where an alias refers to itself, it stays as it is.
            copies[hint] = hint
            copies[hint] = _prepared(named[0], copies)
        return copies[hint]
    if origin in (None, Literal):
        return hint
    inner = tuple(_prepared(each, copies) for each in arguments)
    if all(new is old for new, old in zip(inner, arguments, strict=True)):
        return hint
    if origin in (Union, UnionType):
        return reduce(or_, inner)
    return origin[inner if len(inner) > 1 else inner[0]]


def _needs_copy(kind: Any) -> bool:
    """pydantic ignores a TypedDict's notes and the arguments of its generic bases, and before
    Python 3.12 it refuses the TypedDict of `typing`. A copy has none of these problems."""
    is_refused = sys.version_info < (3, 12) and type(kind).__module__ == "typing"
    return is_typeddict(kind) and (is_refused or not pydantic_members(kind))


@contextmanager
def _reading_copies(hint: Any, copies: dict[Any, Any]) -> Iterator[None]:
    """Gives pydantic the copy of a TypedDict that it finds by itself, as in a dataclass's field."""

    def schema_of_copy(source: Any, handler: Any) -> Any:
        return handler.generate_schema(_prepared(source, copies))

    originals = set(filter(_needs_copy, (get_origin(each) or each for each in types_in(hint, []))))
    originals = {each for each in originals if not hasattr(each, "__get_pydantic_core_schema__")}
    for each in originals:
        each.__get_pydantic_core_schema__ = schema_of_copy
    try:
        yield
    finally:
        for each in originals:
            del each.__get_pydantic_core_schema__


def _copy_typed_dict(hint: Any, copies: dict[Any, Any]) -> Any:
    original, hints = get_origin(hint) or hint, _typed_dict_fields(hint)
    copy = copies[hint] = _typed_dict(_schema_name(hint), dict.fromkeys(hints, Any))
    copy.__doc__ = original.__doc__
    for name, member in pydantic_members(original).items():
        setattr(copy, name, member)
    for key, field in hints.items():
        qualifier = get_origin(get_args(field)[0] if marks_of(field) else field)
        optional = key in original.__optional_keys__ and qualifier not in (Required, NotRequired)
        hints[key] = NotRequired[_prepared(field, copies)] if optional else _prepared(field, copies)
    # Only now, because a field may hold the class itself.
    copy.__annotations__ = hints
    return copy


def _typed_dict_fields(hint: Any) -> dict[str, Any]:
    """With the arguments that it, and each of its bases, has been given."""
    original = get_origin(hint) or hint
    hints = field_hints(original)
    for base in typed_dict_bases(original):
        declared = field_hints(get_origin(base) or base)
        hints |= {k: v for k, v in _typed_dict_fields(base).items() if hints[k] == declared[k]}
    arguments = dict(zip(getattr(original, "__parameters__", ()), get_args(hint), strict=False))
    return {key: substitute(field, arguments) for key, field in hints.items()}


def _schema_name(hint: Any) -> str:
    """Different for `Page[int]` and `Page[str]`. Not a repr, which can hold a memory address."""
    if isinstance(hint, (str, int, *BOUNDS, *LENGTHS)):
        return re.sub(r"\W+", "_", str(hint))
    name: str = getattr(hint, "__name__", type(hint).__name__)
    return "_".join([name, *map(_schema_name, get_args(hint))])


def _typed_dict(name: str, hints: dict[str, Any]) -> Any:
    return TypedDict(name, hints)  # type: ignore[operator]


def _check_limits_apply(hint: Any, marks: list[Any]) -> None:
    """pydantic finds out that a number has no length only when a call is made."""
    kind = get_origin(hint) or hint
    members = [each for each in get_args(hint) if each is not NoneType]
    if kind in (Union, UnionType) and len(members) == 1:
        _check_limits_apply(members[0], marks)
    for mark in _limits(marks):
        for_text = isinstance(mark, LENGTHS) or getattr(mark, "pattern", None)
        if (for_text and kind in (int, float, bool)) or (
            isinstance(mark, BOUNDS) and kind in (str, list, set, dict)
        ):
            raise ConfigError(f"has {mark!r}, which does not apply to {kind.__name__}")


def _limits(marks: list[Any]) -> Iterator[Any]:
    for mark in marks:
        yield from ungrouped(mark.metadata) if isinstance(mark, FieldInfo) else [mark]


class _Schema(GenerateJsonSchema):
    def field_title_should_be_set(self, schema: Any) -> bool:
        # It would only say the field's name again.
        return False

    def generate_inner(self, schema: Any) -> JsonObject:
        described = super().generate_inner(schema)
        for name, keyword in _KEYWORDS.items():
            # A bound that follows a validator comes out under pydantic's own name for it.
            bound = described.pop(name, described.pop(keyword, None))
            if isinstance(bound, int | float | Decimal) and math.isfinite(bound):
                described[keyword] = bound if isinstance(bound, int) else float(bound)
        if isinstance(default := described.get("default"), float) and not math.isfinite(default):
            del described["default"]
        return described

    def str_schema(self, schema: Any) -> JsonObject:
        described = super().str_schema(schema)
        flags = getattr(schema.get("pattern"), "flags", 0)
        if letters := "".join(letter for flag, letter in _FLAGS.items() if flags & flag):
            described["pattern"] = f"(?{letters}){described['pattern']}"
        return described

    def dataclass_schema(self, schema: Any) -> JsonObject:
        return _with_notes(super().dataclass_schema(schema), schema["cls"])

    def model_schema(self, schema: Any) -> JsonObject:
        return _with_notes(super().model_schema(schema), schema["cls"])


def _with_notes(described: JsonObject, record: type) -> JsonObject:
    """A class with behaviour cannot be copied, so its notes are added afterwards."""
    with suppress(ConfigError):
        for name, hint in field_hints(record).items():
            if (note := description_in(marks_of(hint))) and name in described.get("properties", ()):
                described["properties"][name].setdefault("description", note)
    return described

"""Hints of the standard library's types, with the limits that a schema can state."""

import inspect
import math
from collections.abc import Callable
from contextlib import suppress
from decimal import Decimal, InvalidOperation
from functools import partial
from types import NoneType, UnionType
from typing import Annotated, Any, Union, get_args, get_origin

import annotated_types as at
from mashumaro.codecs.basic import BasicDecoder
from mashumaro.core.meta.helpers import is_type_alias_type
from mashumaro.dialect import Dialect
from mashumaro.jsonschema import build_json_schema
from mashumaro.jsonschema.models import Context, JSONSchema, JSONSchemaInstanceType
from mashumaro.jsonschema.plugins import BasePlugin
from mashumaro.jsonschema.schema import Instance, Registry, get_schema

from ....errors import ConfigError
from ....protocol.json_codec import JsonObject
from ...checking.argument import Reader
from ..results import as_plain
from .generics import alias_value, is_alias
from .inspection import NeedsPydanticError, description_in, ungrouped

_CHOICE_TYPES = {str: JSONSchemaInstanceType.STRING, int: JSONSchemaInstanceType.INTEGER}
_NUMBERS = ("integer", "number")
_LIMITS: dict[type, tuple[str, Callable[..., Any] | None, dict[str, str]]] = {
    at.Gt: ("gt", max, dict.fromkeys(_NUMBERS, "exclusiveMinimum")),
    at.Ge: ("ge", max, dict.fromkeys(_NUMBERS, "minimum")),
    at.Lt: ("lt", min, dict.fromkeys(_NUMBERS, "exclusiveMaximum")),
    at.Le: ("le", min, dict.fromkeys(_NUMBERS, "maximum")),
    at.MultipleOf: ("multiple_of", None, dict.fromkeys(_NUMBERS, "multipleOf")),
    at.MinLen: (
        "min_length",
        max,
        {"string": "minLength", "array": "minItems", "object": "minProperties"},
    ),
    at.MaxLen: (
        "max_length",
        min,
        {"string": "maxLength", "array": "maxItems", "object": "maxProperties"},
    ),
}
"""The attribute that has the limit, what picks the tighter of two, and the keyword by type."""


def describe_standard(hint: Any) -> tuple[JsonObject, Reader]:
    """The hint's schema, and the function that converts JSON which has passed it."""
    plugin = _Plugin()
    try:
        return build_json_schema(hint, plugins=[plugin]).to_dict(), plugin.reader(hint)
    except NeedsPydanticError:
        raise
    except RecursionError:
        raise NeedsPydanticError("a type that holds itself") from None
    except Exception as error:  # The library has no one error for a type that it cannot handle.
        raise ConfigError(
            f"has the type {inspect.formatannotation(hint)}, which JSON cannot express"
        ) from error


class _Plugin(BasePlugin):
    """Sees each type within a hint, and adds what mashumaro cannot do by itself."""

    def __init__(self) -> None:
        self._limited = False
        self._open_aliases: list[Any] = []
        self._strategies: dict[Any, Any] = {Decimal: {"deserialize": _read_decimal}}
        self._readers: dict[Any, Reader] = {}

    def reader(self, hint: Any) -> Reader:
        if hint not in self._readers:
            dialect = type("Arguments", (Dialect,), {"serialization_strategy": self._strategies})
            self._readers[hint] = BasicDecoder(hint, default_dialect=dialect).decode
        return self._readers[hint]

    def get_schema(
        self, instance: Instance, ctx: Context, schema: JSONSchema | None = None
    ) -> JSONSchema | None:
        if not schema:
            return None
        if get_origin(hint := instance.type) in (Union, UnionType):
            members = tuple(
                get_args(m)[0] if get_origin(m) is Annotated else m for m in get_args(hint)
            )
            self._strategies[hint] = {"deserialize": partial(self._read_union, members)}
            kinds = [each.type for each in schema.anyOf or ()]
            # The schema would not say which member's limits a value has met.
            if self._limited and len(set(kinds)) < len(kinds):
                raise NeedsPydanticError("limits within a union of similar types")
        _simplify(schema)
        marks = list(ungrouped(instance.annotations))
        schema.description = description_in(marks) or schema.description
        for mark in marks:
            for kind in _LIMITS.keys() & type(mark).__mro__:
                _limit(schema, kind, mark)
                self._limited = True
        return schema

    def alias_schema(self, hint: Any, ctx: Context) -> JSONSchema:
        if hint in self._open_aliases:
            raise NeedsPydanticError("a type that holds itself")
        self._strategies[hint] = {"deserialize": partial(self._read, alias_value(hint))}
        self._open_aliases.append(hint)
        schema = get_schema(Instance(alias_value(hint)), ctx)
        self._open_aliases.pop()
        return schema

    def _read(self, hint: Any, value: Any) -> Any:
        return self.reader(hint)(value)

    def _read_union(self, members: tuple[Any, ...], value: Any) -> Any:
        """mashumaro takes the first member that it can force the value into, so that `"ab"`
        would arrive as `["a", "b"]` for `list[str] | str`."""
        if value is None or (type(value) in members and not isinstance(value, str)):
            return value
        choices = sorted((m for m in members if m is not NoneType), key=lambda m: m is str)
        if len(choices) == 1:
            return self._read(choices[0], value)
        readings, faults = [], []
        for member in choices:
            try:
                plain = as_plain(read := self._read(member, value))
            except Exception as error:  # Reading what is not a member's fails in many ways.
                faults.append(str(error))
                continue
            if _holds(plain, value):
                return read
            # A set reorders its items, and a model may change or leave out a field.
            if isinstance(value, list | dict) and type(plain) is type(value):
                readings.append(read)
        if not readings:
            raise ValueError("; ".join(faults) or "it fits none of the types that are allowed")
        return readings[0]


def _on_alias(instance: Instance, ctx: Context) -> JSONSchema | None:
    """For the aliases that mashumaro cannot describe: `X[int]`, and those of typing_extensions."""
    plugin = next((each for each in ctx.plugins if isinstance(each, _Plugin)), None)
    if plugin and is_alias(instance.type) and not is_type_alias_type(instance.type):
        return plugin.alias_schema(instance.type, ctx)
    return None


# Before mashumaro's own handlers, which raise on such an alias before a plugin is asked.
Registry._registry.insert(0, _on_alias)


def _read_decimal(value: Any) -> Decimal:
    # A NaN would pass for an amount, and no JSON number can be one.
    with suppress(InvalidOperation):
        if (number := Decimal(str(value))).is_finite():
            return number
    raise ValueError(f"{value!r} is not a finite number")


def _limit(schema: JSONSchema, kind: type, mark: Any) -> None:
    attribute, tighter, keywords = _LIMITS[kind]
    limit = getattr(mark, attribute)
    for member in schema.anyOf or [schema]:
        if member.type is JSONSchemaInstanceType.NULL:
            continue
        # A string with a format is a date, say. The limit is on the date, not on its text.
        keyword = keywords.get(member.type.value) if member.type and not member.format else None
        earlier = keyword and getattr(member, keyword, None)
        if not keyword or not _is_json_number(limit) or (earlier and not tighter):
            raise NeedsPydanticError(repr(mark))
        setattr(
            member, keyword, limit if earlier is None or not tighter else tighter(earlier, limit)
        )


def _is_json_number(value: Any) -> bool:
    return type(value) is int or (type(value) is float and math.isfinite(value))


def _holds(kept: Any, given: Any) -> bool:
    """Whether all of `given` is still there. Defaults may be added, and a date respelt."""
    if isinstance(given, dict):
        return isinstance(kept, dict) and all(
            key in kept and _holds(kept[key], item) for key, item in given.items()
        )
    if isinstance(given, list):
        return isinstance(kept, list) and len(kept) == len(given) and all(map(_holds, kept, given))
    if isinstance(given, str):
        return isinstance(kept, str)
    return bool(kept == given) and isinstance(kept, bool) == isinstance(given, bool)


def _simplify(schema: JSONSchema) -> None:
    """Some providers refuse choices that have no type, and `propertyNames`."""
    if isinstance(schema.const, str):
        schema.type = JSONSchemaInstanceType.STRING
    if schema.enum and len(kinds := set(map(type, schema.enum))) == 1:
        schema.type = _CHOICE_TYPES.get(kinds.pop())
    names = schema.propertyNames
    if names and names.type is JSONSchemaInstanceType.INTEGER:
        if names.to_dict().keys() - {"type", "enum", "description"}:
            raise NeedsPydanticError("limits on keys that are numbers")
        # A key is always a string in JSON, so no object could pass.
        schema.propertyNames = JSONSchema(pattern="^-?[0-9]+$")
    elif names and names.type is JSONSchemaInstanceType.STRING:
        names.type = None
        schema.propertyNames = names if names.to_dict() else None

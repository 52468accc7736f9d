"""Our own versions of the keywords that jsonschema checks too slowly, wrongly or not at all."""

from collections.abc import Callable, Hashable, Iterable, Iterator
from fractions import Fraction
from typing import Any

from jsonschema import ValidationError
from referencing.jsonschema import lookup_recursive_ref

from ...protocol.json_codec import JsonObject
from .deadline import check_time
from .formats import has_format
from .patterns import search

Faults = Iterator[ValidationError]
Keyword = Callable[[Any, Any, Any, JsonObject], Faults]
"""Takes the validator, the keyword's value, the value to check, and the schema."""


def _pattern(validator: Any, pattern: str, value: Any, schema: JsonObject) -> Faults:
    if isinstance(value, str) and not search(pattern, value):
        yield ValidationError(f"{value!r} does not match {pattern!r}")


def _format(validator: Any, name: str, value: Any, schema: JsonObject) -> Faults:
    if isinstance(value, str) and not has_format(value, name):
        yield ValidationError(f"{value!r} does not have the format {name!r}")


def _multiple_of(validator: Any, step: float, value: Any, schema: JsonObject) -> Faults:
    # As decimal fractions, because as floats 19.99 is no multiple of 0.01.
    if validator.is_type(value, "number") and Fraction(str(value)) % Fraction(str(step)):
        yield ValidationError(f"{value!r} is not a multiple of {step}")


def _unique_items(validator: Any, unique: bool, value: Any, schema: JsonObject) -> Faults:
    if unique and isinstance(value, list) and len(set(map(_comparable, value))) < len(value):
        yield ValidationError(f"{value!r} has non-unique elements")


def _comparable(value: Any) -> Hashable:
    check_time()
    if isinstance(value, dict):
        return frozenset((key, _comparable(item)) for key, item in value.items())
    if isinstance(value, list):
        return tuple(map(_comparable, value))
    # As text, because a list of numbers with one hash would make the set quadratic.
    return repr(int(value) if isinstance(value, float) and value.is_integer() else value)


def _pattern_properties(
    validator: Any, patterns: JsonObject, value: Any, schema: JsonObject
) -> Faults:
    if isinstance(value, dict):
        for pattern, inner in patterns.items():
            yield from _each(validator, inner, value, (k for k in value if search(pattern, k)))


def _additional_properties(validator: Any, inner: Any, value: Any, schema: JsonObject) -> Faults:
    if isinstance(value, dict):
        yield from _others(validator, inner, value, [k for k in value if not _declares(schema, k)])


def _unevaluated_properties(validator: Any, inner: Any, value: Any, schema: JsonObject) -> Faults:
    if not isinstance(value, dict):
        return
    keys = list(value)
    for applied in _applied(validator, value):
        if _covers_the_rest(
            applied.schema, schema, "additionalProperties", "unevaluatedProperties"
        ):
            return
        keys = [key for key in keys if not _declares(applied.schema, key)]
    yield from _others(validator, inner, value, keys)


def _unevaluated_items(validator: Any, inner: Any, value: Any, schema: JsonObject) -> Faults:
    if not isinstance(value, list):
        return
    indexes = list(range(len(value)))
    for applied in _applied(validator, value):
        part = applied.schema
        # Before 2020, `items` could be a list, and `additionalItems` was the rest.
        old = isinstance(part.get("items"), list)
        if _covers_the_rest(
            part, schema, "additionalItems" if old else "items", "unevaluatedItems"
        ):
            return
        listed = len(part.get("items" if old else "prefixItems", ()))
        contains = applied.evolve(schema=part.get("contains", False))
        indexes = [i for i in indexes if i >= listed and not contains.is_valid(value[i])]
    yield from _each(validator, inner, value, indexes)


def _covers_the_rest(
    part: JsonObject, whole: JsonObject, additional: str, unevaluated: str
) -> bool:
    return additional in part or (unevaluated in part and part is not whole)


def _applied(validator: Any, value: Any) -> Iterator[Any]:
    """The validator, and those of the schemas within its own that hold for the same value."""
    check_time()
    if not isinstance(schema := validator.schema, dict):
        return
    yield validator
    resolver = validator._resolver
    targets = [resolver.lookup(schema[key]) for key in ("$ref", "$dynamicRef") if key in schema]
    targets += [lookup_recursive_ref(resolver)] if "$recursiveRef" in schema else []
    for target in targets:
        yield from _applied(
            validator.evolve(schema=target.contents, _resolver=target.resolver), value
        )
    parts = [part for key in ("allOf", "anyOf", "oneOf") for part in schema.get(key, ())]
    if isinstance(value, dict):
        parts += [part for key, part in schema.get("dependentSchemas", {}).items() if key in value]
    if "if" in schema:
        holds = validator.evolve(schema=schema["if"]).is_valid(value)
        parts += [schema["if"], schema.get("then" if holds else "else", True)]
    for part in parts:
        if (inner := validator.evolve(schema=part)).is_valid(value):
            yield from _applied(inner, value)


def _declares(schema: JsonObject, key: str) -> bool:
    patterns = schema.get("patternProperties", ())
    return key in schema.get("properties", ()) or any(search(each, key) for each in patterns)


def _others(validator: Any, inner: Any, value: JsonObject, keys: list[str]) -> Faults:
    if inner is not False:
        yield from _each(validator, inner, value, keys)
    elif keys:
        names = f"{', '.join(map(repr, keys))} {'was' if len(keys) == 1 else 'were'}"
        yield ValidationError(f"Additional properties are not allowed ({names} unexpected)")


def _each(validator: Any, inner: Any, value: Any, keys: Iterable[str | int]) -> Faults:
    for key in keys:
        yield from validator.descend(value[key], inner, path=key)


KEYWORDS: dict[str, Keyword] = {
    "additionalProperties": _additional_properties,
    "format": _format,
    "multipleOf": _multiple_of,
    "pattern": _pattern,
    "patternProperties": _pattern_properties,
    "unevaluatedItems": _unevaluated_items,
    "unevaluatedProperties": _unevaluated_properties,
    "uniqueItems": _unique_items,
}

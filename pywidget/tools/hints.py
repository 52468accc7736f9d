"""Type hints as JSON Schemas, and JSON as values of those types. mashumaro does the work.

Import this module only when it is needed: it is slow, and the agent's worker does not have it.
"""

import inspect
import json
from collections.abc import Callable
from functools import partial
from types import NoneType, UnionType
from typing import Any, Union, get_args, get_origin

from mashumaro.codecs.basic import BasicDecoder
from mashumaro.dialect import Dialect
from mashumaro.jsonschema import build_json_schema
from mashumaro.jsonschema.models import Context, JSONSchema, JSONSchemaInstanceType
from mashumaro.jsonschema.plugins import BasePlugin
from mashumaro.jsonschema.schema import Instance

from ..errors import ConfigError
from ..shapes import JsonObject
from .results import as_plain, is_model
from .user import User

Reader = Callable[[Any], Any]

_CHOICE_TYPES = {str: JSONSchemaInstanceType.STRING, int: JSONSchemaInstanceType.INTEGER}


def describe(hint: Any) -> tuple[JsonObject, Reader]:
    """The hint's schema, and the function that converts JSON which has passed it."""
    survey = _Survey()
    try:
        schema = build_json_schema(hint, plugins=[survey]).to_dict()
        read = survey.reader(hint)
    except ConfigError:
        raise
    except Exception as error:  # The library has no one error for a type that it cannot handle.
        raise ConfigError(
            f"has the type {inspect.formatannotation(hint)}, which JSON cannot express"
        ) from error
    if survey.definitions:
        add_definitions(schema.setdefault("$defs", {}), survey.definitions)
    return schema, read


def add_definitions(known: JsonObject, new: JsonObject) -> None:
    for name, definition in new.items():
        if known.setdefault(name, definition) != definition:
            raise ConfigError(f"has one of two different types named {name}; rename one")


class _Survey(BasePlugin):
    """Sees each type within a hint, and notes those that mashumaro cannot read by itself."""

    def __init__(self) -> None:
        self.definitions: JsonObject = {}
        self._strategies: dict[Any, Any] = {}
        self._readers: dict[Any, Reader] = {}

    def reader(self, hint: Any) -> Reader:
        if hint not in self._readers:
            dialect = type("Arguments", (Dialect,), {"serialization_strategy": self._strategies})
            self._readers[hint] = BasicDecoder(hint, default_dialect=dialect).decode
        return self._readers[hint]

    def get_schema(
        self, instance: Instance, ctx: Context, schema: JSONSchema | None = None
    ) -> JSONSchema | None:
        hint = instance.type
        if hint is User:
            raise ConfigError("would let the model say who the user is; hint it as just User")
        if is_model(hint):
            return self._model(hint)
        if get_origin(hint) in (Union, UnionType):
            self._strategies[hint] = {"deserialize": partial(self._read_union, get_args(hint))}
        if schema:
            _simplify(schema)
        return schema

    def _model(self, model: Any) -> JSONSchema:
        schema = model.model_json_schema()
        add_definitions(self.definitions, schema.pop("$defs", {}))
        # As JSON text, because a strict model takes a date as a string only from that.
        self._strategies[model] = {
            "deserialize": lambda value: model.model_validate_json(json.dumps(value))
        }
        if "$ref" not in schema:
            add_definitions(self.definitions, {model.__name__: schema})
        return JSONSchema(reference=schema.get("$ref", f"#/$defs/{model.__name__}"))

    def _read_union(self, members: tuple[Any, ...], value: Any) -> Any:
        """mashumaro takes the first member that it can force the value into, so that `"ab"`
        would arrive as `["a", "b"]` for `list[str] | str`."""
        if value is None or (type(value) in members and not isinstance(value, str)):
            return value
        choices = sorted((m for m in members if m is not NoneType), key=lambda m: m is str)
        if len(choices) == 1:
            return self.reader(choices[0])(value)
        readings, faults = [], []
        for member in choices:
            try:
                plain = as_plain(read := self.reader(member)(value))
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
        # A key is always a string in JSON, so no object could pass.
        schema.propertyNames = JSONSchema(pattern="^-?[0-9]+$")
    elif names and names.to_dict() == {"type": "string"}:
        schema.propertyNames = None

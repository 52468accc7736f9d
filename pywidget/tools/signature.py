"""A function's parameters as a JSON Schema, and JSON arguments as its parameters."""

import inspect
import json
from collections.abc import Callable
from contextlib import suppress
from types import NoneType, UnionType
from typing import Any, Literal, Union, get_args, get_origin, get_type_hints

from ..errors import ConfigError
from ..shapes import JsonObject
from .user import User

_JSON_TYPES: dict[Any, str] = {
    str: "string",
    int: "integer",
    float: "number",
    bool: "boolean",
    NoneType: "null",
    list: "array",
    dict: "object",
}
_SUPPORTED = "str, int, float, bool, Literal, list, dict with str keys, or a union of those"


class Signature:
    def __init__(self, function: Callable[..., Any]) -> None:
        """Raises ConfigError with every problem of the signature."""
        try:
            self._hints = get_type_hints(function)
        except (NameError, AttributeError, SyntaxError, TypeError) as error:
            raise ConfigError(f"a type hint cannot be resolved: {error}") from error
        declared = inspect.signature(function).parameters.values()
        self.user_parameters = [
            each.name for each in declared if self._hints.get(each.name) is User and _by_name(each)
        ]
        parameters = [each for each in declared if each.name not in self.user_parameters]
        properties, problems = {}, []
        for parameter in parameters:
            try:
                properties[parameter.name] = self._describe(parameter)
            except ConfigError as error:
                problems.append(f"parameter {parameter.name} {error}")
        if problems:
            raise ConfigError("; ".join(problems))
        self.schema: JsonObject = {
            "type": "object",
            "properties": properties,
            "required": [each.name for each in parameters if each.default is each.empty],
            "additionalProperties": False,
        }

    def convert(self, arguments: JsonObject) -> JsonObject:
        """Keyword arguments from JSON that has passed the schema."""
        return {name: _convert(self._hints[name], value) for name, value in arguments.items()}

    def _describe(self, parameter: inspect.Parameter) -> JsonObject:
        if not _by_name(parameter):
            raise ConfigError("cannot be passed by name")
        if parameter.name not in self._hints:
            raise ConfigError("has no type hint")
        schema = _schema(self._hints[parameter.name])
        # A default that JSON cannot express still applies; the model is just not told.
        with suppress(TypeError, ValueError):
            schema["default"] = json.loads(json.dumps(parameter.default, allow_nan=False))
        return schema


def _by_name(parameter: inspect.Parameter) -> bool:
    return parameter.kind in (parameter.POSITIONAL_OR_KEYWORD, parameter.KEYWORD_ONLY)


def _schema(hint: Any) -> JsonObject:
    origin, arguments = get_origin(hint), get_args(hint)
    if hint is Any:
        return {}
    if origin in (Union, UnionType):
        return {"anyOf": [_schema(member) for member in arguments]}
    if origin is Literal:
        first, *others = {_schema(type(choice))["type"] for choice in arguments}
        return ({} if others else {"type": first}) | {"enum": list(arguments)}
    if list in (hint, origin):
        return {"type": "array", "items": _schema(arguments[0]) if arguments else {}}
    if origin is dict and arguments and arguments[0] is str:
        return {"type": "object", "additionalProperties": _schema(arguments[1])}
    if isinstance(hint, type) and hint in _JSON_TYPES:
        return {"type": _JSON_TYPES[hint]}
    raise ConfigError(f"has the type {inspect.formatannotation(hint)}; use {_SUPPORTED}")


def _convert(hint: Any, value: Any) -> Any:
    # JSON has one kind of number, so 2.0 is a valid integer and 2 a valid float.
    options = get_args(hint) if get_origin(hint) in (Union, UnionType) else (hint,)
    if type(value) in options:
        return value
    for option in options:
        origin, arguments = get_origin(option), get_args(option)
        if option is int and type(value) is float and value.is_integer():
            return int(value)
        if option is float and type(value) is int:
            return float(value)
        if origin is Literal and value in arguments:
            return arguments[arguments.index(value)]
        if origin is list and arguments and type(value) is list:
            return [_convert(arguments[0], item) for item in value]
        if origin is dict and type(value) is dict:
            return {key: _convert(arguments[1], item) for key, item in value.items()}
    return value

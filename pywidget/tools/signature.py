"""A function's parameters as a JSON Schema, and JSON arguments as its parameters."""

# ruff: noqa: PLC0415 (the libraries are slow to import, and the agent's worker has neither)

import inspect
import json
from collections.abc import Callable
from contextlib import suppress
from typing import Any, get_type_hints

from ..errors import ConfigError, ToolError
from ..shapes import JsonObject
from .results import as_plain
from .user import User

_SCALARS = {str: "string", int: "integer", float: "number", bool: "boolean"}


class Signature:
    def __init__(self, function: Callable[..., Any]) -> None:
        """Raises ConfigError with every problem of the signature."""
        try:
            self._hints = get_type_hints(function)
        except (NameError, AttributeError, SyntaxError, TypeError) as error:
            raise ConfigError(f"a type hint cannot be resolved: {error}") from error
        self._name = function.__name__
        self._readers: dict[str, Callable[[Any], Any]] = {}
        self._definitions: JsonObject = {}
        declared = inspect.signature(function).parameters.values()
        self.description = inspect.getdoc(function) or ""
        self._notes: dict[str, str] = {}
        if "\n" in self.description:
            from .docstrings import split_docstring

            names = [each.name for each in declared]
            self.description, self._notes = split_docstring(self.description, names)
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
            **({"$defs": self._definitions} if self._definitions else {}),
        }

    def convert(self, arguments: JsonObject) -> JsonObject:
        """Keyword arguments from JSON that has passed the schema."""
        return {name: self._convert(name, value) for name, value in arguments.items()}

    def _convert(self, name: str, value: Any) -> Any:
        try:
            return self._readers[name](value)
        except (ValueError, ArithmeticError, LookupError) as error:
            # A schema lets through a day that does not exist, or what a class itself refuses.
            problem = f"Invalid arguments for {self._name}. arguments.{name}: {error}"
            raise ToolError(problem) from error

    def _describe(self, parameter: inspect.Parameter) -> JsonObject:
        if not _by_name(parameter):
            raise ConfigError("cannot be passed by name")
        if parameter.name not in self._hints:
            raise ConfigError("has no type hint")
        schema, self._readers[parameter.name] = self._describe_hint(self._hints[parameter.name])
        if note := self._notes.get(parameter.name):
            schema["description"] = note
        if parameter.default is not parameter.empty:
            # A default that JSON cannot express still applies; the model is just not told.
            with suppress(TypeError, ValueError):
                default = json.dumps(as_plain(parameter.default, _no_sentinel), allow_nan=False)
                schema["default"] = json.loads(default)
        return schema

    def _describe_hint(self, hint: Any) -> tuple[JsonObject, Callable[[Any], Any]]:
        if isinstance(hint, type) and hint in _SCALARS:
            return {"type": _SCALARS[hint]}, hint
        from .hints import add_definitions, describe

        schema, read = describe(hint)
        add_definitions(self._definitions, schema.pop("$defs", {}))
        return schema, read


def _by_name(parameter: inspect.Parameter) -> bool:
    return parameter.kind in (parameter.POSITIONAL_OR_KEYWORD, parameter.KEYWORD_ONLY)


def _no_sentinel(value: Any) -> Any:
    """Its text is an address in memory, which would differ from build to build."""
    if repr(value) == object.__repr__(value):
        raise TypeError
    return value

"""A function's parameters as a JSON Schema, and JSON arguments as its parameters."""

# ruff: noqa: PLC0415 (the libraries are slow to import, and the agent's worker has neither)

import inspect
import json
import math
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from typing import Annotated, Any, get_args, get_origin, get_type_hints

from ...errors import ConfigError, ToolError
from ...protocol.json_codec import JsonObject
from ..checking.argument import Argument, Faults, InvalidArgumentError, add_definitions, path_text
from .results import as_plain
from .upload import describe_upload
from .user import User

_SCALARS = {str: "string", int: "integer", float: "number", bool: "boolean"}
_PLAIN_DEFAULTS = (str, int, float, bool, type(None))
_MAX_FAULTS = 5


class Signature:
    def __init__(self, function: Callable[..., Any], name: str) -> None:
        """Raises ConfigError with every problem of the signature."""
        try:
            self._hints = get_type_hints(function, include_extras=True)
        except (NameError, AttributeError, SyntaxError, TypeError) as error:
            raise ConfigError(f"a type hint cannot be resolved: {error}") from error
        self._name = name
        self._arguments: dict[str, Argument] = {}
        self._required: list[str] = []
        self._definitions: JsonObject = {}
        declared = inspect.signature(function).parameters.values()
        self.description = inspect.getdoc(function) or ""
        self._notes: dict[str, str] = {}
        if "\n" in self.description:
            from .docstrings import split_docstring

            names = [each.name for each in declared]
            self.description, self._notes = split_docstring(self.description, names)
        self.user_parameters = [
            each.name
            for each in declared
            if _is_user(self._hints.get(each.name)) and _by_name(each)
        ]
        problems = []
        for parameter in (each for each in declared if each.name not in self.user_parameters):
            try:
                self._arguments[parameter.name] = self._describe(parameter)
            except ConfigError as error:
                problems.append(f"parameter {parameter.name} {error}")
        if problems:
            raise ConfigError("; ".join(problems))
        self.schema: JsonObject = {
            "type": "object",
            "properties": {each.key: each.schema for each in self._arguments.values()},
            "required": self._required,
            "additionalProperties": False,
            **({"$defs": self._definitions} if self._definitions else {}),
        }

    def convert(self, given: JsonObject) -> JsonObject:
        """Keyword arguments from JSON that has passed the schema."""
        converted = {}
        for name, argument in self._arguments.items():
            try:
                if argument.key in given:
                    converted[name] = argument.read(given[argument.key])
                elif argument.make_default:
                    converted[name] = argument.make_default()
            except (ValueError, ArithmeticError, LookupError) as error:
                # A schema lets through what a validator or a class itself refuses.
                faults: Faults = [((), str(error))]
                if isinstance(error, InvalidArgumentError):
                    faults = error.faults[:_MAX_FAULTS]
                said = "; ".join(f"{path_text([argument.key, *at])}: {why}" for at, why in faults)
                raise ToolError(f"Invalid arguments for {self._name}. {said}") from error
        return converted

    def _describe(self, parameter: inspect.Parameter) -> Argument:
        if not _by_name(parameter):
            raise ConfigError("cannot be passed by name")
        if parameter.name not in self._hints:
            advice = "; for a method, use tool(instance.method)" * (
                parameter.name in ("self", "cls")
            )
            raise ConfigError(f"has no type hint{advice}")
        if parameter.default is ...:
            # As in FastAPI and pydantic.
            parameter = parameter.replace(default=parameter.empty)
        argument = _describe_hint(parameter, self._hints[parameter.name])
        if any(argument.key == other.key for other in self._arguments.values()):
            raise ConfigError(f"is one of two that the model would know as {argument.key}")
        schema = argument.schema
        add_definitions(self._definitions, schema.pop("$defs", {}))
        notes = [schema.get("description"), self._notes.get(parameter.name)]
        if description := "\n".join(dict.fromkeys(filter(None, notes))):
            schema["description"] = description
        if parameter.default is not parameter.empty and not argument.has_field_default:
            # A default that JSON cannot express still applies; the model is just not told.
            with suppress(TypeError, ValueError):
                schema["default"] = json.loads(
                    json.dumps(as_plain(parameter.default, _has_no_json), allow_nan=False)
                )
            return replace(argument, make_default=None)
        if not argument.make_default:
            self._required.append(argument.key)
        return argument


def _describe_hint(parameter: inspect.Parameter, hint: Any) -> Argument:
    plain = parameter.default is parameter.empty or type(parameter.default) in _PLAIN_DEFAULTS
    if plain and isinstance(hint, type) and hint in _SCALARS:
        return Argument(parameter.name, {"type": _SCALARS[hint]}, hint)
    if upload := describe_upload(parameter.name, hint):
        return upload
    from .hints import describe

    return describe(parameter, hint)


def _is_user(hint: Any) -> bool:
    return (get_args(hint)[0] if get_origin(hint) is Annotated else hint) is User


def _by_name(parameter: inspect.Parameter) -> bool:
    return parameter.kind in (parameter.POSITIONAL_OR_KEYWORD, parameter.KEYWORD_ONLY)


def _has_no_json(value: Any) -> bool:
    if isinstance(value, float):
        return not math.isfinite(value)
    # A sentinel's text is an address in memory, which would differ from build to build.
    return repr(value) == object.__repr__(value)

"""A JSON Schema as the fields of a form, and what the user has typed as JSON."""

import json
import math
from collections.abc import Mapping
from typing import Any

from ..errors import ConfigError
from ..events import InquiryField
from ..protocol.json_codec import JsonObject
from ..tools.functions.results import as_plain
from .typed import InvalidValueError

ONLY_FIELD = "value"

_BOOLEANS = {"true": True, "yes": True, "false": False, "no": False}
_KINDS: dict[Any, Any] = {"string": "text"} | {k: k for k in ("integer", "number", "boolean")}


def as_entered(value: Any) -> str:
    """A value as a field holds it."""
    plain = as_plain(value)
    return "" if plain is None else plain if isinstance(plain, str) else json.dumps(plain)


class Form:
    def __init__(self, schema: JsonObject) -> None:
        self._definitions = schema.get("$defs", {})
        schema = self._plain(schema)
        self._is_record = "properties" in schema
        members = schema["properties"] if self._is_record else {ONLY_FIELD: schema}
        self._required = schema.get("required", ()) if self._is_record else members
        self._members = {name: self._plain(member) for name, member in members.items()}
        self.fields = tuple(self._field(*each) for each in self._members.items())

    def read(self, entered: Mapping[str, str]) -> Any:
        """Raises InvalidValueError."""
        values = {}
        for field in self.fields:
            text, schema = entered.get(field.name, "").strip(), self._members[field.name]
            # A checkbox that is not ticked sends nothing.
            text = "false" if field.kind == "boolean" and field.name not in entered else text
            if text:
                values[field.name] = _value(field, schema, text)
            elif field.required:
                raise InvalidValueError((field.name,), "An answer is needed.")
            elif schema.get("nullable") or field.kind == "text":
                values[field.name] = None if schema.get("nullable") else ""
        return values if self._is_record else values[ONLY_FIELD]

    def _plain(self, schema: JsonObject) -> JsonObject:
        """With a reference replaced by what it names, and "X or null" by X."""
        rest = {key: value for key, value in schema.items() if key not in ("$ref", "anyOf")}
        if "$ref" in schema:
            target = self._definitions[schema["$ref"].rpartition("/")[2]]
            # Its title and its description are the type's, and say nothing of this field.
            return self._plain(target | {"title": "", "description": ""} | rest)
        others = [each for each in schema.get("anyOf", ()) if each != {"type": "null"}]
        rest |= {"nullable": True} if len(others) < len(schema.get("anyOf", ())) else {}
        # pydantic takes a Decimal as a number or as text, and only text is exact.
        others = [each for each in others if each.get("type") == "string"][:1] or others
        return self._plain(others[0] | rest) if len(others) == 1 else rest

    def _field(self, name: str, schema: JsonObject) -> InquiryField:
        kind: Any = (
            "date" if schema.get("format") == "date" else _KINDS.get(str(schema.get("type")))
        )
        if choices := tuple(map(as_entered, _choices(schema))):
            kind = "choice"
        if not kind:
            raise ConfigError(
                f"ask cannot show {name}: a field is text, a number, a date, a bool or a choice."
            )
        label = schema.get("title") or name.replace("_", " ").capitalize()
        return InquiryField(
            name,
            label if self._is_record else "",
            kind,
            name in self._required and not schema.get("nullable"),
            as_entered(schema.get("default")),
            choices,
            schema.get("description", ""),
        )


def _choices(schema: JsonObject) -> list[Any]:
    listed = [schema["const"]] if "const" in schema else schema.get("enum", ())
    return [each for each in listed if each is not None]


def _value(field: InquiryField, schema: JsonObject, text: str) -> Any:
    if field.kind == "choice":
        return next((each for each in _choices(schema) if as_entered(each).strip() == text), text)
    if field.kind == "boolean":
        if text.lower() not in _BOOLEANS:
            raise InvalidValueError((field.name,), f"{text!r} is neither yes nor no.")
        return _BOOLEANS[text.lower()]
    if field.kind not in ("integer", "number"):
        return text
    try:
        number = int(text) if field.kind == "integer" else float(text)
        if math.isfinite(number):
            return number
    except (ValueError, OverflowError):
        pass
    wanted = "a whole number" if field.kind == "integer" else "a number"
    raise InvalidValueError((field.name,), f"{text!r} is not {wanted}.")

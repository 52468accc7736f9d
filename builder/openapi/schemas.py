"""From a specification's schemas to the JSON Schema of what a request may hold.

Only the keywords named here are copied, so examples and extensions are never published.
"""

import json
import math
import re
from collections import deque
from collections.abc import Callable, Iterator
from copy import deepcopy
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Any

from jsonschema import Draft202012Validator
from jsonschema.exceptions import best_match

from pywidget.protocol.json_codec import JsonObject
from pywidget.tools.openapi.operation import SECRET_NAME

from .document import Node, UnsupportedError

_MAX_DEPTH = 25
_MAX_REFERENCED_CHARACTERS = 50_000
"""In some APIs each schema leads to all the others. What lies beyond is left to the server."""
_NOT_PUBLISHED = {"description": "This part of the schema is not published."}

_NUMBERS = ("minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum", "multipleOf")
_COUNTS = tuple(
    f"{end}{what}" for what in ("Length", "Items", "Properties") for end in ("min", "max")
)
_RULES = frozenset((*_NUMBERS, *_COUNTS, "type", "format", "pattern", "uniqueItems"))
_ONE_SCHEMA = (
    *("items", "contains", "additionalProperties", "unevaluatedProperties", "propertyNames"),
    *("not", "if", "then", "else"),
)
_META = Draft202012Validator(Draft202012Validator.META_SCHEMA)


@dataclass(frozen=True, slots=True)
class _Definition:
    schema: Any
    characters: int
    references: tuple[str, ...]


class Schemas:
    def __init__(self, words: Callable[[Any], str], file_schema: JsonObject) -> None:
        """`words` gives what is published of a description."""
        self._file_schema = file_schema
        self._words = words
        self._names: dict[tuple[Path, tuple[str | int, ...], bool], str] = {}
        self._targets: dict[str, tuple[Node, bool]] = {}
        self._definitions: dict[str, _Definition] = {}

    def convert(self, node: Node, *, with_files: bool = False) -> JsonObject:
        """A `$ref` in the result needs `definitions_for`."""
        schema = self._convert(node, with_files, 0)
        return schema if isinstance(schema, dict) else {} if schema else {"not": {}}

    def definitions_for(self, schema: JsonObject) -> JsonObject:
        """The nearest first, while there is room."""
        found: JsonObject = {}
        waiting, room = deque(_references(schema)), _MAX_REFERENCED_CHARACTERS
        direct = set(waiting)
        while waiting:
            if (name := waiting.popleft()) in found or name not in self._targets:
                continue
            definition = self._definition(name)
            if definition.characters > room and name not in direct:
                found[name] = _NOT_PUBLISHED
                continue
            found[name], room = definition.schema, room - definition.characters
            waiting += definition.references
        return found

    def _definition(self, name: str) -> _Definition:
        if name not in self._definitions:
            schema = self._convert(*self._targets[name], 0)
            size = len(json.dumps(schema))
            self._definitions[name] = _Definition(schema, size, tuple(_references(schema)))
        return self._definitions[name]

    def _reference(self, node: Node, with_files: bool) -> str:
        node.resolved()  # Refuses a circle that has nothing but references.
        target = node.document.target(node["$ref"])
        if (key := (target.file, target.keys, with_files)) not in self._names:
            name = re.sub(r"[^\w.-]", "_", str((target.file.stem, *target.keys)[-1]), flags=re.A)
            name += f"-{len(self._targets)}" if name in self._targets else ""
            self._names[key], self._targets[name] = name, (target, with_files)
        return f"#/$defs/{self._names[key]}"

    def _convert(
        self, node: Node, with_files: bool, depth: int, read_only: frozenset[str] = frozenset()
    ) -> Any:
        if isinstance(node.value, bool):
            return node.value
        if depth > _MAX_DEPTH:
            raise UnsupportedError(f"a schema of it is more than {_MAX_DEPTH} levels deep")
        given = node.members
        read_only |= set(_read_only(node))

        def inner(child: Node, left_out: frozenset[str] = frozenset()) -> Any:
            return self._convert(child, with_files, depth + 1, left_out)

        is_upload = with_files and is_file(given)
        schema = deepcopy(self._file_schema) if is_upload else _own_rules(node)
        if "$ref" in given:
            schema["$ref"] = self._reference(node, with_files)
        for key in ("properties", "patternProperties"):
            if named := {n: inner(each) for n, each in node[key].items() if n not in read_only}:
                schema[key] = named
        # A property that says `required: true` of itself is a common slip, and harms nothing.
        if not isinstance(given.get("required"), bool):
            names = dict.fromkeys(str(each.value) for each in node["required"])
            if required := [name for name in names if name not in read_only]:
                schema["required"] = required
        schema |= {key: inner(node[key]) for key in _ONE_SCHEMA if given.get(key) is not None}
        if given.get("prefixItems"):
            schema["prefixItems"] = [inner(each) for each in node["prefixItems"]]
        for key in ("allOf", "anyOf", "oneOf"):
            if not (parts := [inner(each, read_only) for each in node[key]]):
                continue
            # The members of a oneOf often overlap, and it is the server that tells them apart.
            if key == "oneOf" and "anyOf" in schema:
                schema.setdefault("allOf", []).append({"anyOf": parts})
            else:
                schema["anyOf" if key == "oneOf" else key] = parts
        match schema.get("anyOf"):
            # Pydantic's way to write `X | None`. The shorter way leaves room for more operations.
            case [{"type": str()} as only, {"type": "null"}] if not only.keys() & schema.keys():
                del schema["anyOf"]
                schema |= _or_null(only)
        if given.get("nullable") is True:
            schema = _or_null(schema)
        if description := self._words(given.get("description")):
            schema["description"] = description
        return schema


def is_file(schema: JsonObject) -> bool:
    if schema.get("type") == "file" or schema.get("format") == "binary":
        return True
    media_type = schema.get("contentMediaType")
    return bool(media_type) and media_type != "application/json" and "contentEncoding" not in schema


def _own_rules(node: Node) -> JsonObject:
    given = node.members
    rules = {key: value for key, value in given.items() if key in _RULES and value is not None}
    if rules.get("type") == "file":
        rules["type"] = "string"
    for bound, exclusive in (("minimum", "exclusiveMinimum"), ("maximum", "exclusiveMaximum")):
        # In 3.0 it is a flag beside the bound.
        if isinstance(rules.get(exclusive), bool) and rules.pop(exclusive) and bound in rules:
            rules[exclusive] = rules.pop(bound)
    for key in _NUMBERS:
        if isinstance(number := rules.get(key), float):
            if not math.isfinite(number):
                del rules[key]
            elif number.is_integer() and abs(number) < 2**53:
                rules[key] = int(number)
    if fault := _fault_in(json.dumps(rules)):
        raise node[fault[0]].fault(fault[1])
    if choices := [each.value for each in node["enum"]]:
        # Unquoted in YAML, the choices of a string are read as numbers or booleans.
        is_text = rules.get("type") == "string"
        rules["enum"] = [
            json.dumps(each) if is_text and isinstance(each, int | float) else each
            for each in choices
        ]
    if "const" in given:
        rules["const"] = given["const"]
    name = str(node.keys[-1]) if node.keys else ""
    is_secret = given.get("writeOnly") or given.get("format") == "password"
    if given.get("default") is not None and not (is_secret or SECRET_NAME.search(name)):
        rules["default"] = given["default"]
    return rules


@lru_cache(maxsize=4096)
def _fault_in(rules_json: str) -> tuple[str, str] | None:
    """The keyword, and what is wrong with it."""
    fault = best_match(_META.iter_errors(json.loads(rules_json)))
    return (str(fault.absolute_path[0]), fault.message) if fault else None


def _read_only(node: Node, depth: int = 0) -> Iterator[str]:
    """The properties that only a response has, which a request leaves out even if `required`."""
    if not isinstance(node.value, dict) or depth > _MAX_DEPTH:
        return
    for name, each in node["properties"].items():
        if isinstance(each.value, dict) and _is_read_only(each):
            yield name
    for part in node["allOf"]:
        yield from _read_only(part.resolved(), depth + 1)


def _is_read_only(node: Node) -> bool:
    if node.value.get("readOnly") is True:
        return True
    target = node.resolved().value
    return isinstance(target, dict) and target.get("readOnly") is True


def _or_null(schema: JsonObject) -> JsonObject:
    if schema.keys() & {"$ref", "allOf", "anyOf", "not", "const"}:
        return {"anyOf": [schema, {"type": "null"}]}
    if isinstance(schema.get("type"), str) and schema["type"] != "null":
        schema["type"] = [schema["type"], "null"]
    if None not in schema.get("enum", [None]):
        schema["enum"].append(None)
    return schema


def _references(schema: Any) -> list[str]:
    return re.findall(r'"\$ref": "#/\$defs/([^"]+)"', json.dumps(schema))

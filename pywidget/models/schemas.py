"""A tool's schema with its references written out, since some servers drop `$ref` unread."""

import json
from contextlib import suppress
from dataclasses import replace
from typing import Any
from urllib.parse import unquote

from ..protocol.json_codec import JsonObject
from ..protocol.stream import ModelTool

# Each level of references can double the size, so a small schema could fill the memory.
_MAX_CHARACTERS_OF_ONE = 50_000
_MAX_CHARACTERS = 500_000
_MAX_DEPTH = 100
_DEFINITIONS = ("$defs", "definitions")
_NAMED_SCHEMAS = ("properties", "patternProperties", "dependentSchemas")
_VALUES = ("const", "default", "enum", "examples")


class _TooLargeError(Exception):
    pass


def with_inlined_schemas(tools: tuple[ModelTool, ...]) -> tuple[ModelTool, ...]:
    """A reference that leads back to itself stays, and so do the definitions that it needs."""
    sent, room = [], _MAX_CHARACTERS
    for tool in tools:
        schema = tool.input_schema
        if room > 0 and '"$ref"' in json.dumps(schema):
            inliner = _Inliner(schema, allowed := min(room, _MAX_CHARACTERS_OF_ONE))
            with suppress(_TooLargeError):
                schema = inliner.whole()
            room -= allowed - inliner.room
        sent.append(tool if schema is tool.input_schema else replace(tool, input_schema=schema))
    return tuple(sent)


class _Inliner:
    def __init__(self, root: JsonObject, max_characters: int) -> None:
        self._root = root
        self.room = max_characters
        self._left_a_reference = False

    def whole(self) -> JsonObject:
        result: JsonObject = self._copy(self._counted(self._root), ("#",), 0)
        kept = _DEFINITIONS if self._left_a_reference else ()
        return result | {key: self._root[key] for key in kept if key in self._root}

    def _copy(self, node: Any, inside: tuple[str, ...], depth: int) -> Any:
        """`inside` holds the references that are being written out around this node."""
        if depth > _MAX_DEPTH:
            raise _TooLargeError
        if isinstance(node, list):
            return [self._copy(item, inside, depth + 1) for item in node]
        if not isinstance(node, dict):
            return node
        match node:
            # Older generators wrap a reference like this to give it a description.
            case {"allOf": [{"$ref": str()} as only], **rest} if "$ref" not in rest:
                node = only | rest
        result: JsonObject = {}
        for key, value in node.items():
            if key == "$ref" and isinstance(target := self._target(value, inside), dict):
                result = self._copy(target, (*inside, value), depth + 1) | result
            elif key in _NAMED_SCHEMAS and isinstance(value, dict):
                result[key] = {n: self._copy(each, inside, depth + 2) for n, each in value.items()}
            elif key not in _DEFINITIONS:
                self._left_a_reference |= key == "$ref"
                result[key] = value if key in _VALUES else self._copy(value, inside, depth + 1)
        return result

    def _target(self, reference: Any, inside: tuple[str, ...]) -> Any:
        if not (isinstance(reference, str) and reference.startswith("#/")) or reference in inside:
            return None
        target: Any = self._root
        try:
            for step in unquote(reference).split("/")[1:]:
                key = step.replace("~1", "/").replace("~0", "~")
                target = target[int(key) if isinstance(target, list) else key]
        except (LookupError, TypeError, ValueError):
            return None
        return self._counted(target)

    def _counted(self, schema: Any) -> Any:
        self.room -= len(json.dumps(schema))
        if self.room < 0:
            raise _TooLargeError
        return schema

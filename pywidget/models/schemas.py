"""A tool's schema with its references written out, since some servers drop `$ref` unread."""

import json
from typing import Any
from urllib.parse import unquote

from ..shapes import JsonObject

# Each level of references can double the size, so a small schema could fill the memory.
_MAX_GROWTH = 10
_MAX_DEPTH = 100
_DEFINITIONS = ("$defs", "definitions")
_NAMED_SCHEMAS = ("properties", "patternProperties", "dependentSchemas")
_VALUES = ("const", "default", "enum", "examples")


class _TooLargeError(Exception):
    pass


def inlined(schema: JsonObject) -> JsonObject:
    """A reference that leads back to itself stays, and so do the definitions that it needs."""
    if '"$ref"' not in (text := json.dumps(schema)):
        return schema
    inliner = _Inliner(schema, len(text) * _MAX_GROWTH)
    try:
        result: JsonObject = inliner.copy(schema, ("#",), 0)
    except _TooLargeError:
        return schema
    kept = _DEFINITIONS if inliner.left_a_reference else ()
    return result | {key: schema[key] for key in kept if key in schema}


class _Inliner:
    def __init__(self, root: JsonObject, max_characters: int) -> None:
        self._root = root
        self._room = max_characters
        self.left_a_reference = False

    def copy(self, node: Any, inside: tuple[str, ...], depth: int) -> Any:
        """`inside` holds the references that are being written out around this node."""
        if depth > _MAX_DEPTH:
            raise _TooLargeError
        if isinstance(node, list):
            return [self.copy(item, inside, depth + 1) for item in node]
        if not isinstance(node, dict):
            return node
        match node:
            # Older generators wrap a reference like this to give it a description.
            case {"allOf": [{"$ref": str()} as only], **rest} if "$ref" not in rest:
                node = only | rest
        result: JsonObject = {}
        for key, value in node.items():
            if key == "$ref" and isinstance(target := self._target(value, inside), dict):
                result = self.copy(target, (*inside, value), depth + 1) | result
            elif key in _NAMED_SCHEMAS and isinstance(value, dict):
                result[key] = {n: self.copy(each, inside, depth + 2) for n, each in value.items()}
            elif key not in _DEFINITIONS:
                self.left_a_reference |= key == "$ref"
                result[key] = value if key in _VALUES else self.copy(value, inside, depth + 1)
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
        self._room -= len(json.dumps(target))
        if self._room < 0:
            raise _TooLargeError
        return target

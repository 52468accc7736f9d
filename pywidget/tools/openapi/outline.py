"""As much of an operation's schema as fits in a result, with a way to ask for the rest."""

from collections.abc import Iterator
from typing import Any

from ...errors import ToolError
from ...protocol.json_codec import JsonObject, dumps
from .cutting import cut

_MAX_LEVELS = 12
_SHORT_DESCRIPTION_CHARACTERS = 100
_BRANCHES = ("allOf", "anyOf", "prefixItems")
_INNER = ("items", "additionalProperties")
_OMITTED = "not shown; ask for this `part`"


class _TooLongError(Exception):
    pass


def outline(schema: JsonObject, part: str, max_bytes: int) -> str:
    """`part` is the names of properties with dots between them, or empty for the whole."""
    definitions = schema.get("$defs", {})
    found = list(_parts(schema, part, definitions, set())) if part else [schema]
    if not found:
        raise ToolError(f"The arguments have no part named {part}.")
    root = found[0] if len(found) == 1 else {"anyOf": found}
    tries = [(_MAX_LEVELS, None)] + [
        (n, _SHORT_DESCRIPTION_CHARACTERS) for n in (12, 6, 4, 3, 2, 1)
    ]
    for levels, characters in tries:
        try:
            text = dumps(_Writer(definitions, characters, max_bytes).write(root, levels, ()))
        except (_TooLongError, RecursionError):
            continue
        if len(text.encode()) <= max_bytes:
            return text
    return cut(dumps({key: value for key, value in root.items() if key != "$defs"}), max_bytes)


class _Writer:
    def __init__(self, definitions: JsonObject, characters: int | None, room: int) -> None:
        self._definitions = definitions
        self._characters = characters
        self._room = room

    def write(self, schema: Any, levels: int, inside: tuple[str, ...]) -> Any:
        """`inside` holds the references that are being written out around this schema."""
        self._room -= len("{},")
        if self._room < 0:
            raise _TooLongError
        if not isinstance(schema, dict):
            return schema
        result: JsonObject = {}
        for key, value in schema.items():
            if key == "$ref" and value not in inside:
                target = self.write(_target(value, self._definitions), levels, (*inside, value))
                result = (target if isinstance(target, dict) else {}) | result
            elif key == "$ref" or (key == "properties" and not levels):
                result["properties"] = _OMITTED
            elif key == "properties":
                result[key] = {n: self.write(each, levels - 1, inside) for n, each in value.items()}
            elif key in _BRANCHES:
                result[key] = [self.write(each, levels, inside) for each in value]
            elif key in _INNER:
                result[key] = self.write(value, levels, inside)
            elif key == "description" and self._characters and len(value) > self._characters:
                result[key] = f"{value[: self._characters]}…"
            elif key != "$defs":
                result[key] = value
        return result


def _target(reference: str, definitions: JsonObject) -> Any:
    return definitions[reference.removeprefix("#/$defs/")]


def _parts(
    schema: Any, path: str, definitions: JsonObject, seen: set[tuple[int, str]]
) -> Iterator[JsonObject]:
    if not isinstance(schema, dict) or (id(schema), path) in seen:
        return
    seen.add((id(schema), path))
    for name, inner in schema.get("properties", {}).items():
        if path == name and isinstance(inner, dict):
            yield inner
        elif path.startswith(f"{name}."):
            yield from _parts(inner, path.removeprefix(f"{name}."), definitions, seen)
    same_level = [each for key in _BRANCHES for each in schema.get(key, ())]
    same_level += [schema.get(key) for key in _INNER]
    same_level += [_target(schema["$ref"], definitions)] if "$ref" in schema else []
    for each in same_level:
        yield from _parts(each, path, definitions, seen)

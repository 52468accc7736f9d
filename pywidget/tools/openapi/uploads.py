"""A file in a request: how the model gives one, and where its bytes come from."""

import mimetypes
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from typing import Any

from ...protocol.json_codec import JsonObject

NAME, TEXT, ATTACHED = "file_name", "file_text", "attached_file"

FindFile = Callable[[str], Awaitable[bytes]]
"""Gives the bytes of an attached file by its name, or raises ToolError."""


def file_schema(*, can_attach: bool) -> JsonObject:
    def closed(properties: JsonObject) -> JsonObject:
        rules = {"required": list(properties), "additionalProperties": False}
        return {"type": "object", "properties": properties, **rules}

    written = closed({NAME: {"type": "string", "minLength": 1}, TEXT: {"type": "string"}})
    attached = closed({ATTACHED: {"type": "string", "description": "Its name."}})
    return {"anyOf": [attached, written]} if can_attach else written


@dataclass(frozen=True, slots=True)
class FilePart:
    name: str
    media_type: str
    data: bytes


def is_file_value(value: Any) -> bool:
    """Whether it follows `file_schema`."""
    return isinstance(value, dict) and value.keys() in ({NAME, TEXT}, {ATTACHED})


async def file_from(value: JsonObject, find_file: FindFile) -> FilePart:
    if ATTACHED in value:
        name, unknown = str(value[ATTACHED]), "application/octet-stream"
        data = await find_file(name)
    else:
        name, unknown, data = str(value[NAME]), "text/plain", str(value[TEXT]).encode()
    # Only the suffix: the name "data:text/html,x" would be read as a URL that states its type.
    media_type, _ = mimetypes.guess_type(f"file.{name.rpartition('.')[2]}")
    return FilePart(name, media_type or unknown, data)

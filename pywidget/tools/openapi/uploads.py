"""A file in a request: how the model gives one, and where its bytes come from."""

from dataclasses import dataclass
from pathlib import PurePosixPath
from typing import Any

from ...protocol.json_codec import JsonObject

NAME, TEXT = "file_name", "file_text"
FILE_SCHEMA: JsonObject = {
    "type": "object",
    "properties": {NAME: {"type": "string", "minLength": 1}, TEXT: {"type": "string"}},
    "required": [NAME, TEXT],
    "additionalProperties": False,
}

_MEDIA_TYPES = {
    ".csv": "text/csv",
    ".html": "text/html",
    ".json": "application/json",
    ".md": "text/markdown",
    ".svg": "image/svg+xml",
    ".xml": "application/xml",
}


@dataclass(frozen=True, slots=True)
class FilePart:
    name: str
    media_type: str
    data: bytes


async def file_in(value: Any) -> FilePart | None:
    """None unless the value follows FILE_SCHEMA. Nothing else makes the bytes of an upload."""
    if not (isinstance(value, dict) and value.keys() == {NAME, TEXT}):
        return None
    name = str(value[NAME])
    media_type = _MEDIA_TYPES.get(PurePosixPath(name).suffix.lower(), "text/plain")
    return FilePart(name, media_type, str(value[TEXT]).encode())

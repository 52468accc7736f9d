"""What the build publishes of an API."""

import re
from dataclasses import dataclass
from typing import Literal

from ..definition import ToolDefinition

BODY = "body"
"""The argument that holds a request's body."""
FORM = "application/x-www-form-urlencoded"
MULTIPART = "multipart/form-data"
SECRET_NAME = re.compile("key$|token|secret|passw", re.IGNORECASE)
"""A value with such a name is published without its default, and is not shown in an approval."""

Style = Literal[
    "simple", "label", "matrix", "form", "spaceDelimited", "pipeDelimited", "deepObject", "json"
]


@dataclass(frozen=True, slots=True)
class Parameter:
    key: str
    """The tool's argument."""
    name: str
    """In the request."""
    place: Literal["path", "query", "header"]
    style: Style
    explode: bool


@dataclass(frozen=True, slots=True)
class Body:
    kind: Literal["json", "form", "multipart", "text", "file"]
    media_type: str
    """Empty if it is that of the file."""
    fields: tuple[Parameter, ...] = ()
    """Those of a form that have a style of their own."""
    json_type: str = ""
    """Of a multipart body that can also be JSON, which it is when it has no file. A form has no
    way to say null or an empty list."""


@dataclass(frozen=True, slots=True)
class Operation:
    tool: ToolDefinition
    method: str
    path: str
    """From the root of the site, with {name} for each parameter."""
    parameters: tuple[Parameter, ...]
    body: Body | None
    accept: str
    record_path: str = ""
    """Of the GET that gives the record which a write acts on."""


@dataclass(frozen=True, slots=True)
class Entry:
    """An operation in the index, which is what a search reads."""

    name: str
    method: str
    path: str
    summary: str
    tags: tuple[str, ...]
    file: str
    """Has the `Operation`, among others."""


@dataclass(frozen=True, slots=True)
class Listing:
    """All that is needed before the first call."""

    operations: tuple[Operation, ...]
    """Those that every request offers."""
    max_result_bytes: int
    index: str | None = None
    """The file that has an `Entry` for each operation, if some have to be searched for."""
    overview: str = ""
    """Of those, for the model."""


def is_json(media_type: str) -> bool:
    return bool(re.match(r"[\w.-]+/([\w.-]+\+)?json\s*(;|$)", media_type, re.IGNORECASE))

"""The words with which a user is asked about a call: what it does, to which record, with what.

They come from the API and the specification, so they are in the site's language.
"""

import asyncio
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import islice, starmap
from typing import Any

from ...errors import ToolError
from ...protocol.json_codec import JsonObject, dumps
from ..functions.calling_page import Request, send
from .operation import BODY, SECRET_NAME, Operation
from .request import request_for
from .uploads import ATTACHED, FindFile, is_file_value

_LOOK_UP_SECONDS = 5
_MAX_FACTS = 2
_MAX_LINES = 20
_MAX_VALUE_CHARACTERS = 200
_NAMING_KEYS = ("displayname", "fullname", "name", "title", "subject", "label", "username", "login")


async def approval_words(operation: Operation, arguments: JsonObject, find_file: FindFile) -> str:
    """Raises ToolError for a request that cannot be made, so that nobody is asked about it."""
    await request_for(operation, arguments, find_file)
    in_path = tuple(each for each in operation.parameters if each.place == "path")
    record = {}
    if operation.record_path:
        read = replace(operation, path=operation.record_path, parameters=in_path, body=None)
        url = (await request_for(read, arguments, find_file)).url
        record = await _look_up(Request("GET", url, {"accept": "application/json"}, None))
    naming = next((k for n in _NAMING_KEYS for k in record if _plain(k) == n and record[k]), None)
    title = operation.tool.title or f"{operation.method} {operation.path}"
    ids = {each.key: arguments.get(each.key) for each in in_path}
    others = (
        (key, value)
        for key, value in record.items()
        if key not in (naming, *ids) and _plain(key) != "id" and value not in (None, "")
    )
    is_edit = operation.method in ("PUT", "PATCH") and operation.record_path == operation.path
    # An edit shows the record's values where they change.
    described = islice(others, 0 if is_edit and naming else _MAX_FACTS)
    facts = ", ".join(starmap(_line, [*ids.items(), *described]))
    given = [
        pair
        for key, value in arguments.items()
        if key not in ids
        for pair in _fields("" if operation.body and key == BODY else key, value)
    ]
    lines = list(_changes(record if is_edit else {}, given))
    if len(lines) > _MAX_LINES:
        lines[_MAX_LINES:] = [f"… +{len(lines) - _MAX_LINES}"]
    heading = f"{title}: {_shown(record[naming])}" if naming else title
    return "\n".join([heading, *([f"({facts})"] if facts else []), *lines])


async def _look_up(request: Request) -> JsonObject:
    """A record's simple fields. Empty if it cannot be had: the user is then asked without it."""
    record: Any = None
    with suppress(ToolError, ValueError, TimeoutError):
        async with asyncio.timeout(_LOOK_UP_SECONDS):
            record = (await send(request)).json()
    # Many APIs wrap it, as in {"data": …} or {"customer": …}.
    while isinstance(record, dict) and len(record) == 1:
        [inner] = record.values()
        if not isinstance(inner, dict):
            break
        record = inner
    return {
        key: value
        for key, value in (record.items() if isinstance(record, dict) else ())
        if not (isinstance(value, dict | list) or SECRET_NAME.search(key))
    }


def _fields(key: str, value: Any) -> Iterator[tuple[str, Any]]:
    """The fields of an object each by itself, as address.city."""
    if isinstance(value, dict) and value and not is_file_value(value):
        for name, inner in value.items():
            yield from _fields(f"{key}.{name}" if key else name, inner)
    else:
        yield key or BODY, value


def _changes(record: JsonObject, fields: list[tuple[str, Any]]) -> Iterator[str]:
    for key, value in fields:
        if key not in record:
            yield _line(key, value)
        elif record[key] != value:
            yield f"{_line(key, record[key])} → {_shown(value)}"


def _line(key: str, value: Any) -> str:
    return f"{_short(key)}: {_shown(value)}"


def _plain(key: str) -> str:
    return key.replace("_", "").lower()


def _shown(value: Any) -> str:
    """As JSON, so that a record's text cannot pass for a line of the question."""
    if is_file_value(value) and ATTACHED in value:
        value = value[ATTACHED]
    return dumps(_short(value)) if isinstance(value, str) else _short(dumps(value))


def _short(text: str) -> str:
    text = " ".join(text.split())
    return text if len(text) <= _MAX_VALUE_CHARACTERS else f"{text[:_MAX_VALUE_CHARACTERS]}…"

"""The words with which a user is asked about a call: what it does, and to which record.

They come from the API and the specification, so they are in the site's language.
"""

import asyncio
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import islice
from typing import Any

from ...errors import ToolError
from ...protocol.json_codec import JsonObject, dumps
from ..functions.calling_page import Request, send
from .operation import BODY, SECRET_NAME, Operation
from .request import request_for
from .uploads import FindFile

_LOOK_UP_SECONDS = 5
_MAX_FACTS = 3
_MAX_VALUE_CHARACTERS = 80
_NAMING_KEYS = ("displayname", "fullname", "name", "title", "subject", "label", "username", "login")


async def approval_words(operation: Operation, arguments: JsonObject, find_file: FindFile) -> str:
    """Raises ToolError for a request that cannot be made, so that nobody is asked about it."""
    request = await request_for(operation, arguments, find_file)
    record = {}
    if operation.record_path:
        places = tuple(each for each in operation.parameters if each.place == "path")
        read = replace(operation, path=operation.record_path, parameters=places, body=None)
        url = (await request_for(read, arguments, find_file)).url
        record = await _look_up(Request("GET", url, {"accept": "application/json"}, None))
    naming = next((k for n in _NAMING_KEYS for k in record if _plain(k) == n and record[k]), None)
    title = operation.tool.title or operation.tool.name
    is_edit = operation.method in ("PUT", "PATCH") and operation.record_path == operation.path
    changes = list(_changes(record, arguments.get(BODY))) if is_edit else []
    facts = (
        f"{_short(key)}: {_shown(value)}"
        for key, value in record.items()
        if key != naming and _plain(key) != "id" and value not in (None, "")
    )
    lines = [
        f"{title}: {_shown(record[naming])}" if naming else title,
        *(changes or [", ".join(islice(facts, _MAX_FACTS))]),
        f"{request.method} {request.url}",
    ]
    return "\n".join(filter(None, lines))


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


def _changes(record: JsonObject, body: Any) -> Iterator[str]:
    for key, value in body.items() if isinstance(body, dict) else ():
        if key in record and record[key] != value:
            yield f"{_short(key)}: {_shown(record[key])} → {_shown(value)}"


def _plain(key: str) -> str:
    return key.replace("_", "").lower()


def _shown(value: Any) -> str:
    """As JSON, so that a record's text cannot pass for a line of the question."""
    return dumps(_short(value)) if isinstance(value, str) else _short(dumps(value))


def _short(text: str) -> str:
    text = " ".join(text.split())
    return text if len(text) <= _MAX_VALUE_CHARACTERS else f"{text[:_MAX_VALUE_CHARACTERS]}…"

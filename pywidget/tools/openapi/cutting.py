"""Shortens a result that is too long for the model, and says so. JSON stays valid JSON."""

import json
from bisect import bisect_right
from itertools import islice
from typing import Any

from ..functions.results import as_json

_MIN_KEYS = 100
_CHARACTERS_PER_ITEM = 100
_MIN_CHARACTERS = 300


class _TooLongError(Exception):
    pass


def cut(text: str, max_bytes: int) -> str:
    if len(text.encode()) <= max_bytes:
        return text
    note = (
        f"\n[Cut: the whole has {len(text)} characters. "
        "For the rest, ask for less at a time, as with a filter or a page.]"
    )
    room = max_bytes - len(note)
    try:
        value = json.loads(text)
        # Often it was only indentation or \u escapes that made it too long.
        if len(text) < 6 * max_bytes and len((compact := as_json(value)).encode()) <= max_bytes:
            return compact
        items = bisect_right(
            range(1, max_bytes), False, key=lambda n: not _shortened(value, n, room)
        )
        if items:
            return _shortened(value, items, room) + note
    except (ValueError, RecursionError):
        pass
    return (text.encode()[: max(room, 0)].decode(errors="ignore") + note)[:max_bytes]


def _shortened(whole: Any, items: int, max_bytes: int) -> str:
    """With at most this many items in each list. Empty if that is still too long."""
    keys, characters = max(items, _MIN_KEYS), max(items * _CHARACTERS_PER_ITEM, _MIN_CHARACTERS)
    room = max_bytes

    def short(value: Any) -> Any:
        nonlocal room
        if (room := room - 1) < 0:
            raise _TooLongError
        if isinstance(value, list):
            rest = [f"[{len(value) - items} more, of {len(value)}]"] if len(value) > items else []
            return [*map(short, value[:items]), *rest]
        if isinstance(value, dict):
            more = {"…": f"[{len(value) - keys} more keys]"} if len(value) > keys else {}
            return {key: short(item) for key, item in islice(value.items(), keys)} | more
        if isinstance(value, str):
            room -= min(len(value), characters)
            if len(value) > characters:
                return f"{value[:characters]}[{len(value) - characters} more characters]"
        return value

    try:
        text = as_json(short(whole))
    except _TooLongError:
        return ""
    return text if len(text.encode()) <= max_bytes else ""

"""The difference between two immutable values, so that only changes cross to the page.

    ["set", value]                        replaces the value
    ["append", text]                      extends a string
    ["fields", {key: patch}]              changes some keys of an object
    ["items", length, {index: patch}]     resizes an array and changes some items

`patches.ts` applies them.
"""

from itertools import compress
from operator import is_not
from typing import Any

from ...changed_indexes import changed_indexes
from ...protocol.json_codec import layout

Patch = tuple[Any, ...]


def diff(old: Any, new: Any) -> Patch | None:
    if old is new:
        return None
    kind = type(new)
    if type(old) is not kind:
        return "set", new
    if kind is tuple:
        if new and not old:
            return "set", new
        others = changed_indexes(old, new)
        items = {index: patch for index in others if (patch := diff(old[index], new[index]))}
        items |= {index: ("set", new[index]) for index in range(len(old), len(new))}
        return ("items", len(new), items) if items or len(old) != len(new) else None
    # Things with different ids have too little in common to be worth comparing.
    if hasattr(kind, "__dataclass_fields__"):
        same_id = getattr(old, "id", None) == getattr(new, "id", None)
        return _members(kind, old, new) if same_id else ("set", new)
    if kind is dict:
        return _fields(old, new)
    if kind is not list and old == new:
        return None
    if kind is str and old and new.startswith(old):
        return "append", new[len(old) :]
    return "set", new


def _members(kind: Any, old: Any, new: Any) -> Patch | None:
    changes = {}
    for key, name, keeps_none in layout(kind)[1]:
        if (before := getattr(old, name)) is not (after := getattr(new, name)):
            if not keeps_none and (before is None or after is None):
                return "set", new
            if patch := diff(before, after):
                changes[key] = patch
    return ("fields", changes) if changes else None


def _fields(old: dict[str, Any], new: dict[str, Any]) -> Patch | None:
    if list(old) != list(new):
        return "set", new
    others = compress(new, map(is_not, old.values(), new.values()))
    changes = {key: patch for key in others if (patch := diff(old[key], new[key]))}
    return ("fields", changes) if changes else None

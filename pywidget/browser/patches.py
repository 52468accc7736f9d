"""The difference between two immutable values, so that only changes cross to the page.

    ["set", value]                        replaces the value
    ["append", text]                      extends a string
    ["fields", {key: patch}]              changes some keys of an object
    ["items", length, {index: patch}]     resizes an array and changes some items

`patches.ts` applies them.
"""

from dataclasses import is_dataclass
from typing import Any

from ..shapes import members

Patch = tuple[Any, ...]


def diff(old: Any, new: Any) -> Patch | None:
    if old is new:
        return None
    kind = type(new)
    if type(old) is not kind:
        return "set", new
    if kind is tuple:
        items = {
            index: patch
            for index, item in enumerate(new)
            if index >= len(old) or item is not old[index]
            if (patch := diff(old[index], item) if index < len(old) else ("set", item))
        }
        return ("items", len(new), items) if items or len(old) != len(new) else None
    # Things with different ids have too little in common to be worth comparing.
    if is_dataclass(kind) and getattr(old, "id", None) == getattr(new, "id", None):
        return _fields(members(old), members(new))
    if kind is dict:
        return _fields(old, new)
    if kind is not list and old == new:
        return None
    if kind is str and old and new.startswith(old):
        return "append", new[len(old) :]
    return "set", new


def _fields(old: dict[str, Any], new: dict[str, Any]) -> Patch | None:
    if list(old) != list(new):
        return "set", new
    changes = {key: patch for key, item in new.items() if (patch := diff(old[key], item))}
    return ("fields", changes) if changes else None

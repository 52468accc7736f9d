"""The difference between two immutable values, so that only changes cross to the page.

    ["set", value]                        replaces the value
    ["append", text]                      extends a string
    ["fields", {key: patch}]              changes some keys of an object
    ["items", length, {index: patch}]     resizes an array and changes some items

`patches.ts` applies them.
"""

from base64 import b64encode
from dataclasses import is_dataclass, replace
from itertools import compress
from operator import is_not
from typing import Any

from ...changed_indexes import changed_indexes
from ...protocol.json_codec import members

Patch = tuple[Any, ...]


def diff(old: Any, new: Any) -> Patch | None:
    if old is new:
        return None
    kind = type(new)
    if type(old) is not kind:
        return "set", new
    if kind is tuple:
        others = changed_indexes(old, new)
        items = {index: patch for index in others if (patch := diff(old[index], new[index]))}
        items |= {index: ("set", _for_page(new[index])) for index in range(len(old), len(new))}
        return ("items", len(new), items) if items or len(old) != len(new) else None
    # Things with different ids have too little in common to be worth comparing.
    if is_dataclass(kind) and getattr(old, "id", None) == getattr(new, "id", None):
        return _fields(members(_for_page(old)), members(_for_page(new)))
    if kind is dict:
        return _fields(old, new)
    if kind is not list and old == new:
        return None
    if kind is str and old and new.startswith(old):
        return "append", new[len(old) :]
    return "set", new


def _for_page(value: Any) -> Any:
    """The page freezes its state, which bytes do not allow, so there an attachment is base64."""
    if not (attachments := getattr(value, "attachments", None)):
        return value
    encoded = (members(each) | {"data": b64encode(each.data).decode()} for each in attachments)
    return replace(value, attachments=tuple(encoded))


def _fields(old: dict[str, Any], new: dict[str, Any]) -> Patch | None:
    if list(old) != list(new):
        return "set", new
    others = compress(new, map(is_not, old.values(), new.values()))
    changes = {key: patch for key in others if (patch := diff(old[key], new[key]))}
    return ("fields", changes) if changes else None

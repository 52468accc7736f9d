"""The model state as a series of changes, one with each answer.

A provider's state grows with the conversation. Stored whole with each answer, so would each save.
A change to a JSON object has up to four parts, each an object by key: `set` has new values,
`extend` further items of arrays, `within` changes to objects, and `drop` the keys that go.
"""

from collections.abc import Iterable
from typing import Any

from ..protocol.json_codec import JsonObject, members
from ..protocol.messages import ModelState


def change_between(old: ModelState | None, new: ModelState | None) -> JsonObject | None:
    return _difference(_as_object(old), _as_object(new)) or None


def after_changes(state: ModelState | None, changes: Iterable[JsonObject]) -> ModelState | None:
    value = first = _as_object(state)
    for change in changes:
        value = _apply(value, change)
    if value is first:
        return state
    name = _or_empty(str, value.get("format"))
    return ModelState(name, value.get("data")) if name else None


def _as_object(state: ModelState | None) -> JsonObject:
    return members(state) if state else {}


def _difference(old: JsonObject, new: JsonObject) -> JsonObject:
    change: dict[str, JsonObject] = {}
    for key, value in new.items():
        if (before := old.get(key)) == value and key in old:
            continue
        if type(before) is dict and type(value) is dict:
            change.setdefault("within", {})[key] = _difference(before, value)
        elif type(before) is list and type(value) is list and value[: len(before)] == before:
            change.setdefault("extend", {})[key] = value[len(before) :]
        else:
            change.setdefault("set", {})[key] = value
    return change | ({"drop": dict.fromkeys(gone)} if (gone := sorted(old.keys() - new)) else {})


def _apply(old: Any, change: JsonObject) -> JsonObject:
    """A stored change may not fit, and must then not keep its conversation from opening."""
    parts = {name: _or_empty(dict, part) for name, part in _or_empty(dict, change).items()}
    new: JsonObject = _or_empty(dict, old) | parts.get("set", {})
    for key, items in parts.get("extend", {}).items():
        new[key] = _or_empty(list, new.get(key)) + _or_empty(list, items)
    for key, inner in parts.get("within", {}).items():
        new[key] = _apply(new.get(key), inner)
    for key in parts.get("drop", ()):
        new.pop(key, None)
    return new


def _or_empty(kind: type, value: Any) -> Any:
    return value if type(value) is kind else kind()

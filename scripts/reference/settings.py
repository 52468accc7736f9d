"""The keys of pywidget.toml, from the dataclasses that check it."""

import json
from collections.abc import Iterator
from dataclasses import MISSING, Field, fields
from types import NoneType, UnionType
from typing import Any, get_args, get_origin, get_type_hints

from builder.project.settings import McpTable, Settings
from pywidget.hosts.cpython.settings import Table

from .markdown import code, prose, table
from .source import docstring, find

_OPENING = """\
# Settings

A project's settings are in its `pywidget.toml`. Every key is optional unless it says otherwise.
Whatever is built is public, so no key takes an API key.
[Projects and Python tools](../python-tools.md) has an example, and the terminal and the gateway
also read [variables](../terminal.md#variables)."""
_TYPES: dict[Any, str] = {
    str: "string",
    int: "integer",
    float: "number",
    bool: "boolean",
    list: "list",
    dict: "table",
    # Written as "file.py:function".
    tuple: "string",
}
# A table for each name, which the field holds only after converting it.
_NAMED_TABLES = {"server.mcp": McpTable}


def page() -> Iterator[str]:
    yield _OPENING
    yield from _table(Settings, "")


def _table(kind: Any, prefix: str) -> Iterator[str]:
    source, hints = find(f"{kind.__module__}.{kind.__name__}"), get_type_hints(kind)
    rows, inner = [], []
    # A table's own keys come before those that it inherits.
    for field in sorted(fields(kind), key=lambda each: each.name not in source.members):
        path, about = prefix + field.name, docstring(source[field.name])
        types = _choices(_NAMED_TABLES.get(path, hints[field.name]))
        if tables := [each for each in types if Table in getattr(each, "__mro__", ())]:
            heading = f"{path}.NAME" if path in _NAMED_TABLES else path
            inner += [f"## `[{heading}]`", prose(about)]
            inner += _table(tables[0], f"{path}.")
        else:
            rows.append([code(field.name), " or ".join(map(_name, types)), _default(field), about])
    yield table(["Key", "Type", "Default", "Meaning"], rows)
    yield from inner


def _choices(hint: Any) -> list[Any]:
    hints = get_args(hint) if isinstance(hint, UnionType) else [hint]
    return [each for each in hints if each is not NoneType]


def _name(hint: Any) -> str:
    return _TYPES.get(get_origin(hint) or hint, "value")


def _default(field: Field[Any]) -> str:
    if field.default in (MISSING, None, ""):
        return ""
    return code(json.dumps(field.default, default=str))

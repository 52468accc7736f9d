"""A call's arguments as labelled fields. They leave nothing out, and hide no character."""

import re
from typing import Any

from ..nodes import Node, element, label
from .escaped_json import as_json, exact_json, exact_line, exact_lines

# Deeper values would leave a phone no room for their text.
_MAX_DEPTH = 3
_WORD_BREAK = re.compile(r"(?<=[^\W_])[_-](?=[^\W_])|(?<=[a-z])(?=[A-Z])")


def render_fields(arguments: dict[str, Any], schema: Any, depth: int = 1) -> Node:
    properties = _member(schema, "properties")
    names = {key: _name(key, _member(properties, key), depth) for key in arguments}
    if len(set(names.values())) < len(names):
        names = {key: key for key in arguments}
    rows: list[Node] = []
    for key, value in arguments.items():
        shown = _value(value, _member(properties, key), depth)
        rows += element("dt", exact_line(names[key])), element("dd", shown)
    return element("dl", *rows)


def _member(schema: Any, key: str) -> Any:
    """A schema may also be `true`, and nothing has checked a server's."""
    return schema.get(key) if isinstance(schema, dict) else None


def _name(key: str, schema: Any, depth: int) -> str:
    """A key that no schema names may be data, such as an address or a file, and stays as it is."""
    if isinstance(title := _member(schema, "title"), str) and title.strip():
        return title
    if schema is None and not (depth == 1 and key.isidentifier()):
        return key
    return re.sub(r"\b[Ii]d\b", "ID", _WORD_BREAK.sub(" ", key).capitalize())


def _value(value: Any, schema: Any, depth: int) -> Node:
    if isinstance(value, bool):
        return label("yes" if value else "no")
    if value in ("", [], {}):
        return element("i", label("emptyValue"))
    if isinstance(value, str):
        return element("span", *exact_lines(value))
    if not isinstance(value, dict | list):
        return as_json(value)
    if depth > _MAX_DEPTH:
        return element("code", *exact_json(value), dir="ltr")
    if isinstance(value, dict):
        return render_fields(value, schema, depth + 1)
    items = _member(schema, "items")
    return element("ul", *(element("li", _value(each, items, depth + 1)) for each in value))

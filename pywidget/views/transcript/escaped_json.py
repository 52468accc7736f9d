"""JSON in which nothing can hide: what is read on screen is what a tool gets."""

import json
import re
from typing import Any

from ..nodes import Node, Nodes, element

_STRING = re.compile(r'("[^"\\]*+(?:\\.[^"\\]*+)*+")')
_NOT_ASCII = re.compile(r"([^\n -~])")
# Python calls these printable, but they draw nothing.
_BLANK = re.compile(
    "[\u034f\u115f\u1160\u17b4\u17b5\u180b-\u180f\u2800\u3164\ufe00-\ufe0f\uffa0\ufffc"
    "\U000e0100-\U000e01ef]"
)


def as_json(value: Any, indent: int | None = 2) -> str:
    """Written in Python because JavaScript would round a long integer, and show another call."""
    return json.dumps(value, indent=indent, ensure_ascii=False)


def exact_line(text: str) -> Node:
    """Isolated, or Arabic or Hebrew in it could reorder its neighbours."""
    nodes: list[Node] = []
    start = 0
    for found in _NOT_ASCII.finditer(text):
        if not found[0].isprintable() or _BLANK.match(found[0]):
            escape = json.dumps(found[0])[1:-1]
            nodes += text[start : found.start()], element("mark", escape, dir="ltr")
            start = found.end()
    return element("bdi", *nodes, text[start:], dir="ltr")


def exact_lines(text: str) -> Nodes:
    return tuple(part for line in text.split("\n") for part in ("\n", exact_line(line)))[1:]


def exact_json(value: Any) -> Nodes:
    parts = _STRING.split(as_json(value))
    return tuple(
        part if part.isascii() and "\x7f" not in part else exact_line(part) for part in parts
    )

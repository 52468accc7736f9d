"""Tables, from an answer or from a tool."""

import re
from collections.abc import Sequence

from .nodes import Node, element

_NUMBER = re.compile(r"(-?[\d.]+([eE][+-]?\d+)?|null)?")


def scrolling_table(*sections: Node) -> Node:
    return element("div", element("table", *sections), class_="table", tabindex="0")


def table_of(headings: Sequence[str], rows: Sequence[Sequence[str]]) -> Node:
    """Columns of numbers are aligned to the right."""
    numeric = [all(map(_NUMBER.fullmatch, column)) for column in zip(*rows, strict=False)]

    def row(tag: str, cells: Sequence[str]) -> Node:
        aligned = zip(cells, numeric or [False] * len(cells), strict=False)
        return element("tr", *(element(tag, c, class_="right" if n else "") for c, n in aligned))

    body = element("tbody", *(row("td", cells) for cells in rows))
    return scrolling_table(element("thead", row("th", headings)), body)

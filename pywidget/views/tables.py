"""Tables, from an answer or from a tool."""

import re
from collections.abc import Sequence

from ..tools.layouts import MAX_CELL_CHARACTERS, NumberFormat, TableLayout, without_noise
from .nodes import Node, Nodes, element

_PAGE_ROWS = 50

_NUMBER = re.compile(r"(-?[\d.]+([eE][+-]?\d+)?|null)?")
_DECIMAL = re.compile(r"(-?)(0|[1-9][0-9]{0,99})(?:\.([0-9]+))?(e[-+][0-9]+)?")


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


def page_size(cells: Sequence[Sequence[str]]) -> int:
    """The first page is drawn from the cells in the conversation, which are fewer if long."""
    return max(1, min(_PAGE_ROWS, len(cells) - 1))


def render_rows(rows: Sequence[Sequence[str]], layout: TableLayout) -> Nodes:
    return tuple(element("tr", *map(_cell, row, layout.formats)) for row in rows)


def _cell(text: str, style: NumberFormat | None) -> Node:
    if len(text) > MAX_CELL_CHARACTERS:
        text = f"{text[:MAX_CELL_CHARACTERS]}…"
    if not style:
        return element("td", text, class_="long" if len(text) > 30 else "", dir="auto")
    # What is rounded can still be read in full.
    title = {"title": text} if style.precision == "rounded" else {}
    return element("td", _formatted(text, style), class_="right", **title)


def _formatted(text: str, style: NumberFormat) -> str:
    parts = _DECIMAL.fullmatch(text)
    if parts and (parts[3] or parts[4]) and style.precision != "exact":
        text = without_noise(number := float(text))
        if style.precision == "rounded" and abs(number) < 1e15:
            is_small = 0 < abs(number) < 10 ** (1 - style.decimals)
            text = f"{number:.3g}" if is_small else f"{number:.{style.decimals}f}"
        parts = _DECIMAL.fullmatch(text)
    if not parts or parts[4]:
        return text
    sign, whole, fraction, _ = parts.groups("")
    fraction = ("" if fraction == "0" else fraction).ljust(style.decimals, "0")
    return f"{sign}{f'{int(whole):,}' if style.grouped else whole}{fraction and '.'}{fraction}"

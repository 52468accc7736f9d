"""A table, an image or a file that a tool returned, as nodes."""

import re
from base64 import b64encode

from ...tools import Attachment
from ..nodes import Node, Nodes, element, label, scrolling_table

_NUMBER = re.compile(r"(-?[\d.]+([eE][+-]\d+)?)?")


def render_attachment(attachment: Attachment) -> Nodes:
    # A character that reverses text could disguise the name's extension.
    name = "".join(filter(str.isprintable, attachment.name))
    data = b64encode(attachment.data).decode()
    nodes: list[Node] = []
    if attachment.description:
        nodes.append(element("p", attachment.description, dir="auto"))
    if attachment.kind == "image":
        # As an image, an SVG file runs no script and loads nothing.
        source = f"data:{attachment.media_type};base64,{data}"
        nodes.append(element("img", src=source, alt=attachment.description or name))
    if attachment.cells:
        nodes.append(_table(*attachment.cells))
    if attachment.partial:
        nodes.append(element("p", label("partOfTable"), class_="caption"))
    return *nodes, element("#download", name=name, data=data)


def _table(headings: tuple[str, ...], *rows: tuple[str, ...]) -> Node:
    numeric = [all(map(_NUMBER.fullmatch, column)) for column in zip(*rows, strict=False)]

    def row(tag: str, cells: tuple[str, ...]) -> Node:
        aligned = zip(cells, numeric, strict=False)
        return element("tr", *(element(tag, c, class_="right" if n else "") for c, n in aligned))

    body = element("tbody", *(row("td", cells) for cells in rows))
    return scrolling_table(element("thead", row("th", headings)), body)

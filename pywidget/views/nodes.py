"""A node is text, or (tag, attributes, children)."""

from typing import TypeAlias

Node: TypeAlias = "str | tuple[str, dict[str, str], tuple[Node, ...]]"


def element(tag: str, *children: Node, **attributes: str) -> Node:
    return tag, {name.rstrip("_"): value for name, value in attributes.items()}, children


def label(name: str) -> Node:
    """A text that the page looks up in the visitor's language."""
    return "#label", {"name": name}, ()

"""A node is text, or (tag, attributes, children).

A tag that starts with `#` names something that the page draws: `content/nodes.tsx` lists them.
"""

from typing import TypeAlias

Node: TypeAlias = "str | tuple[str, dict[str, str], tuple[Node, ...]]"
Nodes: TypeAlias = "tuple[Node, ...]"


def element(tag: str, *children: Node, **attributes: str) -> Node:
    return tag, {name.rstrip("_"): value for name, value in attributes.items()}, children


def label(name: str, **values: str) -> Node:
    """A text that the page looks up in the visitor's language, and fills with `values`."""
    return "#label", {"name": name, **values}, ()

"""A table, an image or a file that a tool returned, as nodes. The page fetches its bytes."""

from ...conversation.entries import Output
from ..nodes import Node, Nodes, element, label
from ..tables import table_of


def render_output(output: Output) -> Nodes:
    # A character that reverses text could disguise the name's extension.
    name = "".join(filter(str.isprintable, output.name))
    nodes: list[Node] = []
    if output.description:
        nodes.append(element("p", output.description, dir="auto"))
    if output.kind == "image":
        alt = output.description or name
        nodes.append(element("#picture", blob=output.blob, type=output.media_type, alt=alt))
    if output.cells:
        nodes.append(table_of(output.cells[0], output.cells[1:]))
    if output.partial:
        nodes.append(element("p", label("partOfTable"), class_="caption"))
    return *nodes, element("#download", name=name, blob=output.blob)

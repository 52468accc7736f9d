"""A question's attached files, and an answer's links to the files that calls have made."""

import re
from urllib.parse import unquote

from ...controller import AgentState
from ...conversation.entries import AttachedFile, Output
from ...protocol.messages import Message, calls_in
from ..nodes import Node, element

# Models have learnt these from another product.
_FOLDER = re.compile(r"^(sandbox:)?(/mnt/data/|\./)?")


def render_file(file: AttachedFile, profile: str) -> Node:
    return element("#file", profile, name=file.name, size=str(file.size), blob=file.blob)


def linkable_outputs(state: AgentState, message: Message, index: int) -> tuple[Output, ...]:
    """Those of the calls before that message, so that a link keeps to the file of its time."""
    if not (state.tool_runs and message.role == "assistant" and "](" in message.text):
        return ()
    if not (runs := [run for run in state.tool_runs if run.attachments]):
        return ()
    later = {call.call_id for call in calls_in(state.messages[index:])}
    return tuple(out for run in runs if run.call_id not in later for out in run.attachments or ())


def with_file_links(node: Node, outputs: tuple[Output, ...]) -> Node:
    if isinstance(node, str):
        return node
    tag, attributes, children = node
    if tag in ("#link", "#offer"):
        name = _FOLDER.sub("", unquote(attributes.get("href") or attributes.get("src", "")))
        if output := next((each for each in reversed(outputs) if each.name == name), None):
            name = "".join(filter(str.isprintable, name))
            label = children or (attributes.get("alt") or name,)
            return element("#file-link", *label, name=name, blob=output.blob)
    return tag, attributes, tuple(with_file_links(child, outputs) for child in children)

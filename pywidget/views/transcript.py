"""The messages of a conversation, and the reply that is being written, as nodes."""

import json
from dataclasses import dataclass

from ..controller import AgentState
from ..controller.state import StreamingAssistant
from ..memory import is_summary
from ..messages import (
    Block,
    ImageBlock,
    Message,
    ReasoningBlock,
    Role,
    TextBlock,
    ToolCallBlock,
    ToolResultBlock,
)
from ..shapes import JsonObject
from .markdown import render_markdown
from .nodes import Node, element, label

_BLOCK = "message content-block"
_PREVIEW_CHARACTERS = 120
_INLINE_TAGS = ("a", "br", "code", "em", "s", "strong")


@dataclass(frozen=True, slots=True)
class Fragment:
    """One message. It is named after its predecessor, so that a reply has the same id, and keeps
    its DOM nodes, when it goes from being written to being finished."""

    id: str
    nodes: tuple[Node, ...]


@dataclass(frozen=True, slots=True)
class View:
    fragments: tuple[Fragment, ...] = ()
    pending_arguments: str | None = None
    """Written here because JavaScript would round a long integer, and show another call."""


class ViewRenderer:
    """Renders a message once, however many snapshots hold it."""

    def __init__(self) -> None:
        self._messages: tuple[Message, ...] = ()
        self._fragments: tuple[Fragment, ...] = ()

    def render(self, state: AgentState) -> View:
        if state.messages is not self._messages:
            self._render_messages(state.messages)
        fragments = self._fragments
        if state.streaming_assistant:
            live = _live(state.streaming_assistant)
            fragments += (Fragment(_fragment_id(state.messages, len(state.messages)), live),)
        pending = state.pending_confirmation
        return View(fragments, _json(pending.arguments) if pending else None)

    def _render_messages(self, messages: tuple[Message, ...]) -> None:
        kept = 0
        for old, new in zip(self._messages, messages, strict=False):
            if old is not new:
                break
            kept += 1
        self._messages = messages
        self._fragments = self._fragments[:kept] + tuple(
            Fragment(_fragment_id(messages, index), _finished(message))
            for index, message in enumerate(messages[kept:], kept)
        )


def _fragment_id(messages: tuple[Message, ...], index: int) -> str:
    # A summary moves through the history, and must not rename the messages that it passes.
    if index < len(messages) and is_summary(messages[index]):
        return messages[index].id
    if index and is_summary(messages[index - 1]):
        index -= 1
    return f"after {messages[index - 1].id}" if index else "first"


def _finished(message: Message) -> tuple[Node, ...]:
    if is_summary(message):
        heading, notes = element("summary", label("summary")), element("div", message.text)
        return (element("details", heading, notes, class_="divider", part="summary"),)
    # Models often write a few line breaks before a call, which would show as an empty bubble.
    return tuple(
        _block(message.role, block)
        for block in message.blocks
        if not isinstance(block, TextBlock | ReasoningBlock) or block.text.strip()
    )


def _live(reply: StreamingAssistant) -> tuple[Node, ...]:
    nodes = []
    answering = bool(reply.content.strip())
    if reply.reasoning.strip():
        opened = {} if answering else {"open": "open"}
        nodes.append(_reasoning(reply.reasoning, part="reasoning", **opened))
    if answering:
        answer = _answer(reply.content, "message assistant-message streaming-message")
        nodes.append(_with_cursor(answer))
    return tuple(nodes)


def _with_cursor(node: Node) -> Node:
    """Marks the last block that holds text; after any other, the cursor would get its own line."""
    if isinstance(node, str):
        return node
    tag, attributes, children = node
    if children and not isinstance(last := children[-1], str) and last[0] not in _INLINE_TAGS:
        return tag, attributes, (*children[:-1], _with_cursor(last))
    return tag, {**attributes, "class": f"{attributes.get('class', '')} cursor".strip()}, children


def _block(role: Role, block: Block) -> Node:
    match block:
        case TextBlock(text) if role == "assistant":
            return _answer(text, f"{_BLOCK} text-block assistant-message")
        case TextBlock(text):
            part = f"{_BLOCK} text-block {'user' if role == 'user' else 'assistant'}-message"
            return element("div", text, class_="literal", part=part, dir="auto")
        case ReasoningBlock(text):
            return _reasoning(text, part=f"{_BLOCK} reasoning-block")
        case ImageBlock(source):
            image = element("#image", src=source.url)
            return element("div", image, part=f"{_BLOCK} image-block user-message")
        case ToolCallBlock(_, name, arguments):
            preview = ", ".join(f"{k}: {_json(v, indent=None)}" for k, v in arguments.items())
            part = f"{_BLOCK} tool-call-block assistant-message"
            return _step(element("code", name), preview, _json(arguments), "call", part)
        case ToolResultBlock():
            heading = label("toolFailed" if block.status == "error" else "toolResult")
            part = f"{_BLOCK} tool-result-block tool-message"
            return _step(heading, block.text, block.text, block.status, part)


def _answer(text: str, part: str) -> Node:
    return element("div", *render_markdown(text), class_="markdown", part=part, dir="auto")


def _reasoning(text: str, **attributes: str) -> Node:
    summary = element("summary", label("reasoning"))
    return element(
        "details", summary, element("div", text.strip()), class_="reasoning", **attributes
    )


def _step(heading: Node, preview: str, detail: str, kind: str, part: str) -> Node:
    summary = element(
        "summary",
        element("span", heading, class_="heading"),
        element("span", preview[:_PREVIEW_CHARACTERS], class_="preview"),
    )
    body = element("pre", detail, tabindex="0")
    return element("details", summary, body, class_=f"step {kind}", part=part)


def _json(value: JsonObject, indent: int | None = 2) -> str:
    return json.dumps(value, indent=indent, ensure_ascii=False)

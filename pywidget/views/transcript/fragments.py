"""One message, or the reply that is being written, as nodes."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

from ...controller.state import StreamingAssistant
from ...conversation.branch import Versions
from ...conversation.entries import MessageWithFiles, Rating
from ...protocol.messages import (
    ContinueMessage,
    ImageBlock,
    ReasoningBlock,
    ReminderMessage,
    SummaryMessage,
    TextBlock,
)
from ...tasks import logger
from ..markdown.lazy import Answers
from ..nodes import Node, Nodes, element, label
from .cards import render_card, render_result, render_unfinished_code
from .files import render_file, with_file_links
from .folds import Drawn, render_fold, render_reasoning
from .sources import Source

_BLOCK = "message content-block"
_BLOCK_TAGS = ("blockquote", "div", "li", "ol", "p", "pre", "table", "tbody", "td", "tr", "ul")


@dataclass(frozen=True, slots=True)
class Fragment:
    """One message. It is named after its predecessor, so that a reply has the same id, and keeps
    its DOM nodes, when it goes from being written to being finished."""

    id: str
    nodes: Nodes
    question_id: str | None = None
    """Set if it can be edited."""
    answer_id: str | None = None
    """Set if it ends a turn with some text."""
    versions: tuple[Versions, ...] = ()
    profiles: int = 0
    """How many of a question's first blocks describe its files, and are not the user's words."""
    rating: Rating | None = None
    text: str | None = None
    """What to copy, if no one message has it."""


def render_message(source: Source, answers: Answers, drawn: list[Drawn]) -> Fragment:
    message = source.message
    if isinstance(message, SummaryMessage):
        return Fragment(source.id, (_divider("summary", message.text),))
    if isinstance(message, ContinueMessage):
        # A summary stands between it and the answer that it continues.
        return Fragment(source.id, (), versions=source.versions)
    if isinstance(message, ReminderMessage):
        divider = _divider("reminder", message.writes)
        return Fragment(source.id, (divider,), versions=source.versions)
    is_answer = message.role == "assistant" and not message.calls and message.text.strip()
    return Fragment(
        source.id,
        tuple(_blocks(source, answers, drawn)),
        message.id if message.role == "user" else None,
        message.id if is_answer else None,
        source.versions,
        len(message.files) if isinstance(message, MessageWithFiles) else 0,
        source.rated.rating if source.rated else None,
        message.text if source.is_joined else None,
    )


def _divider(name: str, text: str) -> Node:
    heading = element("summary", label(name))
    return element("details", heading, element("div", text), class_="divider", part=name)


def _blocks(source: Source, answers: Answers, drawn: list[Drawn]) -> Iterator[Node]:
    role, blocks = source.message.role, iter(source.message.blocks)
    if isinstance(source.message, MessageWithFiles):
        for file, profile in zip(source.message.files, blocks, strict=False):
            yield render_file(file, profile.text if isinstance(profile, TextBlock) else "")
    for block in blocks:
        match block:
            case TextBlock(text) | ReasoningBlock(text) if not text.strip():
                # Models often write a few line breaks before a call.
                pass
            case TextBlock(text) if role == "assistant":
                answer = _answer(answers.finished, text, f"{_BLOCK} text-block assistant-message")
                yield with_file_links(answer, source.outputs) if source.outputs else answer
            case TextBlock(text):
                part = f"{_BLOCK} text-block {role if role == 'user' else 'assistant'}-message"
                yield element("div", text, class_="literal", part=part, dir="auto")
            case ReasoningBlock(text) if not source.folds_reasoning:
                yield render_reasoning(text)
            case ImageBlock(image):
                shown = element("#image", src=image.url)
                yield element("div", shown, part=f"{_BLOCK} image-block user-message")
    fold = source.fold
    for card in source.cards:
        if fold and card.is_folded:
            yield render_fold(fold, answers, drawn)
            fold = ()
        yield from render_card(card, answers)
    for result in source.message.results:
        yield element("div", render_result(result), class_="step")


def render_reply(reply: StreamingAssistant, answers: Answers) -> Nodes:
    nodes = []
    answering = bool(reply.content.strip())
    if reply.reasoning.strip():
        opened = {} if answering else {"open": "open"}
        nodes.append(render_reasoning(reply.reasoning, part="reasoning", **opened))
    if answering:
        part = "message assistant-message streaming-message"
        nodes.append(_with_cursor(_answer(answers.growing, reply.content, part)))
    return (*nodes, *render_unfinished_code(reply.code_arguments or "", answers))


def _with_cursor(node: Node) -> Node:
    """Marks the last block that holds text; after any other, the cursor would get its own line."""
    if isinstance(node, str):
        return node
    tag, attributes, children = node
    last = children[-1] if children else ""
    if not isinstance(last, str) and (
        tag == "pre" or last[0] in _BLOCK_TAGS or last[0][1:].isdigit()
    ):
        return tag, attributes, (*children[:-1], _with_cursor(last))
    return tag, {**attributes, "class": f"{attributes.get('class', '')} cursor".strip()}, children


def _answer(render: Callable[[str], Nodes], text: str, part: str) -> Node:
    try:
        nodes = render(text)
    except Exception:  # Or one odd message would keep its conversation from ever opening again.
        logger.exception("An answer is shown without formatting")
        nodes = (element("p", text, class_="verbatim"),)
    return element("div", *nodes, class_="markdown", part=part, dir="auto")

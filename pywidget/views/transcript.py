"""The messages of a conversation, and the reply that is being written, as nodes."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial

from ..controller import AgentState
from ..controller.state import StreamingAssistant
from ..memory import is_summary
from ..messages import ImageBlock, Message, ReasoningBlock, TextBlock, calls_in, results_in
from ..tasks import logger
from .cards import Card, render_card, render_result
from .exact import exact_json
from .markdown import HasPack, every_pack, render_markdown
from .nodes import Node, Nodes, element, label
from .streaming import MarkdownStream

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


@dataclass(frozen=True, slots=True)
class View:
    fragments: tuple[Fragment, ...] = ()
    approval: Nodes = ()
    """What the call that waits for approval will do."""


@dataclass(frozen=True, slots=True)
class _Source:
    """All that a fragment is made from."""

    id: str
    message: Message
    cards: tuple[Card, ...]


class ViewRenderer:
    """Renders a message once, however many snapshots hold it."""

    def __init__(self, has_pack: HasPack = every_pack) -> None:
        self._has_pack = has_pack
        self._state = AgentState()
        self._rendered: dict[str, tuple[_Source, Fragment]] = {}
        self._settled = View()
        self._stream = MarkdownStream(has_pack)

    def render(self, state: AgentState) -> View:
        old, self._state = self._state, state
        if (
            state.messages is not old.messages
            or state.tool_runs is not old.tool_runs
            or state.pending_confirmation is not old.pending_confirmation
        ):
            self._render_settled(state)
        if not state.streaming_assistant:
            return self._settled
        live = Fragment(
            _fragment_id(state.messages, len(state.messages)), self._live(state.streaming_assistant)
        )
        return View((*self._settled.fragments, live), self._settled.approval)

    def _render_settled(self, state: AgentState) -> None:
        earlier, self._rendered = self._rendered, {}
        for source in _sources(state):
            known = earlier.get(source.id)
            fresh = known and known[0] == source
            self._rendered[source.id] = (
                known if known and fresh else (source, self._fragment(source))
            )
        pending = state.pending_confirmation
        fragments = tuple(fragment for _, fragment in self._rendered.values())
        self._settled = View(fragments, exact_json(pending.arguments) if pending else ())

    def _fragment(self, source: _Source) -> Fragment:
        message = source.message
        if is_summary(message):
            heading, notes = element("summary", label("summary")), element("div", message.text)
            divider = element("details", heading, notes, class_="divider", part="summary")
            return Fragment(source.id, (divider,))
        is_answer = message.role == "assistant" and not source.cards and message.text.strip()
        return Fragment(
            source.id,
            tuple(self._blocks(source)),
            message.id if message.role == "user" else None,
            message.id if is_answer else None,
        )

    def _blocks(self, source: _Source) -> Iterator[Node]:
        role = source.message.role
        for block in source.message.blocks:
            match block:
                case TextBlock(text) | ReasoningBlock(text) if not text.strip():
                    # Models often write a few line breaks before a call.
                    pass
                case TextBlock(text) if role == "assistant":
                    render = partial(render_markdown, has_pack=self._has_pack)
                    yield _answer(render, text, f"{_BLOCK} text-block assistant-message")
                case TextBlock(text):
                    part = f"{_BLOCK} text-block {role if role == 'user' else 'assistant'}-message"
                    yield element("div", text, class_="literal", part=part, dir="auto")
                case ReasoningBlock(text):
                    yield _reasoning(text, part=f"{_BLOCK} reasoning-block")
                case ImageBlock(image):
                    shown = element("#image", src=image.url)
                    yield element("div", shown, part=f"{_BLOCK} image-block user-message")
        for card in source.cards:
            yield from render_card(card)
        for result in source.message.results:
            yield element("div", render_result(result), class_="step")

    def _live(self, reply: StreamingAssistant) -> Nodes:
        nodes = []
        answering = bool(reply.content.strip())
        if reply.reasoning.strip():
            opened = {} if answering else {"open": "open"}
            nodes.append(_reasoning(reply.reasoning, part="reasoning", **opened))
        if answering:
            part = "message assistant-message streaming-message"
            nodes.append(_with_cursor(_answer(self._stream.render, reply.content, part)))
        return tuple(nodes)


def _sources(state: AgentState) -> Iterator[_Source]:
    messages = state.messages
    results = {result.call_id: result for result in results_in(messages)}
    runs = {run.call_id: run for run in state.tool_runs}
    call_ids = [call.call_id for call in calls_in(messages)]
    # Calls run one by one, so the one that asks is the first without a result.
    asking = state.pending_confirmation and next((i for i in call_ids if i not in results), None)
    on_cards = set(call_ids)
    for index, message in enumerate(messages):
        if message.role == "tool" and all(r.call_id in on_cards for r in message.results):
            continue
        cards = tuple(
            Card(call, results.get(call.call_id), runs.get(call.call_id), call.call_id == asking)
            for call in message.calls
        )
        yield _Source(_fragment_id(messages, index), message, cards)


def _fragment_id(messages: tuple[Message, ...], index: int) -> str:
    # A summary moves through the history, and must not rename the messages that it passes.
    if index < len(messages) and is_summary(messages[index]):
        return messages[index].id
    if index and is_summary(messages[index - 1]):
        index -= 1
    return f"after {messages[index - 1].id}" if index else "first"


def _with_cursor(node: Node) -> Node:
    """Marks the last block that holds text; after any other, the cursor would get its own line."""
    if isinstance(node, str):
        return node
    tag, attributes, children = node
    last = children[-1] if children else ""
    if not isinstance(last, str) and (last[0] in _BLOCK_TAGS or last[0][1:].isdigit()):
        return tag, attributes, (*children[:-1], _with_cursor(last))
    return tag, {**attributes, "class": f"{attributes.get('class', '')} cursor".strip()}, children


def _answer(render: Callable[[str], Nodes], text: str, part: str) -> Node:
    try:
        nodes = render(text)
    except Exception:  # Or one odd message would keep its conversation from ever opening again.
        logger.exception("An answer is shown without formatting")
        nodes = (element("p", text, class_="verbatim"),)
    return element("div", *nodes, class_="markdown", part=part, dir="auto")


def _reasoning(text: str, **attributes: str) -> Node:
    summary = element("summary", label("reasoning"))
    notes = element("div", text.strip(), dir="auto")
    return element("details", summary, notes, class_="reasoning", **attributes)

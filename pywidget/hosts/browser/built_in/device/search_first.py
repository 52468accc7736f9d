"""Searches the site for a small model, which would search badly or not at all.

To the runtime it is a model that calls `site.search` with each question, so the call has its card
and the answer its sources. The small model sees no call, only the best sections in the question.
"""

from collections.abc import Iterator
from contextlib import aclosing
from dataclasses import dataclass, replace

from .....memory.tokens import clip, estimate_message
from .....ports import Model, ModelStream
from .....protocol.json_codec import dumps, loads
from .....protocol.messages import (
    Block,
    Message,
    TextBlock,
    ToolCallBlock,
    ToolResultBlock,
    last_question_index,
    new_id,
    results_in,
)
from .....protocol.stream import (
    ArgumentsDelta,
    BlockDelta,
    BlockStart,
    BlockStop,
    MessageStop,
    ModelEvent,
    ModelRequest,
    RunContext,
    ToolCallStart,
)
from .....tools.search.tools import SEARCH, SiteTools

# Without a GPU, reading each takes as long as writing the answer.
_SECTIONS = 3
_SITE_TOOLS = {tool.name for tool in SiteTools.definitions}
_FOUND = "The site has been searched. These are the best sections:"
_NOTHING_FOUND = "The site has been searched, and has nothing about this question."


@dataclass(frozen=True, slots=True)
class SearchFirst:
    model: Model
    window_tokens: int

    async def stream(self, request: ModelRequest, context: RunContext) -> ModelStream:
        turn = request.messages[last_question_index(request.messages) :]
        found = next((each for each in results_in(turn) if each.name == SEARCH.name), None)
        if not found and any(tool.name == SEARCH.name for tool in request.tools):
            for event in _search_for(turn[0], request):
                yield event
            return
        sent = self._with_sections(request, found) if found else request
        async with aclosing(self.model.stream(sent, context)) as events:
            async for event in events:
                # The runtime would take the count of a shortened request for a server's cutting it.
                if found and isinstance(event, MessageStop):
                    yield MessageStop(event.stop_reason, None, None)
                else:
                    yield event

    def _with_sections(self, request: ModelRequest, found: ToolResultBlock) -> ModelRequest:
        messages = tuple(_without_site_tools(request.messages))
        start = last_question_index(messages)
        sections = TextBlock(clip(_as_text(found), self.window_tokens // 3))
        question = replace(messages[start], blocks=(sections, *messages[start].blocks))
        earlier, turn = messages[:start], (question, *messages[start + 1 :])
        tools = tuple(tool for tool in request.tools if tool.name not in _SITE_TOOLS)
        # Each question brings its own sections, so old turns can go. What a tool has done cannot.
        if not tools:
            room = self.window_tokens // 2 - sum(map(estimate_message, turn))
            earlier = _last_answered(earlier, room)
        return replace(request, messages=(*earlier, *turn), model_state=None, tools=tools)


def _search_for(question: Message, request: ModelRequest) -> Iterator[ModelEvent]:
    # What the page says about itself comes before the visitor's words.
    words = [block.text for block in question.blocks if isinstance(block, TextBlock)][-1]
    yield BlockStart(0, ToolCallStart(new_id("call"), SEARCH.name))
    yield BlockDelta(0, ArgumentsDelta(dumps({"query": words})))
    yield BlockStop(0)
    yield MessageStop("tool-use", None, request.model_state)


def _without_site_tools(messages: tuple[Message, ...]) -> Iterator[Message]:
    def is_kept(block: Block) -> bool:
        if isinstance(block, ToolCallBlock | ToolResultBlock):
            return block.name not in _SITE_TOOLS
        return True

    for message in messages:
        if blocks := tuple(filter(is_kept, message.blocks)):
            yield replace(message, blocks=blocks)


def _as_text(found: ToolResultBlock) -> str:
    try:
        sections = loads(found.text)["sections"][:_SECTIONS]
        texts = [f"[{each['headings']}]({each['url']})\n{each['text']}" for each in sections]
    except (ValueError, LookupError, TypeError):
        # An error, or a result that a hook has rewritten.
        return f"A search of the site gave: {found.text}"
    return "\n\n".join([_FOUND, *texts]) if texts else _NOTHING_FOUND


def _last_answered(messages: tuple[Message, ...], room_tokens: int) -> tuple[Message, ...]:
    """The instructions, and the newest turns that fit. A question that got only search results
    is left out, or the model would answer that one."""
    system = [each for each in messages if each.role == "system"]
    room_tokens -= sum(map(estimate_message, system))
    kept: list[Message] = []
    turn: list[Message] = []
    for message in reversed([each for each in messages if each.role != "system"]):
        turn.insert(0, message)
        if message.role != "user":
            continue
        if turn[-1].role == "assistant" and turn[-1].text:
            if (room_tokens := room_tokens - sum(map(estimate_message, turn))) < 0:
                break
            kept[:0] = turn
        turn = []
    return *system, *kept

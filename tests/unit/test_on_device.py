"""What a small model is sent, and how a download is cut into checked pieces."""

import json
from contextlib import asynccontextmanager
from hashlib import sha256

from hypothesis import given
from hypothesis import strategies as st

from pywidget.hosts.browser.built_in.device.download import download
from pywidget.hosts.browser.built_in.device.facts import Piece
from pywidget.hosts.browser.built_in.device.search_first import SearchFirst
from pywidget.protocol.http import HttpResponse
from pywidget.protocol.messages import (
    FeedbackMessage,
    Message,
    TextBlock,
    ToolCallBlock,
    ToolResultBlock,
)
from pywidget.protocol.stream import MessageStop, ModelRequest, ModelTool, RunContext, Usage

SITE_TOOLS = [ModelTool(name, "", {}) for name in ("site.read", "site.search")]
SECTIONS = [{"url": f"/{n}", "headings": f"Part {n}", "text": f"Text {n}"} for n in range(6)]


def said(role, *texts):
    return Message(texts[-1], role, tuple(map(TextBlock, texts)))


def called(name, result):
    call = ToolCallBlock(result, name, {})
    answer = ToolResultBlock.answering(call, result, is_error=False)
    return Message("call", "assistant", (call,)), Message("result", "tool", (answer,))


def searched(sections=SECTIONS):
    return called("site.search", json.dumps({"sections": sections}))


async def sent_for(*messages, tools=SITE_TOOLS, window=4096):
    """The request that reaches the small model, if one does, and the events of the reply."""
    sent = [None]

    class Small:
        async def stream(self, request, context):
            sent[0] = request
            yield MessageStop("end-turn", Usage(1, 1, 2), None)

    request = ModelRequest("reply", messages, None, tuple(tools))
    stream = SearchFirst(Small(), window).stream(request, RunContext("trace", None))
    events = [event async for event in stream]
    return sent[0], events


async def test_the_visitor_s_words_are_searched_for_before_the_model_is_asked():
    earlier = said("user", "Old"), *searched(), said("assistant", "Yes")
    sent, (start, arguments, *_) = await sent_for(*earlier, said("user", "The page", "How?"))
    assert (sent, start.block.name) == (None, "site.search")
    assert json.loads(arguments.delta.text) == {"query": "How?"}


async def test_the_model_gets_three_sections_and_only_the_answered_turns_that_fit():
    sent, _ = await sent_for(
        said("system", "Be brief"),
        *(said("user", "Long"), *searched(), said("assistant", "word " * 3000)),
        *(said("user", "Short"), *searched(), said("assistant", "Yes")),
        said("user", "Never answered"),
        *(said("user", "How?"), *searched()),
    )
    *earlier, question = (message.text for message in sent.messages)
    assert (earlier, sent.tools) == (["Be brief", "Short", "Yes"], ())
    assert question.endswith("[Part 1](/1)\nText 1\n\n[Part 2](/2)\nText 2\n\nHow?")


async def test_the_model_is_told_when_the_search_finds_nothing_or_fails():
    sent, _ = await sent_for(said("user", "How?"), *searched([]))
    assert "has nothing about this question" in sent.messages[0].text
    sent, _ = await sent_for(said("user", "How?"), *called("site.search", "No index."))
    assert "gave: No index." in sent.messages[0].text


async def test_other_tools_and_what_they_did_stay():
    own = ModelTool("cancel", "", {})
    earlier = said("user", "word " * 3000), *called("cancel", "Cancelled")
    sent, _ = await sent_for(*earlier, said("user", "How?"), *searched(), tools=[*SITE_TOOLS, own])
    assert (sent.messages[:-1], sent.tools) == (earlier, (own,))


async def test_an_answer_that_a_hook_sends_back_is_not_searched_for_again():
    feedback = FeedbackMessage("feedback-1", "user", (TextBlock("Shorter"),))
    sent, _ = await sent_for(said("user", "How?"), *searched(), said("assistant", "So"), feedback)
    question, *rest = (message.text for message in sent.messages)
    assert ("Text 0" in question, rest) == (True, ["So", "Shorter"])


async def test_without_a_search_nothing_changes():
    sent, [stop] = await sent_for(question := said("user", "How?"), tools=[])
    assert (sent.messages, stop.usage) == ((question,), Usage(1, 1, 2))


@given(st.sets(st.integers(0, 6)), st.integers(1, 120), st.booleans())
async def test_any_pieces_come_whole_however_the_body_is_cut(wanted, chunk_size, serves_ranges):
    file = bytes(range(100))
    contents = [file[n * 16 :][:16] for n in sorted(wanted)]
    pieces = [Piece("a", each[0], len(each), sha256(each).hexdigest()) for each in contents]

    class Host:
        @asynccontextmanager
        async def send(self, request):
            start = int(request.headers.get("Range", "bytes=0-")[6:-1]) if serves_ranges else 0

            async def body():
                for at in range(start, len(file), chunk_size):
                    yield file[at : at + chunk_size]

            yield HttpResponse.of_bytes(206 if start else 200, body(), {})

    assert [content async for _, content in download(pieces, Host(), lambda _: None)] == contents

"""Input that never ends, or is far too large, is refused before much of it has been read."""

import json
from contextlib import asynccontextmanager
from itertools import chain, count, repeat

import pytest
from support.agent import Agent, FakeTransport, sse, stop, text_events
from support.provider import URL
from support.samples import TOOL

from pywidget import AgentError
from pywidget.limits import MAX_QUESTION_CHARACTERS, MAX_TOOLS
from pywidget.models import Provider, ProviderModel
from pywidget.protocol.http import HttpResponse
from pywidget.protocol.json_codec import MAX_JSON_VALUES, loads
from pywidget.protocol.stream import BlockStart, BlockStop, TextStart
from pywidget.protocol.wire import Endpoint, HttpConversations, HttpModel, HttpTools
from pywidget.testing import says
from pywidget.tools import ToolCallContext

MEGABYTE = "x" * 2**20
DEEP = json.loads("[" * 100 + "]" * 100)


class Flood:
    """A transport whose one response has as many chunks as are asked for."""

    def __init__(self, chunks, status=200):
        self._chunks, self._status = chunks, status

    @asynccontextmanager
    async def send(self, request):
        async def chunks():
            for chunk in self._chunks:
                yield chunk

        yield HttpResponse(self._status, chunks())


async def error_from(dialect, chunks, status=200):
    flood = Flood(chunks, status)
    if dialect == "wire":
        model = HttpModel(Endpoint("/ai", flood))
    else:
        model = ProviderModel(Provider(URL, "m", api=dialect), flood)
    await (agent := Agent(model=model)).send_message("Hi")
    return agent.state.error.message


def delta(**fields):
    return sse({"choices": [{"delta": fields}]})


def block(index, **fields):
    return sse({"type": "content_block_start", "index": index, "content_block": fields})


ENDLESS = {
    "line": ("wire", lambda: repeat(MEGABYTE), "16000000 characters"),
    "event": ("anthropic", lambda: repeat(f"data:{MEGABYTE}\n"), "16000000 characters"),
    "object": ("openai", lambda: chain('{"', repeat(MEGABYTE)), "16000000 characters"),
    "heartbeats": ("wire", lambda: repeat(":\n\n" * 10_000), "2000000 lines"),
    "comments": ("openai", lambda: repeat(f":{MEGABYTE}\n\n"), "200000000 characters"),
    "text": ("openai", lambda: repeat(delta(content="x" * 100)), "100000 characters"),
    "white space": ("openai", lambda: repeat(delta(content=" " * 100)), "100000 characters"),
    "arguments": (
        "openai",
        lambda: repeat(
            delta(tool_calls=[{"index": 0, "function": {"name": "f", "arguments": MEGABYTE}}])
        ),
        "100000 characters",
    ),
    "calls with no name": (
        "openai",
        lambda: (delta(tool_calls=[{"index": index}]) for index in count()),
        "1000 blocks",
    ),
    "unknown blocks": ("anthropic", lambda: (block(n, type="new") for n in count()), "1000 blocks"),
    "empty blocks": (
        "wire",
        lambda: (sse(BlockStart(index, TextStart())) for index in count()),
        "1000 blocks",
    ),
}


@pytest.mark.parametrize("kind", ENDLESS)
async def test_an_endless_reply_ends_the_turn_and_the_limit_is_named(kind):
    dialect, chunks, limit = ENDLESS[kind]
    assert f"passed the limit of {limit}" in await error_from(dialect, chunks())


@pytest.mark.parametrize("dialect", ["openai", "anthropic", "wire"])
async def test_an_endless_error_body_gives_its_status(dialect):
    said = await error_from(dialect, repeat(MEGABYTE), 418)
    assert "status 418" in said
    assert len(said) < 1000


@pytest.mark.parametrize(
    ("chunks", "problem"),
    [
        ([delta(tool_calls=[{"function": {"name": MEGABYTE}}])], "malformed chunk"),
        ([delta(reasoning_details=[{"data": DEEP}])], "nested more than 64 levels"),
        ([delta(reasoning_details=[{"data": MEGABYTE}])] * 16, "limit of 16000000 characters"),
    ],
    ids=["name", "deep state", "large state"],
)
async def test_what_would_be_stored_beside_a_replys_text_is_bounded_too(chunks, problem):
    assert problem in await error_from("openai", [delta(content="Hi"), *chunks, sse("[DONE]")])


@pytest.mark.parametrize(
    ("ask", "limit"),
    [
        (lambda endpoint: HttpTools(endpoint).list(), 16_000_000),
        (lambda e: HttpTools(e).call("look", {}, ToolCallContext("t", None, "c")), 16_000_000),
        (lambda endpoint: HttpConversations(endpoint).list(), 16_000_000),
        (lambda endpoint: HttpConversations(endpoint).get("a"), 2**27),
    ],
)
async def test_an_endless_answer_of_an_endpoint_is_refused(ask, limit):
    with pytest.raises(AgentError, match=f"passed the limit of {limit} characters"):
        await ask(Endpoint("/ai", Flood(repeat(MEGABYTE))))


async def test_an_endpoint_can_list_a_thousand_tools_and_no_more():
    lists = [(200, {"tools": [TOOL] * size}) for size in (MAX_TOOLS, MAX_TOOLS + 1)]
    tools = HttpTools(Endpoint("/ai", FakeTransport(*lists)))
    assert len(await tools.list()) == 1000
    with pytest.raises(AgentError, match="tools must be at most 1000"):
        await tools.list()


@pytest.mark.parametrize("value", ["0,", "[],", '"",', '""', "]"])
def test_json_of_too_many_values_is_not_parsed(value):
    with pytest.raises(ValueError, match="more than 1000000 values"):
        loads("[" + value * 2 * MAX_JSON_VALUES)


def test_brackets_and_commas_in_a_string_are_no_values():
    text = '[{,"\\' * MAX_JSON_VALUES
    assert loads(json.dumps([text])) == [text]


async def test_a_question_past_the_limit_is_neither_sent_nor_stored_and_the_next_one_is():
    agent = await Agent(says("Ok"), [*text_events("Ok"), BlockStop(0), stop()]).ask("Hi")
    await agent.ask("x" * (MAX_QUESTION_CHARACTERS + 1))
    assert (agent.code, agent.texts) == ("INVALID_ARGUMENT", ["Hi", "Ok"])
    assert "limit of 1000000 characters" in agent.state.error.message
    await agent.ask("x" * MAX_QUESTION_CHARACTERS)
    assert (agent.code, len(agent.store.messages()), len(agent.model.requests)) == (None, 4, 2)

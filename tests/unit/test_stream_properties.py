"""Whatever a model's server sends, and however the network cuts it, the outcome is the same: valid
events, or an error of ours."""

import asyncio
import json
import re
from contextlib import aclosing
from itertools import dropwhile

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support.agent import FakeTransport, as_json, call_events, message, sse, stop, text_events
from support.fuzzing import any_text, damaged, garbled, misshapen, pieces_of, with_one_change
from support.model import Call, Finish, Think
from support.provider import CAPTURES, URL, capture
from support.vendors import ResponsesDialect

from pywidget import AgentError
from pywidget.models import APIS, Provider, ProviderModel
from pywidget.models.chat.think_tags import ThinkTags
from pywidget.models.sse import SseParser
from pywidget.protocol.json_codec import dumps
from pywidget.protocol.messages import ModelState
from pywidget.protocol.stream import BlockStop, ModelRequest, RunContext, read_event
from pywidget.protocol.wire import Endpoint, HttpModel

REQUEST = ModelRequest("reply", (message("user", "Hi"),), None, ())
WIRE = [*text_events("Hi"), BlockStop(0), *call_events("look", "{}", index=1)]
FAILURE = {"code": "MODEL_FAILED", "message": "No.", "retryable": True, "type": "api_error"}
# What real providers send and the captures lack.
OPENAI_EXTRAS = {
    "reasoning": "Hm",
    "reasoning_details": [{"data": "x"}, {"type": "reasoning.text", "text": "a", "format": "b"}],
    "content": "<think>a</think>b",
    "tool_calls": [{"index": 0, "id": "c", "function": {"name": "f", "arguments": {}}, "x": 1}],
}
ANTHROPIC_BLOCKS = [
    {"type": "redacted_thinking", "data": "x"},
    {"type": "thinking", "thinking": "Hm", "signature": "s"},
    {"type": "tool_use", "id": "c", "name": "f", "input": {"a": 1}},
]
STREAMS = {
    api: [capture(path.name) for path in sorted(CAPTURES.glob(f"{api.split('-')[-1]}-*.sse"))]
    for api in APIS
}
_responses = ResponsesDialect()
_steps = Think("Hm\n\nSo"), "Hi", Call("f", {"a": 1}), Finish()
STREAMS["openai-responses"].append(
    sse(*(event for step in _steps for event in _responses.step(step)), *_responses.end())
)
STREAMS["openai"].append(sse({"choices": [{"delta": OPENAI_EXTRAS, "finish_reason": "stop"}]}))
STREAMS["anthropic"].append(
    sse(
        *(
            {"type": "content_block_start", "index": index, "content_block": block}
            for index, block in enumerate(ANTHROPIC_BLOCKS)
        ),
        {"type": "message_delta", "delta": {"stop_reason": "tool_use"}},
    )
)
STREAMS["wire"] = [sse(*WIRE, stop("tool-use", ModelState("own", {})))]
for streams in STREAMS.values():
    streams.append(sse({"type": "error", "error": FAILURE}))
BODIES = [capture(path.name) for path in sorted(CAPTURES.glob("*.json"))]

every_dialect = pytest.mark.parametrize("dialect", STREAMS)


def made_of(*words):
    return st.lists(st.sampled_from(words) | st.text(max_size=2), max_size=20).map("".join)


def chunks_of(stream):
    return [json.loads(data) for data in re.findall(r"^data: (\{.*)", stream, re.M)]


async def outcome(dialect, pieces, status=200):
    transport = FakeTransport(*[(status, *pieces)] * 4)
    if dialect == "wire":
        model = HttpModel(Endpoint("/ai", transport))
    else:
        model = ProviderModel(
            Provider(URL, "m", api=dialect), transport, lambda _: asyncio.sleep(0)
        )
    seen = []
    try:
        async with aclosing(model.stream(REQUEST, RunContext("t", None))) as events:
            async for event in events:
                # The gateway relays each event to a client that reads it strictly.
                assert dumps(read_event(as_json(event))) == dumps(event)
                seen.append(dumps(event))
    except AgentError as error:
        seen.append(f"{error.code}: {error}")
    # A call that comes without an id gets a random one.
    return re.sub(r"call[0-9a-f]{32}", "call", "\n".join(seen))


@given(made_of("data:", "data: ", ":", "\n", "\r", "\r\n", "\n\n") | any_text, st.data())
def test_the_events_of_any_text_are_those_of_its_lines_under_any_chunking(text, data):
    blocks = re.sub(r"\r\n?", "\n", text).split("\n\n")
    lines = [re.findall(r"^data: ?(.*)", block, re.M) for block in blocks]
    keeps_alive = re.compile(r"\s*(:.*)?").fullmatch
    expected = ["\n".join(dropwhile(keeps_alive, each)) for each in lines]
    parser = SseParser()
    events = [event for piece in data.draw(pieces_of(text)) for event in parser.feed(piece)]
    assert events + parser.end() == list(filter(None, expected))


@given(made_of("<think>", "</think>", "<", "</", "<thi", "nk>", " ", "\n", " " * 600), st.data())
def test_think_tags_part_any_text_the_same_way_under_any_chunking(text, data):
    def parted(pieces):
        tags = ThinkTags()
        blocks = [block for piece in pieces for block in tags.feed(piece)] + tags.end()
        return [(block.type, character) for block in blocks for character in block.text]

    assert parted(data.draw(pieces_of(text))) == parted([text])


@every_dialect
@given(data=st.data())
async def test_a_damaged_stream_has_one_outcome_under_any_chunking(dialect, data):
    stream = data.draw(st.sampled_from(STREAMS[dialect]))
    reshaped = misshapen(chunks_of(stream)).filter(lambda chunks: isinstance(chunks, list))
    text = data.draw(garbled(stream) | reshaped.map(lambda chunks: sse(*chunks)) | any_text)
    assert await outcome(dialect, data.draw(pieces_of(text))) == await outcome(dialect, [text])


@every_dialect
@given(data=st.data())
async def test_events_in_any_order_have_one_outcome_under_any_chunking(dialect, data):
    chunks = [chunk for stream in STREAMS[dialect] for chunk in chunks_of(stream)]
    text = sse(*data.draw(st.lists(st.sampled_from(chunks), max_size=12)))
    assert await outcome(dialect, data.draw(pieces_of(text))) == await outcome(dialect, [text])


@every_dialect
async def test_no_wrong_member_of_any_recorded_event_gives_another_kind_of_error(dialect):
    for stream in STREAMS[dialect]:
        # One chunk of each shape, since a stream repeats most of them.
        chunks = chunks_of(stream)
        shapes = {re.sub(r': ("[^"]*"|\d+)', "", json.dumps(c)): at for at, c in enumerate(chunks)}
        for at in shapes.values():
            before, after = sse(*chunks[:at]), sse(*chunks[at + 1 :])
            for changed in with_one_change(chunks[at]):
                assert await outcome(dialect, [before, sse(json.dumps(changed)), after])


@every_dialect
@given(data=st.data(), status=st.sampled_from([200, 302, 400, 401, 404, 429, 500]))
async def test_a_body_with_any_status_has_one_outcome_under_any_chunking(dialect, data, status):
    if (dialect, status) == ("wire", 400):
        status = 422  # A 400 sends the client to other routes, to ask for the server's revision.
    body = data.draw(damaged(json.loads(data.draw(st.sampled_from(BODIES)))))
    text = data.draw(st.text(" \n\r\x0b", max_size=2)) + body
    headers = {"retry-after": data.draw(any_text | garbled("Wed, 21 Oct 2015 07:28:00 GMT"))}
    outcomes = [
        await outcome(dialect, pieces, (status, headers))
        for pieces in ([text], data.draw(pieces_of(text)))
    ]
    assert len({each.partition(" It asks to be left")[0] for each in outcomes}) == 1

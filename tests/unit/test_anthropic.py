"""The Messages dialect, against recorded streams and the shapes of Anthropic's own API."""

from functools import partial

import pytest
from support.agent import PHOTO, message, sse
from support.provider import URL, capture, whole_and_by_character
from support.provider import served as served_by

from pywidget.events import Completed, Truncated
from pywidget.memory import MemorySettings
from pywidget.protocol.messages import ImageBlock, Message, ToolCallBlock, ToolResultBlock, UrlImage
from pywidget.protocol.stream import Usage

served = partial(served_by, api="anthropic")


def block(start, *deltas):
    return start, deltas


def text(words):
    return block({"type": "text", "text": ""}, {"type": "text_delta", "text": words})


def thinking(words, signature):
    deltas = (
        {"type": "thinking_delta", "thinking": words},
        {"type": "signature_delta", "signature": signature},
    )
    return block({"type": "thinking", "thinking": "", "signature": ""}, *deltas)


def use(call_id, arguments="", name="look"):
    start = {"type": "tool_use", "id": call_id, "name": name, "input": {}}
    return block(start, {"type": "input_json_delta", "partial_json": arguments})


def reply(*blocks, reason="end_turn"):
    usage = {"input_tokens": 5, "cache_creation_input_tokens": 2, "cache_read_input_tokens": None}
    events = [{"type": "message_start", "message": {"usage": usage}}, {"type": "ping"}]
    for index, (start, deltas) in enumerate(blocks):
        events.append({"type": "content_block_start", "index": index, "content_block": start})
        events += [{"type": "content_block_delta", "index": index, "delta": d} for d in deltas]
        events.append({"type": "content_block_stop", "index": index})
    end = {"type": "message_delta", "delta": {"stop_reason": reason}, "usage": {"output_tokens": 3}}
    return 200, sse(*events, end, {"type": "message_stop"})


OK = reply(text("Ok"))


@whole_and_by_character
@pytest.mark.parametrize(
    ("name", "reasoning", "answer", "usage"),
    [
        ("text", "", "The capital of France is Paris.", Usage(27, 8, 35, 14)),
        ("reasoning-forced", "Two plus two is four.", "The answer is 4.", Usage(27, 23, 50)),
    ],
)
async def test_a_recorded_answer_is_read(name, reasoning, answer, usage, cut):
    agent = await served((200, *cut(capture(f"anthropic-{name}.sse")))).ask()
    last = agent.state.messages[-1]
    assert (last.reasoning, last.text, agent.hook.events[2].usage) == (reasoning, answer, usage)
    assert agent.state.run_outcome == Completed("end-turn")


@whole_and_by_character
async def test_a_recorded_call_runs_and_goes_back_with_its_result(cut):
    recorded = 200, *cut(capture("anthropic-tool-call.sse"))
    agent = await served(recorded, OK, names=["get_weather"]).ask()
    call_id = "MCu2yOww1yRlCAstjqGuBfD2vnro3jmA"
    call = {"type": "tool_use", "id": call_id, "name": "get_weather", "input": {"city": "Paris"}}
    result = {"type": "tool_result", "tool_use_id": call_id, "content": "ok", "is_error": False}
    assert agent.transport.bodies[1]["messages"][1:] == [
        {"role": "assistant", "content": [call]},
        {"role": "user", "content": [result]},
    ]


@pytest.mark.parametrize(
    ("status", "name", "code", "words"),
    [
        (500, "error-400", "MODEL_FAILED", "'messages' is required"),
        (400, "context-overflow", "CONTEXT_WINDOW_EXCEEDED", "nothing left to summarise"),
    ],
)
async def test_a_recorded_refusal_is_explained(status, name, code, words):
    refusal = status, capture(f"anthropic-{name}.body.json")
    agent = await served(*[refusal] * 4, memory=MemorySettings()).ask()
    assert agent.code == code
    assert words in agent.state.error.message


@pytest.mark.parametrize("path", ["", "/", "/v1", "/v1/", "/v1/messages"])
async def test_the_request_has_the_route_the_headers_the_system_prompt_and_the_images(path):
    url = f"https://models.test{path}"
    agent = served(OK, url=url, key="sk-1", names=["shop.find"], instructions="Be brief.")
    await agent.ask("See", [PHOTO, ImageBlock(UrlImage("https://pictures.test/a.png"))])
    [request], [body] = agent.transport.requests, agent.transport.bodies
    assert request.url == "https://models.test/v1/messages"
    assert request.headers == {
        "Content-Type": "application/json",
        "anthropic-version": "2023-06-01",
        "anthropic-dangerous-direct-browser-access": "true",
        "x-api-key": "sk-1",
    }
    content = [
        {"type": "text", "text": "See"},
        {
            "type": "image",
            "source": {"type": "base64", "media_type": "image/png", "data": "iVBORw0K"},
        },
        {"type": "image", "source": {"type": "url", "url": "https://pictures.test/a.png"}},
    ]
    assert body == {
        "model": "smol",
        "max_tokens": 16_000,
        "system": [{"type": "text", "text": "Be brief.", "cache_control": {"type": "ephemeral"}}],
        "cache_control": {"type": "ephemeral"},
        "messages": [{"role": "user", "content": content}],
        "tools": [
            {"name": "shop_find", "description": "A tool.", "input_schema": {"type": "object"}}
        ],
        "stream": True,
    }


HIDDEN = {"type": "redacted_thinking", "data": "b3BhcXVl"}
INTERLEAVED = reply(
    thinking("First", "sig-1"), block(HIDDEN), text("Looking"), use("a"),
    thinking("", "sig-2"), use("b", '{"n": 1}'),
    reason="tool_use",
)  # fmt: skip


@pytest.mark.parametrize("url", [URL, "https://another.test"])
async def test_thinking_goes_back_signed_and_in_place_after_a_reload_and_only_to_its_host(url):
    first = await served(INTERLEAVED, OK).ask()
    reloaded = served(OK, url=url, store=first.store)
    await reloaded.initialize()
    await reloaded.ask("More")
    sent = [
        {"type": "thinking", "thinking": "First", "signature": "sig-1"},
        HIDDEN,
        {"type": "text", "text": "Looking"},
        {"type": "tool_use", "id": "a", "name": "look", "input": {}},
        {"type": "thinking", "thinking": "", "signature": "sig-2"},
        {"type": "tool_use", "id": "b", "name": "look", "input": {"n": 1}},
    ]
    assert first.transport.bodies[1]["messages"][1]["content"] == sent
    _, answer, results, *_ = reloaded.transport.bodies[0]["messages"]
    assert answer["content"] == [b for b in sent if url == URL or "thinking" not in b["type"]]
    assert [result["tool_use_id"] for result in results["content"]] == ["a", "b"]


async def test_a_history_from_another_provider_is_made_acceptable():
    call = ToolCallBlock("functions.look:0", "look", {})
    result = ToolResultBlock.answering(call, "", is_error=True)
    agent = served(OK)
    history = Message("m1", "assistant", (call,)), Message("m2", "tool", (result,))
    agent.store.seed("old", message("user", "Look"), *history, message("assistant", " "))
    await agent.initialize()
    await agent.ask("Again")
    _, asked, answered = agent.transport.bodies[0]["messages"]
    assert asked["content"][0]["id"] == answered["content"][0]["tool_use_id"] == "functions_look_0"
    assert answered["content"][0]["is_error"] is True
    assert [part["type"] for part in answered["content"]] == ["tool_result", "text"]


@pytest.mark.parametrize(
    ("reason", "outcome"),
    [
        ("max_tokens", Truncated()),
        ("model_context_window_exceeded", Truncated()),
        ("stop_sequence", Completed("stop-sequence")),
        ("tool_use", Completed("other")),
    ],
)
async def test_the_stop_reason_becomes_the_outcome(reason, outcome):
    agent = await served(reply(text("Well"), reason=reason)).ask()
    assert (agent.state.run_outcome, agent.hook.events[2].usage) == (outcome, Usage(7, 3, 10))


@pytest.mark.parametrize("arguments", ["", '{"id":'])
async def test_a_call_that_was_cut_off_does_not_run(arguments):
    agent = await served(reply(use("a", arguments), reason="max_tokens"), OK).ask()
    assert (agent.tools.ran, agent.results[0][0]) == ([], "error")


@pytest.mark.parametrize("blocks", [[], [use("a")], [text("Well")]])
async def test_a_refusal_says_so_and_runs_nothing(blocks):
    agent = await served(reply(*blocks, reason="refusal")).ask()
    assert (agent.code, agent.tools.ran) == ("MODEL_DECLINED", [])


async def test_kinds_of_block_and_delta_that_are_new_to_us_are_skipped():
    search = block({"type": "server_tool_use"}, {"type": "input_json_delta", "partial_json": "{}"})
    cited = block({"type": "text", "text": "Yes"}, {"type": "citations_delta", "citation": {}})
    assert (await served(reply(search, cited)).ask()).texts == ["Hi", "Yes"]


async def test_a_stream_that_stops_short_is_not_taken_for_an_answer():
    status, stream = reply(use("a", "{}"), reason="tool_use")
    agent = await served((status, stream.partition('data: {"type":"message_delta"')[0])).ask()
    assert (agent.code, agent.tools.ran) == ("MODEL_PROTOCOL_ERROR", [])

"""The Responses dialect, against recorded streams and a server with OpenAI's rules."""

from functools import partial

import pytest
from support.agent import PHOTO, message, sse
from support.model import Call, Finish, Think
from support.provider import capture, talking_to, whole_and_by_character
from support.provider import served as served_by
from support.vendors import Gpt, ResponsesDialect, digest

from pywidget.events import Completed, Truncated
from pywidget.protocol.messages import Message, ToolCallBlock, ToolResultBlock
from pywidget.protocol.stream import Usage

API = "openai-responses"
served = partial(served_by, api=API)
OK = 200, capture("responses-text.sse")


def events(*steps):
    dialect = ResponsesDialect()
    return [*(event for step in steps for event in dialect.step(step)), *dialect.end()]


@whole_and_by_character
async def test_a_recorded_answer_is_read_with_its_reasoning_and_its_cached_tokens(cut):
    agent = await served((200, *cut(capture("responses-reasoning-forced.sse")))).ask()
    answer = agent.state.messages[-1]
    assert (answer.reasoning, answer.text) == ("Two plus two is four.", "The answer is 4.")
    assert agent.hook.events[2].usage == Usage(20, 43, 63, 19)
    assert agent.state.run_outcome == Completed("end-turn")


@whole_and_by_character
async def test_a_recorded_tool_round_runs_and_is_sent_back(cut):
    names = ("tool-call", "after-tool-result")
    streams = [(200, *cut(capture(f"responses-{name}.sse"))) for name in names]
    agent = await served(*streams, names=["get_weather"]).ask()
    assert (agent.tools.ran, agent.code) == ([("get_weather", {"city": "Paris"})], None)
    _, call, result = agent.transport.bodies[1]["input"]
    assert (call["name"], call["arguments"]) == ("get_weather", '{"city": "Paris"}')
    assert result == {"type": "function_call_output", "call_id": call["call_id"], "output": "ok"}


async def test_a_recorded_answer_that_calls_itself_complete_at_the_limit_is_known_to_be_cut():
    stream = 200, capture("responses-length.sse")
    agent = await served(stream, settings={"max_output_tokens": 16}).ask()
    assert agent.state.run_outcome == Truncated()


async def test_the_request_stores_nothing_and_has_the_instructions_the_tools_and_the_images():
    agent = served(OK, key="sk-1", names=["shop.find"], instructions="Be brief.")
    await agent.ask("See", [PHOTO])
    assert agent.transport.requests[0].headers["Authorization"] == "Bearer sk-1"
    image = {"type": "input_image", "image_url": PHOTO.source.url, "detail": "auto"}
    content = [{"type": "input_text", "text": "See"}, image]
    tool = {"name": "shop_find", "description": "A tool.", "strict": False}
    assert agent.transport.bodies[0] == {
        "model": "smol",
        "instructions": "Be brief.",
        "input": [{"type": "message", "role": "user", "content": content}],
        "tools": [{"type": "function", **tool, "parameters": {"type": "object", "properties": {}}}],
        "reasoning": {"summary": "auto"},
        "include": ["reasoning.encrypted_content"],
        "store": False,
        "stream": True,
    }


@pytest.mark.parametrize(
    ("url", "api", "route"),
    [
        ("https://api.openai.com/v1", None, "https://api.openai.com/v1/responses"),
        ("https://eu.api.openai.com/v1/", None, "https://eu.api.openai.com/v1/responses"),
        ("https://api.openai.com/v1/chat/completions", None, "https://api.openai.com/v1/responses"),
        ("https://api.openai.com/v1", "openai", "https://api.openai.com/v1/chat/completions"),
        ("https://api.openai.com.test/v1", None, "https://api.openai.com.test/v1/chat/completions"),
        ("https://a.test/v1/responses?x=1", API, "https://a.test/v1/responses?x=1"),
        (
            "https://a.test/openai/deployments/b?api-version=1",
            API,
            "https://a.test/openai/v1/responses",
        ),
    ],
)
async def test_openais_own_host_gets_it_unless_another_api_is_set(url, api, route):
    agent = await served_by(OK, url=url, api=api).ask()
    assert agent.transport.requests[0].url == route


async def test_a_host_that_names_the_responses_api_is_switched_over_once():
    gpt = Gpt()
    gpt.will([Think("Look"), Call("look")], "Four left.", "Welcome.")
    agent = await talking_to(gpt, api="openai").ask()
    await agent.ask("Thanks")
    assert agent.texts == ["Hi", "look", "ok", "Four left.", "Thanks", "Welcome."]
    assert len(gpt.refused) == 1


@pytest.mark.parametrize("where", ["same page", "reloaded", "copied"])
async def test_encrypted_reasoning_goes_back_whole_and_in_place(where):
    gpt = Gpt()
    gpt.will([Think("One\n\nTwo"), "Looking", Think("So"), Call("look")], "Done", "More")
    agent = await talking_to(gpt, API).ask()
    assert agent.state.messages[1].reasoning.startswith("One\n\nTwo")
    if where != "same page":
        await (agent := talking_to(gpt, API, store=agent.store)).initialize()
    if where == "copied":
        await agent.save_as_new_conversation()
    await agent.ask("Again")
    _, first, text, second, call, _, answer, _ = gpt.requests[-1].json["input"]
    assert [each["encrypted_content"] for each in (first, second)] == [
        digest(each["id"]) for each in (first, second)
    ]
    assert (text["content"][0]["text"], call["name"]) == ("Looking", "look")
    assert (answer["content"], answer["phase"]) == ("Done", "final_answer")


async def test_reasoning_that_another_account_cannot_read_is_left_out_from_then_on():
    gpt = Gpt()
    gpt.will([Think("Hm"), "One"], [Think("Hm"), "Two"], "Three")
    agent = await talking_to(gpt, API).ask()
    [kept] = agent.state.model_state.data["messages"].values()
    kept["items"][0]["encrypted_content"] = "of another account"
    await agent.ask()
    await agent.ask()
    assert agent.texts[1::2] == ["One", "Two", "Three"]
    kinds = [item.get("role", item["type"]) for item in gpt.requests[-1].json["input"]]
    assert kinds == ["user", "assistant", "user", "reasoning", "assistant", "user"]


async def test_reasoning_that_led_to_nothing_does_not_go_back():
    gpt = Gpt()
    gpt.will([Think("Hm"), Finish()], "Two")
    agent = await talking_to(gpt, API).ask()
    assert agent.state.run_outcome == Truncated()
    await agent.ask("Go on")
    assert [item["content"] for item in gpt.requests[1].json["input"]] == ["Hi", "Go on"]


async def test_a_history_from_another_provider_is_made_acceptable():
    call = ToolCallBlock("x" * 200, "look", {})
    result = ToolResultBlock.answering(call, "No.", is_error=True)
    agent = served(OK)
    history = Message("m1", "assistant", (call,)), Message("m2", "tool", (result,))
    agent.store.seed("old", message("user", "Look"), *history)
    await agent.initialize()
    await agent.ask("Again")
    _, asked, answered, _ = agent.transport.bodies[0]["input"]
    assert asked["call_id"] == answered["call_id"] == "x" * 64
    assert answered["output"] == "Error: No."


@pytest.mark.parametrize(
    "change",
    [
        lambda chunks: [each for each in chunks if ".delta" not in each["type"]],
        lambda chunks: [each | {"item_id": str(id(each))} for each in chunks],
        lambda chunks: [{k: v for k, v in each.items() if k != "output_index"} for each in chunks],
        lambda chunks: chunks[-1:],
        lambda chunks: [chunks[-1]["response"]],
        lambda chunks: [{"type": "response.output_item.added", "item": {"type": "new"}}, *chunks],
    ],
    ids=["no deltas", "changing ids", "no index", "last event", "not streamed", "new kind"],
)
async def test_an_imitation_that_leaves_things_out_is_understood(change):
    chunks = change(events(Think("Hm"), "Looking", Call("look", {"n": 1}), Call("look", {"n": 2})))
    agent = await served((200, sse(*chunks)), OK).ask()
    reply = agent.state.messages[1]
    assert (reply.reasoning, reply.text) == ("Hm", "Looking")
    assert agent.tools.ran == [("look", {"n": 1}), ("look", {"n": 2})]


@pytest.mark.parametrize("last", [[], ["[DONE]"]])
async def test_a_stream_that_stops_short_is_not_taken_for_an_answer(last):
    agent = await served((200, sse(*events(Call("look"))[:-1], *last))).ask()
    assert (agent.code, agent.tools.ran) == ("MODEL_PROTOCOL_ERROR", [])


@pytest.mark.parametrize(
    "chunk",
    [
        {"type": "error", "code": "invalid_prompt", "message": "Not that."},
        {"type": "error", "error": {"code": "invalid_prompt", "message": "Not that."}},
        {"type": "response.failed", "response": {"error": {"message": "Not that."}}},
    ],
)
async def test_an_error_inside_the_stream_is_shown(chunk):
    agent = await served((200, sse(chunk))).ask()
    assert agent.state.error.message == "models.test failed: Not that."

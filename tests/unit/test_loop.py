"""Assembling replies and running their calls."""

import pytest
from support.agent import Agent, FakeTools, call_events, failure, message, stop, text_events

from pywidget.protocol.messages import (
    Message,
    ModelState,
    ReasoningBlock,
    TextBlock,
    ToolCallBlock,
    calls_in,
)
from pywidget.protocol.stream import BlockDelta, BlockStart, BlockStop, ReasoningStart
from pywidget.testing import calls, says
from pywidget.tools import ToolResult

TEXT = [*text_events("Hi"), BlockStop(0)]
SCHEMA = {
    "type": "object",
    "properties": {
        "count": {"type": ["integer", "null"], "default": 1},
        "tags": {"type": "array", "items": {"type": "string", "pattern": "^[a-z]+$"}},
        "bin": {"$ref": "#/$defs/bin"},
    },
    "$defs": {
        "bin": {
            "type": "object",
            "required": ["id"],
            "additionalProperties": False,
            "properties": {"id": {"type": "integer"}},
        }
    },
}


async def test_blocks_are_ordered_by_index_and_each_kind_streams_apart():
    reasoning = [BlockStart(0, ReasoningStart()), BlockDelta(0, ReasoningBlock("hm"))]
    reply = [*text_events("4", index=1), *reasoning, BlockStop(1), BlockStop(0), stop()]
    agent = await Agent(reply).ask()
    assert agent.state.messages[1].blocks == (ReasoningBlock("hm"), TextBlock("4"))
    live = [s.streaming_assistant for s in agent.states if s.streaming_assistant]
    assert [(each.content, each.reasoning) for each in live] == [("4", ""), ("4", "hm")]


async def test_a_tool_round_feeds_its_result_and_the_model_state_to_the_next_call():
    state = ModelState("test/v1", 1)
    first = [*call_events("look", '{"s', 'ku":7}'), stop("tool-use", state)]
    agent = await Agent(first, says("Done")).ask()
    _, call, result, answer = agent.state.messages
    requests = agent.model.requests
    assert agent.tools.ran == [("look", {"sku": 7})]
    assert (requests[1].messages[-1], requests[1].model_state) == (result, state)
    assert [call.id, answer.id] == [request.response_message_id for request in requests]


@pytest.mark.parametrize(
    "events",
    [
        pytest.param([BlockDelta(0, TextBlock("x"))], id="never started"),
        pytest.param([*TEXT, *TEXT, stop()], id="started twice"),
        pytest.param([*TEXT, BlockDelta(0, TextBlock("x"))], id="already stopped"),
        pytest.param([*text_events(), BlockDelta(0, ReasoningBlock("x"))], id="wrong kind"),
        pytest.param([*text_events("x"), stop()], id="left open"),
        pytest.param([*TEXT, stop("tool-use")], id="no call"),
        pytest.param([*call_events("look"), stop("max-tokens")], id="unannounced call"),
        pytest.param([*text_events(""), BlockStop(0), stop()], id="empty"),
        pytest.param(TEXT, id="no end"),
    ],
)
async def test_a_broken_stream_is_a_protocol_error(events):
    agent = await Agent(events).ask()
    assert (agent.code, agent.state.error.retryable) == ("MODEL_PROTOCOL_ERROR", False)
    assert agent.tools.ran == []


@pytest.mark.parametrize(
    ("name", "arguments"),
    [
        ("teleport", "{}"),
        ("write", "[]"),
        ("write", '{"id":'),
        ("write", '{"n":NaN}'),
        pytest.param("write", '{"a":' * 100 + "1" + "}" * 100, id="deep"),
        pytest.param("write", "[" * 50_000, id="deeper than the parser"),
    ],
)
async def test_an_unusable_call_gets_an_error_result_and_the_batch_goes_on(name, arguments):
    batch = [*call_events(name, arguments), *call_events("look", call_id="c2", index=1)]
    agent = await Agent([*batch, stop("tool-use")], says("Sorry")).ask()
    assert [status for status, _ in agent.results] == ["error", "success"]
    assert (agent.tools.ran, agent.code) == ([("look", {})], None)


async def test_a_call_id_used_before_is_replaced_with_a_fresh_one():
    once = [*call_events("look"), stop("tool-use")]
    agent = await Agent(once, once, says("Ok"), once, says("Ok")).ask()
    await agent.ask()
    ids = [call.call_id for call in calls_in(agent.state.messages)]
    assert len(set(ids)) == len(agent.tools.ran) == 3
    assert [r.call_id for m in agent.state.messages for r in m.results] == ids


async def test_a_history_that_repeats_a_call_id_is_refused():
    agent = Agent()
    call = ToolCallBlock("c1", "look", {})
    agent.store.seed("a", message("user", "Do"), Message("m", "assistant", (call, call)))
    await agent.initialize()
    assert ((await agent.ask()).code, agent.model.requests) == ("MODEL_PROTOCOL_ERROR", [])


@pytest.mark.parametrize(
    ("name", "behaviour"),
    [
        ("write", ToolResult("c1", "No stock", is_error=True)),
        ("write", RuntimeError("No stock")),
        ("write", failure("TOOL_FORBIDDEN", 403)),
        ("look", failure("NETWORK_ERROR")),
    ],
)
async def test_a_tool_that_fails_gives_the_model_an_error_result(name, behaviour):
    tools = FakeTools(**{name: behaviour})
    agent = await Agent([*call_events(name), stop("tool-use")], says("Sorry"), tools=tools).ask()
    assert (agent.results[0][0], agent.texts[-1], agent.code) == ("error", "Sorry", None)


@pytest.mark.parametrize(
    "error",
    [
        failure("NETWORK_ERROR"),
        failure("WORKER_STOPPED"),
        failure("MCP_FAILED", 502),
        failure("TOOL_FAILED", 504),
    ],
)
async def test_a_write_without_a_definite_answer_ends_the_turn(error):
    agent = await Agent(calls("write") + calls("look"), tools=FakeTools(write=error)).ask()
    assert (agent.code, len(agent.model.requests)) == ("TOOL_OUTCOME_UNKNOWN", 1)
    assert "Outcome unknown" in agent.results[0][1]
    assert "never ran" in agent.results[1][1]


async def test_a_result_for_another_call_is_a_protocol_error_and_is_not_published():
    tools = FakeTools(look=ToolResult("other", "secret", is_error=False))
    agent = await Agent(calls("look"), tools=tools).ask()
    assert agent.code == "MODEL_PROTOCOL_ERROR"
    assert "secret" not in agent.texts


@pytest.mark.parametrize(
    ("arguments", "path"),
    [
        ({"count": "1"}, "arguments.count"),
        ({"count": 1.5}, "arguments.count"),
        ({"count": True}, "arguments.count"),
        ({"tags": ["a", 2]}, "arguments.tags[1]"),
        ({"tags": ["A"]}, "arguments.tags[0]"),
        ({"bin": {}}, "arguments.bin"),
        ({"bin": {"id": "x"}}, "arguments.bin.id"),
        ({"bin": {"id": 1, "extra": 2}}, "arguments.bin"),
    ],
)
async def test_invalid_arguments_are_refused_before_the_user_is_asked(arguments, path):
    agent = await Agent(calls("reboot", **arguments), says("Oh"), tools=FakeTools(SCHEMA)).ask()
    [(status, text)] = agent.results
    assert (status, agent.tools.ran) == ("error", [])
    assert f"{path}:" in text


@pytest.mark.parametrize("arguments", [{}, {"count": None}, {"count": 2.0}, {"extra": [None]}])
async def test_valid_arguments_reach_the_tool_unchanged(arguments):
    agent = await Agent(calls("look", **arguments), says("Ok"), tools=FakeTools(SCHEMA)).ask()
    assert agent.tools.ran == [("look", arguments)]


@pytest.mark.parametrize(
    "schema", [{"type": "banana"}, {"$ref": "#/nowhere"}, {"$ref": "urn:elsewhere"}, {"$ref": "#"}]
)
async def test_an_unusable_schema_gives_that_tool_an_error_result(schema):
    agent = await Agent(calls("look"), says("Oh"), tools=FakeTools(schema)).ask()
    assert (agent.code, agent.tools.ran) == (None, [])
    assert "schema is invalid" in agent.results[0][1]


async def test_a_tool_that_changes_its_arguments_does_not_change_the_history():
    tools = FakeTools(look=lambda arguments: arguments["xs"].clear())
    agent = await Agent(calls("look", xs=[1]), says("Ok"), tools=tools).ask()
    assert agent.state.messages[1].calls[0].input == {"xs": [1]}

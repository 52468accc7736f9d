"""The five limits, and stopping a model or a tool that will not stop."""

import math
from dataclasses import astuple
from itertools import chain, count, repeat

import pytest
from support.agent import (
    Agent,
    FakeTools,
    Gate,
    Recorder,
    perform,
    soon,
    stop,
    text_events,
)

from pywidget.errors import ConfigError
from pywidget.events import Cancelled
from pywidget.limits import Limits
from pywidget.protocol.messages import TextBlock
from pywidget.protocol.stream import BlockDelta, BlockStop
from pywidget.testing import calls, says


def limited(*replies, tools=None, **limits):
    return Agent(*replies, tools=tools, options={"limits": Limits(**limits)})


def clock(times):
    return lambda: perform(next(times))


def test_the_default_limits_are_the_documented_ones():
    assert astuple(Limits()) == (16, 32, 300_000, 100_000, 100_000)


@pytest.mark.parametrize("value", [0, -1, 1.5, math.nan, math.inf, True, None, 2**31])
def test_a_limit_that_a_timer_cannot_keep_is_refused(value):
    with pytest.raises(ConfigError, match="max_duration_ms"):
        Limits(max_duration_ms=value)


@pytest.mark.parametrize(
    ("limit", "code"),
    [("max_model_calls", "AGENT_MAX_MODEL_CALLS"), ("max_tool_calls", "AGENT_MAX_TOOL_CALLS")],
)
async def test_a_batch_over_budget_does_not_run_at_all(limit, code):
    agent = await limited(calls("look") + calls("look"), **{limit: 1}).ask()
    assert (agent.code, agent.tools.ran, agent.texts) == (code, [], ["Hi"])
    assert "model-call-completed" not in agent.hook.types


async def test_each_turn_has_its_own_budget():
    agent = limited(*[calls("look"), says("Ok")] * 2, max_tool_calls=1, max_model_calls=2)
    await agent.ask()
    assert ((await agent.ask()).code, len(agent.tools.ran)) == (None, 2)


@pytest.mark.parametrize(("text", "fits"), [("abc", 1), ("a🙂", 1), ("abcd", 0), ("🙂🙂", 0)])
async def test_model_output_is_limited_in_utf16_units(text, fits):
    agent = await limited(says(text), max_model_output_characters=3).ask()
    expected = (None, ["Hi", text]) if fits else ("MODEL_OUTPUT_LIMIT_EXCEEDED", ["Hi"])
    assert (agent.code, agent.texts) == expected


@pytest.mark.parametrize(("text", "fits"), [("abc", 1), ("abcd", 0), ("🙂🙂", 0)])
async def test_a_tool_result_is_limited_in_utf16_units(text, fits):
    tools = FakeTools(look=text)
    agent = await limited(
        calls("look"), says("Ok"), tools=tools, max_tool_result_characters=3
    ).ask()
    assert agent.code == (None if fits else "TOOL_RESULT_LIMIT_EXCEEDED")
    assert (len(tools.ran), len(agent.model.requests), text in agent.texts) == (1, 1 + fits, fits)


async def test_a_stop_does_not_wait_for_a_model_that_ignores_it():
    gate = Gate(stubborn=True)
    agent = Agent([gate, *text_events("late"), BlockStop(0), stop()])
    turn = agent.send_message("Hi")
    await gate.reached()
    agent.abort()
    await soon(turn)
    await soon(gate.cancelled.wait())
    gate.open()
    await soon(agent.model.closed.wait())
    assert (agent.texts, agent.state.run_outcome) == (["Hi"], Cancelled())
    assert agent.hook.types == ["execution-started", "model-call-started", "execution-completed"]
    assert agent.hook.events[-1].outcome == Cancelled()


async def test_a_tool_that_hangs_is_cancelled_at_the_deadline():
    gate = Gate(stubborn=True)
    options = {
        "limits": Limits(max_duration_ms=20),
        "now": clock(repeat(0)),
        "check_arguments": lambda *_: perform(None),
    }
    agent = await Agent(calls("look"), tools=FakeTools(look=gate), options=options).ask()
    await soon(gate.cancelled.wait())
    gate.open()
    await agent.dispose()
    assert (agent.code, agent.results[0][0]) == ("AGENT_EXECUTION_TIMEOUT", "error")
    assert "tool-call-completed" not in agent.hook.types


async def test_a_model_that_never_lets_timers_run_still_times_out():
    endless = chain(text_events(), repeat(BlockDelta(0, TextBlock(""))))
    agent = await Agent(endless, options={"now": clock(count(step=10_000))}).ask()
    assert agent.code == "AGENT_EXECUTION_TIMEOUT"


async def test_reaching_the_deadline_exactly_is_a_timeout():
    agent = await Agent(options={"now": clock(iter([0, 0, 300_000]))}).ask()
    assert (agent.code, agent.model.requests) == ("AGENT_EXECUTION_TIMEOUT", [])


@pytest.mark.parametrize("second", [4, math.nan, "5"])
async def test_a_clock_that_goes_wrong_fails_the_run(second):
    agent = await Agent(options={"now": clock(iter([5, second]))}).ask()
    assert (agent.state.status, agent.hook.events[-1].error_code) == (
        "error",
        "AGENT_EXECUTION_FAILED",
    )


async def test_a_blank_id_fails_the_run():
    agent = await Agent(options={"create_id": lambda _: perform(" ")}).ask()
    assert "createId" in agent.state.error.message


async def test_after_a_stop_from_a_subscriber_no_further_event_is_pulled():
    pulled = []
    agent = Agent([*text_events("a"), lambda: pulled.append("more")])
    agent.subscribe(lambda state: state.streaming_assistant and agent.abort())
    await agent.ask()
    assert (agent.state.run_outcome, pulled) == (Cancelled(), [])


async def test_after_a_stop_from_a_hook_the_model_is_not_called():
    stopper = Recorder({"model-call-started": lambda _: agent.abort()})
    agent = Agent(says("Never"), options={"hooks": [stopper]})
    await agent.ask()
    assert (agent.state.run_outcome, agent.model.requests) == (Cancelled(), [])


async def test_a_model_that_fails_to_clean_up_still_delivers_its_reply():
    class Untidy:
        async def stream(self, request, context):
            try:
                for event in [*text_events("Ok"), BlockStop(0), stop()]:
                    yield event
            finally:
                raise OSError("cannot close")

    agent = await Agent(model=Untidy()).ask()
    assert (agent.code, agent.texts) == (None, ["Hi", "Ok"])

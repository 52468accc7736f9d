"""Calls that wait for the user."""

from dataclasses import replace

import pytest
from support.agent import Agent, FakeKeys, FakeTools, Gate, Recorder, perform, results, soon

from pywidget.events import Cancelled
from pywidget.limits import Limits
from pywidget.testing import calls, says
from pywidget.tools import Annotations
from pywidget.trace import TraceLog, TraceStorage


def annotated(annotations):
    tools = FakeTools()
    tools.definitions = (replace(tools.definitions[0], annotations=annotations),)
    return tools


async def test_an_approved_call_is_shown_first_and_runs_once():
    agent = Agent(calls("reboot", device="pump"), says("Done"))
    turn = agent.send_message("Hi")
    interrupt_id = await agent.asked_to_approve()
    pending = agent.state.pending_confirmation
    assert (agent.state.status, agent.tools.ran) == ("waiting-confirmation", [])
    assert (pending.tool.name, pending.arguments) == ("reboot", {"device": "pump"})
    agent.approve_tool(interrupt_id)
    assert agent.state.pending_confirmation is None
    agent.approve_tool(interrupt_id)
    await soon(turn)
    assert agent.tools.ran == [("reboot", {"device": "pump"})]


async def test_a_rejected_call_never_runs_and_the_loop_goes_on():
    agent = Agent(calls("reboot") + calls("look"), says("Left it"))
    turn = agent.send_message("Hi")
    agent.reject_tool(await agent.asked_to_approve())
    await soon(turn)
    assert agent.tools.ran == [("look", {})]
    declined = ("error", "The user declined to run reboot.")
    assert results(agent.model.requests[1].messages) == [declined, ("success", "ok")]


async def test_a_second_click_does_not_approve_the_next_call():
    agent = Agent(calls("reboot", n=1) + calls("reboot", n=2))
    turn = agent.send_message("Hi")
    agent.approve_tool(first := await agent.asked_to_approve())
    await agent.asked_to_approve()
    agent.approve_tool(first)
    assert agent.state.pending_confirmation.arguments == {"n": 2}
    agent.abort()
    await soon(turn)
    assert agent.tools.ran == [("reboot", {"n": 1})]


async def test_a_call_stopped_while_waiting_can_no_longer_be_approved():
    agent = Agent(calls("reboot"))
    turn = agent.send_message("Hi")
    interrupt_id = await agent.asked_to_approve()
    agent.abort()
    agent.approve_tool(interrupt_id)
    await soon(turn)
    assert (agent.state.run_outcome, agent.tools.ran) == (Cancelled(), [])
    assert "never ran" in agent.results[0][1]


@pytest.mark.parametrize("read_only", [True, False])
async def test_a_stop_right_after_an_approval_keeps_the_call_from_running(read_only):
    tools = annotated(Annotations(read_only_hint=read_only, require_confirmation=True))
    agent = Agent(calls("look"), tools=tools)
    turn = agent.send_message("Hi")
    agent.approve_tool(await agent.asked_to_approve())
    agent.abort()
    await soon(turn)
    assert tools.ran == []


class Clock:
    ms = 0

    async def __call__(self):
        return self.ms


async def test_a_write_that_is_approved_at_the_last_moment_runs_to_its_end():
    async def transfer(_):
        clock.ms += 6_000
        await gate()
        return "Debited and credited."

    clock, gate = Clock(), Gate()
    options = {"now": clock, "limits": Limits(max_duration_ms=300)}
    options["check_arguments"] = lambda *_: perform(None)
    agent = Agent(calls("reboot"), says("Done"), tools=FakeTools(reboot=transfer), options=options)
    agent.subscribe(
        lambda s: s.pending_confirmation and agent.approve_tool(s.pending_confirmation.interrupt_id)
    )
    turn = agent.send_message("Hi")
    await gate.reached()
    # A later turn with the same limit has timed out, so this one's timer has fired too.
    assert (await Agent([Gate()], options=options).ask()).code == "AGENT_EXECUTION_TIMEOUT"
    gate.open()
    await soon(turn)
    assert agent.results == [("success", "Debited and credited.")]
    assert agent.code == "AGENT_EXECUTION_TIMEOUT"
    await agent.retry()
    assert (agent.texts[-1], len(agent.tools.ran)) == ("Done", 1)


async def test_an_approval_that_expired_says_so_and_is_asked_again_without_the_model():
    clock, keys = Clock(), FakeKeys()
    batch = calls("write") + calls("reboot", pump=7) + calls("look")
    traces = TraceLog(TraceStorage(keys))
    agent = Agent(batch, says("Done"), options={"now": clock}, traces=traces)
    turn = agent.send_message("Hi")
    for _ in range(2):
        interrupt_id = await agent.asked_to_approve()
        clock.ms += 300_000
        agent.approve_tool(interrupt_id)
        await soon(turn)
        assert "waited for approval" in agent.state.error.message
        assert [notice.kind for notice in agent.state.notices] == ["approval-expired"]
        assert [text[:19] for _, text in agent.results] == ["ok", *["This call never ran"] * 2]
        turn = agent.retry()
    agent.approve_tool(await agent.asked_to_approve())
    await soon(turn)
    assert agent.tools.ran == [("write", {}), ("reboot", {"pump": 7}), ("look", {})]
    assert (len(agent.model.requests), agent.texts) == (
        2,
        ["Hi", "write", "ok", "ok", "ok", "Done"],
    )
    assert agent.store.messages() == agent.state.messages
    await traces.settled()
    assert len(await TraceStorage(keys).load("c1")) == 3


async def test_an_approval_that_comes_after_the_deadline_is_ignored():
    async def frozen():
        return 0

    async def valid(*_):
        return None

    slow_hook = Recorder({"execution-failed": (gate := Gate())})
    options = {"limits": Limits(max_duration_ms=20), "now": frozen, "check_arguments": valid}
    agent = Agent(calls("reboot"), options=options | {"hooks": [slow_hook]})
    turn = agent.send_message("Hi")
    await gate.reached()
    agent.approve_tool(agent.state.pending_confirmation.interrupt_id)
    gate.open()
    await soon(turn)
    assert (agent.code, agent.tools.ran) == ("AGENT_EXECUTION_TIMEOUT", [])


@pytest.mark.parametrize(
    ("annotations", "asks"),
    [
        (None, True),
        (Annotations(), True),
        (Annotations(read_only_hint=True), False),
        (Annotations(read_only_hint=True, require_confirmation=True), True),
        (Annotations(destructive_hint=True, require_confirmation=False), False),
    ],
)
async def test_the_user_is_asked_as_stated_or_else_unless_read_only(annotations, asks):
    agent = Agent(calls("look"), says("Ok"), tools=annotated(annotations))
    turn = agent.send_message("Hi")
    await agent.until(lambda state: state.pending_confirmation or state.run_outcome)
    assert bool(agent.state.pending_confirmation) is asks
    agent.abort()
    await soon(turn)

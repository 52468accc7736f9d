"""Wherever AUTH_REQUIRED comes from, the history leaves the screen."""

import pytest
from support.agent import FakeTools, agent_in, failure, soon, text_events

from pywidget.controller import AgentState, Preparation
from pywidget.testing import calls, says

EXPIRED = failure("AUTH_REQUIRED", 401)
HIDDEN = AgentState(status="error", error=EXPIRED)


@pytest.mark.parametrize("reply", [[EXPIRED], calls("look")], ids=["model", "tool"])
async def test_expiry_in_a_run_hides_the_history(reply):
    agent = await agent_in("a", replies=[reply], tools=FakeTools(look=EXPIRED))
    assert (await agent.ask()).state == HIDDEN


async def test_expiry_while_listing_tools_ends_the_turn():
    agent = await agent_in("a")
    agent.preparation = Preparation(agent.tools, failures=(EXPIRED,))
    assert ((await agent.ask()).state, agent.model.requests) == (HIDDEN, [])


@pytest.mark.parametrize(
    "reply", [says("Ok"), calls("reboot"), [*text_events("Par"), failure("MODEL_FAILED")]]
)
async def test_expiry_in_the_last_save_hides_the_history(reply):
    async def prepare():
        await gate.reached()
        return Preparation(agent.tools)

    agent = await agent_in("a", replies=[reply], prepare=prepare)
    gate = agent.store.hold("save")
    agent.store.before["save"] = [None, EXPIRED, EXPIRED]
    turn = agent.send_message("Hi")
    await agent.until(lambda state: state.status in ("saving", "waiting-confirmation", "error"))
    gate.open()
    await soon(turn)
    assert agent.state == HIDDEN


async def test_expiry_drops_a_pending_approval():
    agent = await agent_in("a", replies=[calls("reboot")])
    turn = agent.send_message("Hi")
    interrupt_id = await agent.asked_to_approve()
    agent.store.break_down("list", EXPIRED)
    await agent.refresh_conversations()
    agent.approve_tool(interrupt_id)
    await soon(turn)
    assert (agent.state, agent.tools.ran) == (HIDDEN, [])


async def test_expiry_noticed_during_a_save_is_not_undone_by_it():
    agent = await agent_in("a", replies=[says("Ok")])
    gate = agent.store.hold("save")
    turn = agent.send_message("Hi")
    await agent.until(lambda state: state.status == "saving")
    agent.store.break_down("list", EXPIRED)
    await agent.refresh_conversations()
    gate.open()
    await soon(turn)
    assert agent.state == HIDDEN


async def test_a_list_requested_before_the_expiry_stays_hidden():
    agent = await agent_in("a", replies=[[EXPIRED]])
    gate = agent.store.hold("list")
    refreshing = agent.refresh_conversations()
    await gate.reached()
    agent.store.before["get"].append(EXPIRED)
    await agent.load_conversation("a")
    gate.open()
    await soon(refreshing)
    assert agent.state == HIDDEN


async def test_retry_after_logging_in_finishes_the_turn_and_brings_the_list_back():
    agent = await agent_in("a", "b", replies=[[EXPIRED], says("Ok")])
    await agent.ask()
    await soon(agent.retry())
    assert (agent.texts, agent.listed) == (["a?", "a!", "Hi", "Ok"], ["a", "b"])


async def test_retrying_a_rewrite_after_logging_in_shows_the_conversation_again():
    agent = await agent_in("a")
    agent.store.break_down("create", EXPIRED)
    await soon(agent.save_as_new_conversation())
    agent.store.before.clear()
    await soon(agent.retry())
    assert (agent.state.status, agent.texts) == ("done", ["a?", "a!"])

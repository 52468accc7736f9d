"""Opening, listing and deleting conversations, also while something else is under way."""

import asyncio

import pytest
from support.agent import Agent, FakeKeys, Gate, agent_in, failure, soon, text_events, texts

from pywidget import AgentError
from pywidget.controller import AgentState
from pywidget.testing import says


@pytest.mark.parametrize(
    ("remembered", "preferred", "opened"),
    [("b", None, "b"), ("gone", None, "a"), (None, None, "a"), ("b", "c", "c"), ("b", "gone", "a")],
)
async def test_initialize_opens_the_wanted_conversation_or_the_first(remembered, preferred, opened):
    agent = Agent(keys=FakeKeys(last=remembered))
    for name in "abc":
        agent.store.seed(name)
    await agent.initialize(preferred)
    assert (agent.state.status, agent.state.conversation.conversation_id) == ("done", opened)
    assert agent.store.log == ["list", "get"]


async def test_initialize_without_conversations_ends_idle():
    assert (await agent_in()).state == AgentState()


async def test_a_broken_bookmark_store_is_ignored():
    keys = FakeKeys()
    keys.error = OSError("blocked")
    assert (await agent_in("a", keys=keys)).texts == ["a?", "a!"]


async def test_the_newest_navigation_wins_even_if_an_older_one_answers_last():
    agent = await agent_in("c", "a", "b")
    gate = agent.store.hold("get", stubborn=True)
    first = agent.load_conversation("a")
    await gate.reached()
    await agent.load_conversation("b")
    gate.open()
    await soon(first)
    assert (agent.texts, agent.keys) == (["b?", "b!"], {"last": "b"})


async def test_a_late_save_leaves_the_conversation_on_screen_alone():
    agent = await agent_in("a", "b", replies=[says("Ok")])
    gate = agent.store.hold("save")
    turn = agent.send_message("Hi")
    await agent.until(lambda state: state.status == "saving")
    await agent.load_conversation("b")
    gate.open()
    await soon(turn)
    assert (agent.state.conversation.conversation_id, agent.texts) == ("b", ["b?", "b!"])
    assert (agent.store.messages("a")[-1].text, agent.keys) == ("Ok", {"last": "b"})


async def test_reopening_a_conversation_in_mid_turn_loses_nothing():
    agent = await agent_in("a", replies=[[*text_events("Par"), gate := Gate()]])
    agent.send_message("Hi")
    await gate.reached()
    await soon(agent.load_conversation("a"))
    assert agent.texts == ["a?", "a!", "Hi", "Par"]


async def test_a_first_turn_left_at_once_is_still_saved_and_listed():
    agent = Agent()
    turn = agent.send_message("Hi")
    agent.start_new_conversation()
    await soon(turn)
    assert (agent.state.status, agent.texts, agent.state.conversation) == ("idle", [], None)
    assert (agent.listed, texts(agent.store.messages()), agent.keys) == (["c1"], ["Hi"], {})


async def test_a_failed_load_keeps_the_old_conversation_and_can_be_retried():
    agent = await agent_in("a", "b")
    agent.store.before["get"].append(failure("NETWORK_ERROR"))
    await agent.load_conversation("b")
    assert (agent.code, agent.texts) == ("NETWORK_ERROR", ["a?", "a!"])
    await agent.retry()
    assert (agent.code, agent.texts) == (None, ["b?", "b!"])


async def test_retry_after_a_failed_refresh_lists_again():
    agent = await agent_in("a")
    agent.store.seed("b")
    agent.store.before["list"].append(failure("NETWORK_ERROR"))
    await agent.refresh_conversations()
    assert agent.code == "NETWORK_ERROR"
    await agent.retry()
    assert (agent.state.status, agent.listed, agent.texts) == ("done", ["a", "b"], ["a?", "a!"])


async def test_a_refresh_that_fails_in_mid_turn_is_only_a_notice():
    agent = Agent([*text_events("Par"), gate := Gate()])
    turn = agent.send_message("Hi")
    await gate.reached()
    agent.store.break_down("list", failure("NETWORK_ERROR"))
    await agent.refresh_conversations()
    assert (agent.state.status, agent.state.notices[0].kind) == ("streaming", "list-unavailable")
    agent.abort()
    await soon(turn)


async def test_a_stopped_turns_save_does_not_paper_over_a_later_error():
    agent = await agent_in("a")
    gate = agent.store.hold("save")
    turn = agent.send_message("Hi")
    agent.abort()
    agent.store.break_down("list", failure("NETWORK_ERROR"))
    await agent.refresh_conversations()
    gate.open()
    await soon(turn)
    assert (agent.state.status, agent.code) == ("error", "NETWORK_ERROR")


async def test_deleting_the_open_conversation_blanks_the_screen_and_the_bookmark():
    agent = await agent_in("a")
    await agent.delete_conversation("a")
    assert agent.state == AgentState()
    await agent.dispose()
    assert agent.keys == {}


async def test_deleting_another_conversation_only_unlists_it():
    agent = await agent_in("a", "b")
    await agent.delete_conversation("b")
    assert (agent.listed, agent.texts) == (["a"], ["a?", "a!"])


async def test_a_failed_deletion_raises_and_changes_nothing():
    agent = await agent_in("a")
    before = agent.state
    agent.store.break_down("delete", failure("NETWORK_ERROR"))
    with pytest.raises(AgentError):
        await agent.delete_conversation("a")
    assert agent.state is before


async def test_deleting_in_mid_turn_stops_the_run_and_nothing_comes_back():
    agent = await agent_in("a", replies=[[*text_events("Par"), gate := Gate()]])
    turn = agent.send_message("Hi")
    await gate.reached()
    await agent.delete_conversation("a")
    await soon(turn)
    assert (agent.state, agent.store.details) == (AgentState(), {})


async def test_a_conversation_deleted_while_it_loads_does_not_open():
    agent = await agent_in("a", "b")
    gate = agent.store.hold("get")
    loading = agent.load_conversation("b")
    await gate.reached()
    await agent.delete_conversation("b")
    gate.open()
    await soon(loading)
    assert (agent.state.status, agent.state.conversation, agent.listed) == ("idle", None, ["a"])


async def test_deleting_the_conversation_being_left_lets_the_next_one_open():
    agent = await agent_in("a", "b")
    gate = agent.store.hold("get")
    loading = agent.load_conversation("b")
    await agent.delete_conversation("a")
    gate.open()
    await soon(loading)
    assert (agent.texts, agent.listed) == (["b?", "b!"], ["b"])


async def test_a_save_that_crosses_a_deletion_does_not_relist_the_conversation():
    agent = await agent_in("a", replies=[[*text_events("Par"), model := Gate()]])
    turn = agent.send_message("Hi")
    await model.reached()
    agent.store.before["delete"].append(request := Gate())
    deleting = asyncio.ensure_future(agent.delete_conversation("a"))
    await request.reached()
    response = agent.store.hold("save")
    agent.start_new_conversation()
    await response.reached()
    request.open()
    await soon(deleting)
    response.open()
    await soon(turn)
    assert agent.state == AgentState()


async def test_a_list_requested_before_a_deletion_does_not_undo_it():
    agent = await agent_in("a", "b")
    gate = agent.store.hold("list")
    refreshing = agent.refresh_conversations()
    await gate.reached()
    await agent.delete_conversation("b")
    gate.open()
    await soon(refreshing)
    assert agent.listed == ["a"]


@pytest.mark.parametrize(("conversation_id", "shown"), [("b", ["b?", "b!"]), (None, [])])
async def test_recovery_returns_to_where_the_user_was_and_says_why(conversation_id, shown):
    agent = Agent()
    agent.store.seed("a")
    agent.store.seed("b")
    await agent.recover(conversation_id, failure("WORKER_STOPPED"))
    assert (agent.code, agent.texts, agent.listed) == ("WORKER_STOPPED", shown, ["a", "b"])


async def test_a_question_queued_behind_a_recovery_is_answered_in_that_conversation():
    agent = Agent(says("Ok"))
    agent.store.seed("a")
    recovered = agent.recover("a", failure("WORKER_STOPPED"))
    await soon(asyncio.gather(recovered, agent.send_message("Hi", queue=True)))
    assert (agent.code, agent.texts) == (None, ["a?", "a!", "Hi", "Ok"])

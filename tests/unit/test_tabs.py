"""Two tabs of one browser on one conversation."""

import pytest
from support.agent import Agent, FakeTools, Gate, soon, text_events, texts
from support.rows import MemoryRows

from pywidget.controller import partial
from pywidget.conversation import tabs
from pywidget.conversation.stores.local import LocalStore
from pywidget.limits import Limits
from pywidget.testing import calls, says


@pytest.fixture(params=[True, False], ids=["local", "server"])
def two_tabs(request):
    async def open_tabs(first_replies, second_replies=(), tools=None):
        first = await Agent(says("A"), *first_replies, tools=tools, local=request.param).ask("Q")
        shared = {"store": first.store, "rows": first.rows, "tabs": first.tabs}
        await (second := Agent(*second_replies, **shared, local=request.param)).initialize()
        return first, second

    return open_tabs


def shows(*expected):
    return lambda state: texts(state.messages) == list(expected) and not state.busy_elsewhere


async def test_a_tab_follows_questions_edits_versions_and_titles(two_tabs):
    first, second = await two_tabs([says("B"), says("C")])
    await first.ask("More")
    await second.until(shows("Q", "A", "More", "B"))
    await first.edit_message(first.state.messages[0].id, "Better")
    await second.until(shows("Better", "C"))
    await second.select(0)
    await first.until(shows("Q", "A", "More", "B"))
    await second.rename_conversation(second.listed[0], "Renamed")
    await first.until(lambda state: state.conversation.title == "Renamed")
    assert first.state.conversations == second.state.conversations


async def test_a_tab_lists_what_another_has_begun_and_closes_what_it_has_deleted(two_tabs):
    first, second = await two_tabs([says("B")])
    first.start_new_conversation()
    await first.ask("Other")
    await second.until(lambda state: len(state.conversations) == 2)
    await first.delete_conversation(second.state.conversation.conversation_id)
    await second.until(lambda state: not state.messages)
    assert second.listed == first.listed


async def test_a_write_in_another_tab_is_running_and_then_done(two_tabs):
    first, second = await two_tabs(
        [calls("write"), says("B")], tools=FakeTools(write=(gate := Gate()))
    )
    first.send_message("Do it")
    await second.until(lambda state: state.tool_runs)
    assert (second.state.busy_elsewhere, second.results) == (True, [])
    gate.open()
    await second.until(shows("Q", "A", "Do it", "write", "ok", "B"))


async def test_a_write_in_a_tab_that_falls_silent_has_an_unknown_outcome(two_tabs, monkeypatch):
    monkeypatch.setattr(tabs, "_SILENCE_SECONDS", 0.01)
    first, second = await two_tabs([calls("write")], tools=FakeTools(write=Gate()))
    first.send_message("Do it")
    await second.until(lambda state: state.tool_runs and not state.busy_elsewhere)
    assert "Outcome unknown" in second.results[0][1]


async def test_two_tabs_that_write_at_once_give_two_branches_and_keep_their_own(two_tabs):
    first, second = await two_tabs([calls("write"), says("B")], [says("C")])
    for turn in [first.send_message("One"), second.send_message("Two")]:
        await soon(turn)
    await first.until(shows("Q", "A", "One", "write", "ok", "B"))
    await second.until(shows("Q", "A", "Two", "C"))
    for tab in (first, second):
        await tab.until(lambda state: state.versions)
        assert (tab.code, tab.state.versions[0].count) == (None, 2)
    await second.select(first.state.versions[0].index)
    assert second.results == [("success", "ok")]


async def test_a_tab_that_heard_nothing_for_a_while_catches_up(two_tabs):
    first, second = await two_tabs([says("B")], [says("C")])
    first.tabs.remove(second)
    await first.ask("More")
    await second.catch_up()
    await second.ask("Again")
    assert (second.texts, second.versions) == (["Q", "A", "More", "B", "Again", "C"], [])


async def test_a_tab_that_opens_in_mid_turn_knows_of_it_and_does_not_answer_too(
    two_tabs, monkeypatch
):
    monkeypatch.setattr(tabs, "HEARTBEAT_SECONDS", 1000)
    first, _ = await two_tabs([calls("write")], tools=FakeTools(write=(gate := Gate())))
    first.send_message("Do it")
    await gate.reached()
    local = not first.store.details
    await (
        late := Agent(store=first.store, rows=first.rows, tabs=first.tabs, local=local)
    ).initialize()
    await late.until(lambda state: state.busy_elsewhere)
    for intent in (late.regenerate, late.continue_answer, late.retry):
        await soon(intent())
    assert late.model.requests == []


async def test_an_expired_approval_is_not_put_again_once_another_tab_has_gone_on():
    limits = {"limits": Limits(max_duration_ms=500)}
    first = await Agent(calls("reboot"), options=limits, local=True).ask()
    assert first.code == "AGENT_EXECUTION_TIMEOUT"
    second = Agent(calls("write"), says("Done"), rows=first.rows, tabs=first.tabs, local=True)
    await second.initialize()
    await soon(second.continue_answer())
    await first.until(lambda state: not state.busy_elsewhere and first.texts[-1] == "Done")
    assert first.code is None
    await soon(first.retry())
    assert (first.tools.ran, len(first.model.requests)) == ([], 1)


async def test_a_tab_that_builds_on_what_another_never_saved_saves_that_too(monkeypatch):
    monkeypatch.setattr(partial, "SAVE_SECONDS", 0.001)
    server = LocalStore(MemoryRows())
    first = await Agent(says("A"), [*text_events("Half"), Gate()], records=server).ask("Q")
    second = Agent(says("B"), rows=first.rows, tabs=first.tabs, records=server)
    await second.initialize()
    first.send_message("More")
    await second.until(lambda _: second.texts[-1] == "Half")
    await second.ask("Again")
    await (other_device := Agent(records=server)).initialize()
    assert other_device.texts == ["Q", "A", "More", "Half", "Again", "B"]

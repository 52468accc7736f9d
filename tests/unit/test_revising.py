"""Editing, regenerating, continuing, renaming, searching, exporting, and allowing a tool."""

from dataclasses import replace

import pytest
from support.agent import (
    PHOTO,
    Agent,
    FakeTools,
    Gate,
    agent_in,
    failure,
    message,
    soon,
    text_events,
    texts,
)

from pywidget import AgentError
from pywidget.protocol.messages import Message, ToolCallBlock
from pywidget.testing import calls, says
from pywidget.tools import Annotations
from pywidget.trace import TraceLog


async def test_an_edit_replaces_the_question_and_all_after_it_and_keeps_its_images():
    agent = Agent(calls("look"), says("A1"), says("A2"), says("New"))
    await (await agent.ask("Q1", [PHOTO])).ask("Q2")
    await agent.edit_message(agent.state.messages[0].id, " Better ")
    assert texts(agent.store.messages()) == ["Better", "New"]
    assert agent.state.messages[0].images == [PHOTO]


async def test_an_edit_and_a_regeneration_keep_the_old_versions_which_a_reload_keeps_too():
    agent = await (await Agent(says("A1"), says("A2"), says("B1"), says("B2")).ask("Q")).ask("More")
    await agent.edit_message(agent.state.messages[0].id, "Better")
    await agent.regenerate()
    assert (agent.texts, agent.versions) == (
        ["Better", "B2"],
        [("question", 2, 2), ("answer", 2, 2)],
    )
    assert (await agent.select(0, which=1)).texts == ["Better", "B1"]
    assert (
        (await agent.select(0)).texts == texts(agent.store.messages()) == ["Q", "A1", "More", "A2"]
    )
    reloaded = Agent(store=agent.store, rows=agent.rows)
    await reloaded.initialize()
    assert (reloaded.texts[-1], reloaded.versions) == ("A2", [("question", 1, 2)])
    assert (await reloaded.select(1)).texts == ["Better", "B2"]
    with pytest.raises(AgentError, match="no version 2"):
        await reloaded.select(2)


def reminders(request):
    return [each for each in request.messages if "another version" in each.text]


async def test_the_model_is_told_once_of_a_write_on_another_branch_and_not_as_the_system():
    replies = calls("write", order=7) + calls("look"), says("A"), says("B"), says("C")
    agent = await Agent(*replies, tools=FakeTools(write="Refund 42")).ask()
    await agent.edit_message(agent.state.messages[0].id, "Better")
    await agent.ask("More")
    for request in agent.model.requests[2:]:
        [reminder] = reminders(request)
        assert (request.messages[0].text, reminder.role) == ("Better", "user")
        assert reminder.text.endswith('\nwrite({"order": 7}) → done: "Refund 42"')


async def test_a_write_stays_known_on_an_older_version_and_on_another_device():
    agent = await Agent(says("A"), calls("write"), says("B"), says("C")).ask()
    await agent.regenerate()
    await (await agent.select(0)).ask("More")
    other_device = Agent(says("D"), store=agent.store)
    await other_device.initialize()
    await other_device.ask("Still more")
    assert [len(reminders(each.model.requests[-1])) for each in (agent, other_device)] == [1, 1]


async def test_a_write_stays_on_the_server_when_an_edit_is_stopped_at_once():
    agent = await Agent(calls("write"), says("A")).ask()
    editing = agent.edit_message(agent.state.messages[0].id, "Better")
    agent.abort()
    await soon(editing)
    await (other_device := Agent(says("B"), store=agent.store)).initialize()
    await other_device.continue_answer()
    assert len(reminders(other_device.model.requests[0])) == 1


async def test_only_a_question_can_be_edited():
    agent = await Agent(says("A")).ask()
    with pytest.raises(AgentError, match="no question"):
        agent.edit_message(agent.state.messages[1].id, "Mine")


@pytest.mark.parametrize("same_browser", [True, False])
@pytest.mark.parametrize(("tool", "told"), [("look", 0), ("write", 1), ("missing", 0)])
async def test_whether_a_call_could_write_is_known_after_a_reload(tool, told, same_browser):
    first = await Agent(calls(tool), says("Old")).ask()
    agent = Agent(says("New"), store=first.store, rows=first.rows if same_browser else None)
    await agent.initialize()
    await agent.edit_message(agent.state.messages[0].id, "Better")
    # A list of messages cannot tell a call that was refused from one that failed.
    told += tool == "missing" and not same_browser
    assert (len(reminders(agent.model.requests[0])), agent.texts[0]) == (told, "Better")
    assert len(agent.texts) == 2 + told


async def test_regenerating_keeps_the_question_of_a_history_stored_with_an_open_call():
    agent = Agent(says("New"))
    left_open = Message("open", "assistant", (ToolCallBlock("c0", "write", {}),))
    first, second = message("user", "Q1"), message("user", "Q2")
    agent.store.seed("a", first, left_open, second, message("assistant", "Old"))
    await agent.initialize()
    await agent.regenerate()
    assert agent.texts[-2:] == ["Q2", "New"]


async def test_a_declined_call_is_regenerated_away():
    agent = Agent(calls("reboot"), says("Old"), says("New"))
    done = agent.send_message("Hi")
    agent.reject_tool(await agent.asked_to_approve())
    await done
    await agent.regenerate()
    assert agent.texts == ["Hi", "New"]


@pytest.mark.parametrize(("written", "kept"), [([], []), (["Half"], ["Half", "More"])])
async def test_continuing_keeps_what_was_written(written, kept):
    agent = Agent([*text_events(*written), gate := Gate()], says("Rest"))
    done = agent.send_message("Hi")
    await gate.reached()
    agent.abort()
    await done
    await agent.continue_answer("More")
    assert agent.texts == ["Hi", *kept, "Rest"]


async def test_a_rename_in_mid_turn_causes_no_conflict():
    agent = await agent_in("a", replies=[[*text_events("Half"), gate := Gate()]])
    done = agent.send_message("Hi")
    await gate.reached()
    await agent.rename_conversation("a", " New\nname ")
    agent.abort()
    await done
    assert (agent.code, agent.state.conversation.title) == (None, "New name")
    assert texts(agent.store.messages("a"))[-2:] == ["Hi", "Half"]


async def test_a_failed_rename_raises_and_does_not_happen_later():
    agent = await agent_in("a", replies=[says("A")])
    agent.store.before["save"].append(failure("CONVERSATION_FAILED"))
    for title in ("New", " ", "x" * 257):
        with pytest.raises(AgentError):
            await agent.rename_conversation("a", title)
    assert (await agent.ask()).state.conversation.title == "a"


async def test_an_export_has_calls_and_results_in_fences_that_they_cannot_close():
    agent = await Agent(calls("look", q="```"), says("A")).ask()
    exported = await agent.export_conversation("c1", {"user": "你"})
    assert exported.startswith('# Hi\n\n## 你\n\nHi\n\n## Assistant\n\n````\nlook({\n  "q": "```"')
    assert exported.endswith("```\nlook → success\nok\n```\n\nA\n")


async def test_a_search_reads_each_conversation_once_and_skips_one_that_is_gone():
    agent = await agent_in("a", "b", "gone", replies=[says("Straße")])
    del agent.store.details["gone"]
    assert await agent.search_conversations("B!") == ("b",)
    reads = agent.store.log.count("get")
    assert await agent.search_conversations("strasse") == ()
    assert agent.store.log.count("get") == reads
    await agent.ask()
    assert await agent.search_conversations("hi strasse") == ("a",)


async def allowed_once(*later_replies):
    agent = Agent(calls("reboot"), calls("reboot"), says("Done"), *later_replies)
    done = agent.send_message("Hi")
    agent.allow_tool(await agent.asked_to_approve())
    await soon(done)
    assert (len(agent.tools.ran), agent.state.allowed_tools) == (2, ("reboot",))
    return agent


@pytest.mark.parametrize("end", ["revoke", "reopen", "new"])
async def test_an_allowed_tool_asks_again_once_revoked_or_the_conversation_is_left(end):
    agent = await allowed_once(calls("reboot"))
    if end == "reopen":
        await agent.load_conversation("c1")
    else:
        agent.revoke_tool("reboot") if end == "revoke" else agent.start_new_conversation()
    agent.send_message("Again")
    await agent.asked_to_approve()
    assert len(agent.tools.ran) == 2


@pytest.mark.parametrize(
    "change",
    [{"annotations": Annotations(destructive_hint=True)}, {"source": "PAGE"}, {"source": "MCP"}],
)
async def test_a_destructive_tool_or_page_action_always_asks_even_under_an_allowed_name(change):
    agent = await allowed_once(calls("reboot"))
    agent.tools.definitions = (replace(agent.tools.definitions[-1], **change),)
    agent.send_message("Again")
    await agent.asked_to_approve()
    assert not agent.state.pending_confirmation.can_allow


async def test_an_expired_login_hides_the_trace_until_the_user_is_back():
    agent = await Agent(says("Secret"), traces=(traces := TraceLog())).ask()
    agent.store.before["list"].append(failure("AUTH_REQUIRED", 401))
    await agent.refresh_conversations()
    assert traces.value.traces == ()
    await agent.retry()
    assert len(traces.value.traces) == 1

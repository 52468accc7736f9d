"""When a conversation is written, and what happens when it cannot be."""

import asyncio

import pytest
from support.agent import (
    PHOTO,
    Agent,
    FakeTools,
    Gate,
    agent_in,
    failure,
    message,
    results,
    soon,
    stop,
    text_events,
    texts,
)
from support.disorder import SteppedLoop

from pywidget.conversation.pending import PendingSaves
from pywidget.events import Cancelled, Completed
from pywidget.protocol.messages import ModelState, TextBlock
from pywidget.protocol.stream import BlockDelta, BlockStop
from pywidget.testing import calls, says


def saving(state):
    return state.status == "saving"


async def test_the_question_is_saved_while_the_model_is_still_answering():
    agent = Agent([Gate()])
    turn = agent.send_message("Hi")
    await agent.until(lambda state: state.conversation)
    assert texts(agent.store.messages()) == ["Hi"]
    agent.abort()
    await soon(turn)


async def test_a_slow_save_does_not_delay_the_model_and_later_saves_become_one():
    agent = Agent(calls("look"), calls("look"), says("Done"))
    gate = agent.store.hold("save")
    turn = agent.send_message("Hi")
    await agent.until(saving)
    assert agent.store.log == ["create", "save"]
    gate.open()
    await soon(turn)
    assert [(s.revision, len(s.context.messages)) for s in agent.store.saves] == [(0, 1), (1, 6)]


async def test_a_write_is_stored_as_started_before_it_runs():
    seen = []
    tools = FakeTools(write=lambda _: seen.extend(results(agent.store.messages())))
    agent = Agent(calls("write"), says("Done"), tools=tools)
    await agent.ask()
    assert "Outcome unknown" in seen[0][1]
    assert results(agent.store.messages()) == [("success", "ok")]


async def test_a_write_does_not_run_if_it_cannot_be_saved_first():
    agent = Agent(calls("look"), calls("write"))
    agent.store.break_down("save", failure("STORAGE_FAILED"))
    await agent.ask()
    assert (agent.code, agent.tools.ran) == ("STORAGE_FAILED", [("look", {})])
    assert "never ran" in agent.results[-1][1]


async def test_a_write_stopped_during_its_save_is_stored_as_never_run():
    agent = Agent(calls("write"))
    gate = agent.store.hold("save")
    turn = agent.send_message("Hi")
    await agent.until(lambda state: state.status == "calling-tool")
    agent.abort()
    gate.open()
    await soon(turn)
    assert agent.tools.ran == []
    assert "never ran" in results(agent.store.messages())[0][1]


async def test_abort_during_the_last_save_does_not_rewrite_the_outcome():
    agent = Agent(says("Ok"))
    gate = agent.store.hold("save")
    turn = agent.send_message("Hi")
    await agent.until(saving)
    agent.abort()
    gate.open()
    await soon(turn)
    assert (agent.state.status, agent.state.run_outcome) == ("done", Completed("end-turn"))
    assert texts(agent.store.messages()) == ["Hi", "Ok"]


@pytest.mark.parametrize(
    "error",
    [failure("NETWORK_ERROR"), failure("CONVERSATION_FAILED", 504), failure("INVALID_STATE")],
    ids=["lost", "gateway", "unreadable"],
)
async def test_a_conflict_with_our_own_unconfirmed_save_resolves_itself(error):
    agent = Agent(says("Ok"))
    agent.store.after["save"].append(error)
    await agent.ask()
    assert (agent.code, texts(agent.store.messages())) == (None, ["Hi", "Ok"])


async def test_our_own_save_is_recognised_when_the_stream_split_a_character():
    halves = [*text_events("\ud83d"), BlockDelta(0, TextBlock("\ude42")), BlockStop(0), stop()]
    agent = Agent(halves)
    agent.store.after["save"] = [None, failure("NETWORK_ERROR")]
    await agent.ask()
    await soon(agent.retry())
    assert (agent.code, agent.texts) == (None, ["Hi", "🙂"])


async def test_a_lost_response_does_not_excuse_losing_what_another_device_wrote():
    agent = await agent_in("a", replies=[says("Mine")])
    agent.store.before["save"].append(failure("NETWORK_ERROR"))
    agent.store.seed("a", revision=2)
    await agent.ask()
    assert (agent.code, agent.texts) == (None, ["a?", "a!", "Hi", "Mine"])
    assert agent.versions == [("question", 1, 2)]


async def test_two_devices_that_write_give_two_branches():
    mine = await agent_in("a", replies=[says("Mine")])
    theirs = Agent(says("Theirs"), store=mine.store)
    await theirs.initialize()
    await theirs.ask()
    await mine.ask()
    assert (mine.code, mine.texts[-1], mine.store.messages("a")[-1].text) == (None, "Mine", "Mine")
    await theirs.load_conversation("a")
    for agent in (mine, theirs):
        assert {(await agent.select(n)).texts[-1] for n in (0, 1)} == {"Mine", "Theirs"}


async def test_a_rename_does_not_undo_what_another_device_has_edited():
    mine = await agent_in("a")
    mine.store.seed("a", message("user", "Edited"), revision=2)
    await mine.rename_conversation("a", "New")
    assert mine.texts == texts(mine.store.messages("a")) == ["Edited"]


async def test_a_copy_has_every_version_under_new_ids_which_the_model_state_follows():
    def reply(request):
        state = ModelState("f", {"by id": {request.response_message_id: "signature"}})
        return [*text_events("A"), BlockStop(0), stop(state=state)]

    class Model:
        async def stream(self, request, _):
            for event in reply(request):
                yield event

    agent = await Agent(model=Model()).ask()
    await agent.regenerate()
    await soon(agent.save_as_new_conversation())
    old, new = (agent.store.details[name].context for name in ("c1", "c2"))
    assert (texts(new.messages), agent.versions) == (["Hi", "A"], [("answer", 2, 2)])
    assert not {m.id for m in old.messages} & {m.id for m in new.messages}
    assert new.model_state.data == {"by id": {new.messages[1].id: "signature"}}
    assert (agent.state.status, agent.listed, agent.keys) == ("done", ["c2", "c1"], {"last": "c2"})


@pytest.fixture
async def too_large():
    agent = await agent_in("a", replies=[says("A cat")])
    agent.store.break_down("save", failure("REQUEST_TOO_LARGE", 413))
    await agent.ask("See", [PHOTO])
    agent.store.before.clear()
    return agent


async def test_a_turn_too_large_to_save_stays_on_screen(too_large):
    assert (too_large.code, too_large.texts[-2:]) == ("REQUEST_TOO_LARGE", ["See", "A cat"])


async def test_dropping_images_saves_the_rest(too_large):
    await soon(too_large.drop_images())
    stored = too_large.store.messages("a")
    assert (too_large.code, stored) == (None, too_large.state.messages)
    assert (len(stored), stored[2].images) == (4, [])


async def test_the_last_turn_can_go_on_in_a_new_conversation(too_large):
    await soon(too_large.save_as_new_conversation(last_turn_only=True))
    assert texts(too_large.store.messages("c1")) == too_large.texts == ["See", "A cat"]


async def test_retry_after_a_failed_save_saves_without_asking_the_model(too_large):
    await soon(too_large.retry())
    assert (too_large.code, len(too_large.model.requests)) == (None, 1)
    assert too_large.store.messages("a")[-1].text == "A cat"


async def test_retrying_the_save_of_a_stopped_turn_does_not_restart_it():
    agent = Agent([*text_events("Par"), gate := Gate()])
    agent.store.break_down("save", failure("NETWORK_ERROR"))
    turn = agent.send_message("Hi")
    await gate.reached()
    agent.abort()
    await soon(turn)
    assert (agent.code, agent.state.run_outcome) == ("NETWORK_ERROR", Cancelled())
    agent.store.before.clear()
    await soon(agent.retry())
    assert (texts(agent.store.messages()), len(agent.model.requests)) == (["Hi", "Par"], 1)


async def test_a_failed_turn_that_cannot_be_saved_reports_both():
    agent = Agent([failure("MODEL_FAILED")])
    agent.store.break_down("create", failure("STORAGE_FAILED"))
    await agent.ask()
    assert (agent.code, [n.kind for n in agent.state.notices]) == ("MODEL_FAILED", ["not-saved"])


async def test_a_successor_waits_for_a_disposed_controllers_last_save():
    shared = PendingSaves()
    old = await agent_in("a", replies=[[*text_events("Par"), Gate()]], pending_saves=shared)
    old.store.before["save"].append(gate := Gate())
    old.send_message("Hi")
    await old.until(lambda state: state.streaming_assistant)
    published = len(old.states)
    disposed = old.dispose()
    new = Agent(store=old.store, pending_saves=shared)
    opened = new.initialize()
    await new.until(lambda state: state.status == "loading-conversation")
    gate.open()
    await soon(opened)
    await soon(disposed)
    assert (new.texts[-2:], len(old.states)) == (["Hi", "Par"], published)


@pytest.mark.parametrize(("reads", "saved_at_ms"), [(1, 150), (3, 250), (14, 500)])
def test_quick_reads_are_saved_at_the_first_pause_or_within_half_a_second(reads, saved_at_ms):
    async def begin():
        tools = FakeTools(look=lambda _: asyncio.sleep(0.05))
        replies = [calls("look", step=step) for step in range(reads)]
        agent = await agent_in("a", replies=[*replies, [Gate()]], tools=tools)
        agent.send_message("Hi")
        return agent

    loop = SteppedLoop()
    begun = loop.create_task(begin())
    loop.run()
    agent, at_ms = begun.result(), 0
    saves = len(agent.store.saves)
    while len(agent.store.saves) == saves and at_ms < 1000:
        loop.now = (at_ms := at_ms + 1) / 1000
        loop.run()
    loop.call_soon(agent.abort)
    loop.run()
    loop.close()
    assert at_ms == pytest.approx(saved_at_ms, abs=5)

"""The call trace, as a controller fills it."""

import json

import pytest
from support.agent import (
    Agent,
    FakeKeys,
    Gate,
    Recorder,
    call_events,
    failure,
    soon,
    stop,
    text_events,
)

from pywidget import utf16
from pywidget.events import Cancelled
from pywidget.testing import calls, says, thinks
from pywidget.trace import TraceLog, TraceStorage


class Traced(Agent):
    def __init__(self, *replies, storage=None, **parts):
        self.storage = storage
        self.log = TraceLog(None if storage is None else TraceStorage(storage, "p"))
        super().__init__(*replies, traces=self.log, **parts)

    async def snapshot(self):
        await soon(self.log.settled())
        return self.log.value

    async def reopened(self):
        await self.log.settled()
        agent = Traced(storage=self.storage, store=self.store)
        await agent.initialize()
        return await agent.snapshot()


@pytest.fixture
async def stored():
    """One finished turn with two tool rounds, in persistent mode."""
    agent = await Traced(calls("look"), calls("look"), says("Ok"), storage=FakeKeys()).ask()
    await agent.snapshot()
    return agent


async def test_a_turn_with_an_approved_tool_is_recorded_step_by_step():
    agent = Traced(thinks("hm") + calls("reboot", n=1), says("Done"))
    turn = agent.send_message("Hi")
    agent.approve_tool(await agent.asked_to_approve())
    await soon(turn)
    [trace] = (await agent.snapshot()).traces
    kinds = ["user-input", "model-call", "tool-call", "confirmation", "model-call"]
    assert [record.type for record in trace.records] == kinds
    question, first, call, confirmation, last = trace.records
    assert (question.text, first.reasoning, last.text) == ("Hi", "hm", "Done")
    assert (call.arguments_text, call.result_text) == ('{\n  "n": 1\n}', "ok")
    assert (first.tool_call_ids, confirmation.approved) == ((call.call_id,), True)
    assert agent.keys == {"last": "c1"}


async def test_arguments_that_cannot_be_read_are_recorded_as_the_model_wrote_them():
    agent = await Traced([*call_events("look", "{'n': 1"), stop("tool-use")], says("Sorry")).ask()
    call = (await agent.snapshot()).traces[0].records[2]
    assert (call.arguments_text, call.is_error) == ("{'n': 1", True)


async def test_a_first_turn_is_filed_under_its_conversation_and_restored(stored):
    snapshot = await stored.snapshot()
    assert (snapshot.traces[0].conversation_id, list(stored.storage)) == ("c1", ["p:c1"])
    assert await stored.reopened() == snapshot


async def test_only_the_open_conversations_traces_are_shown(stored):
    stored.start_new_conversation()
    assert (await stored.snapshot()).traces == ()
    await stored.load_conversation("c1")
    assert len((await stored.snapshot()).traces) == 1


async def test_traces_stay_on_screen_while_a_new_conversation_cannot_be_saved():
    agent = Traced(says("One"), says("Two"))
    agent.store.break_down("save", failure("REQUEST_TOO_LARGE", 413))
    await agent.ask()
    await agent.ask()
    assert len((await agent.snapshot()).traces) == 2


async def test_a_stopped_run_leaves_its_model_call_open():
    agent = Traced([*text_events("Par"), gate := Gate()], storage=FakeKeys())
    turn = agent.send_message("Hi")
    await gate.reached()
    agent.abort()
    await soon(turn)
    [trace] = (await agent.reopened()).traces
    assert (trace.outcome, trace.records[-1].ended_at) == (Cancelled(), None)


async def test_a_failed_run_records_why():
    options = {"hooks": [Recorder({"execution-started": failure("QUOTA")})]}
    agent = await Traced(storage=FakeKeys(), options=options).ask()
    [trace] = (await agent.reopened()).traces
    assert (trace.failed.code, trace.failed.message) == ("QUOTA", "It failed with QUOTA.")


@pytest.mark.parametrize("text", ["x" * 5000, "🙂" * 2500], ids=["ascii", "emoji"])
async def test_long_text_is_clipped_with_its_full_length(text):
    agent = await Traced(says("Ok")).ask(text)
    clipped = (await agent.snapshot()).traces[0].records[0].text
    assert 3990 < utf16.length(clipped) <= 4000
    assert "5000" in clipped


async def test_the_newest_thirty_runs_are_kept():
    agent = Traced(*[says("Ok")] * 31, storage=FakeKeys())
    for number in range(31):
        await agent.ask(str(number))
    traces = (await agent.reopened()).traces
    assert [int(trace.records[0].text) for trace in traces] == list(range(1, 31))


FAULTS = {
    "version": lambda entry, trace: entry.update(version=2),
    "unknown key": lambda entry, trace: trace["records"][1].update(extra=1),
    "other conversation": lambda entry, trace: trace.update(conversationId="b"),
    "repeated id": lambda entry, trace: entry["traces"].append(trace),
    "dangling call": lambda entry, trace: trace["records"][2].update(callId="x"),
    "missing call": lambda entry, trace: trace["records"].pop(2),
    "time": lambda entry, trace: trace["records"][1].update(startedAt=0),
    "outcome": lambda entry, trace: trace.update(outcome={"type": "max-tokens"}),
}


@pytest.mark.parametrize("spoil", FAULTS.values(), ids=FAULTS)
async def test_stored_traces_with_any_fault_are_not_restored(stored, spoil):
    entry = json.loads(stored.storage["p:c1"])
    spoil(entry, entry["traces"][0])
    stored.storage["p:c1"] = json.dumps(entry)
    snapshot = await stored.reopened()
    assert snapshot.traces == ()
    assert "ignored" in snapshot.persistence_error


async def test_a_storage_failure_is_shown_until_storage_works_and_disturbs_nothing():
    agent = Traced(says("One"), says("Two"), storage=FakeKeys())
    agent.storage.error = OSError("full")
    snapshot = await (await agent.ask()).snapshot()
    assert (agent.code, len(snapshot.traces), snapshot.persistence_error) == (None, 1, "full")
    agent.storage.error = None
    assert (await (await agent.ask()).snapshot()).persistence_error is None


@pytest.mark.parametrize(
    "remove",
    [lambda a: a.log.clear(), lambda a: a.delete_conversation("c1")],
    ids=["clear", "delete"],
)
async def test_removed_traces_leave_memory_and_storage(stored, remove):
    await remove(stored)
    assert ((await stored.snapshot()).traces, stored.storage) == ((), {})


async def test_clearing_traces_in_mid_run_does_not_fail_it():
    options = {"hooks": [Recorder({"tool-call-started": lambda _: agent.log.clear()})]}
    agent = Traced(calls("look"), says("Ok"), options=options)
    await agent.ask()
    assert (agent.texts[-1], (await agent.snapshot()).traces) == ("Ok", ())

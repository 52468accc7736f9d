"""The record's tree, its projections, and its way to and from a flat list of messages."""

import json
from pathlib import Path

from hypothesis import given
from hypothesis import strategies as st
from support.agent import as_json, message, texts

from pywidget.conversation.branch import Branch
from pywidget.conversation.changes import Change
from pywidget.conversation.entries import Answer, CallOutcome, Question, Summary
from pywidget.conversation.importing import import_context
from pywidget.conversation.record import Record, revised
from pywidget.conversation.state_changes import after_changes, change_between
from pywidget.protocol.json_codec import dumps, read
from pywidget.protocol.messages import (
    Context,
    Message,
    ModelState,
    TextBlock,
    ToolCallBlock,
    ToolResultBlock,
)

STORED = Path(__file__).parents[1] / "stored"


def through_json(record):
    return Record(read(Change, as_json(Change(tuple(record))), exact=True).entries, record.tip)


def shown(record):
    return Branch(record).end_at(record.tip)


def imported(*messages, state=None, into=None):
    record = into or Record()
    _, record.tip = import_context(record, Context(messages, state))
    return record


def test_what_the_first_release_stored_comes_out_as_it_went_in():
    rows = json.loads((STORED / "indexeddb-1/database.json").read_text())["stores"]["records"]
    *messages, state = (json.loads(row["value"]) for row in rows if row["key"][1] == "body")
    context = {"messages": messages, "modelState": state}
    record = Record()
    import_context(record, read(Context, context))
    assert as_json(shown(through_json(record)).context) == context
    assert import_context(record, read(Context, context))[0] == []


def test_another_clients_edit_becomes_a_version():
    record = imported(message("user", "Q"), message("assistant", "A"))
    branch = shown(imported(message("user", "Better"), into=record))
    [versions] = branch.versions
    assert (texts(branch.messages), versions.index, versions.count) == (["Better"], 1, 2)
    assert texts(branch.end_at(branch.other_version(versions, 0)).messages) == ["Q", "A"]


def test_a_message_that_another_client_has_moved_is_kept_in_both_places():
    first, second, third = (message("user", text) for text in "123")
    record = imported(first, second, third)
    for _ in range(2):
        assert texts(shown(imported(first, third, into=record)).messages) == ["1", "3"]
        assert len(record.nodes) == 4


def test_of_the_calls_that_another_client_left_open_only_the_first_may_have_run():
    calls = [ToolCallBlock(name, "write", {}) for name in "abc"]
    result = Message("r", "tool", (ToolResultBlock.answering(calls[0], "ok", is_error=False),))
    record = imported(message("user", "Q"), Message("m", "assistant", tuple(calls)), result)
    outcomes = [call.outcome for call in shown(record).calls]
    assert outcomes == [CallOutcome.DONE, CallOutcome.STARTED, CallOutcome.NOT_RUN]


def test_an_old_copy_of_an_answer_that_was_being_written_does_not_cut_it_short():
    record = imported(question := message("user", "Q"))
    record.merge([partial := Answer("a", question.id, 5, 0, (TextBlock("Ha"),))])
    record.merge([revised(partial, blocks=(TextBlock("Half"),), ending="end-turn")])
    assert texts(shown(imported(question, partial.message, into=record)).messages) == ["Q", "Half"]
    assert len(record.nodes) == 2


def test_entries_in_a_circle_are_left_out():
    blocks = (TextBlock("Q"),)
    record = Record([Question("a", "b", 1, 0, blocks), Question("b", "a", 2, 0, blocks)], "a")
    assert (shown(record).messages, record.has_gaps) == ((), True)


values = st.recursive(
    st.none() | st.integers(0, 2) | st.just("text"),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from("abc"), inner),
    max_leaves=8,
)
states = st.none() | st.builds(ModelState, st.sampled_from(["one", "two"]), values)


@given(states, states)
def test_a_change_leads_from_any_model_state_to_any_other(old, new):
    change = as_json(change_between(old, new))
    assert after_changes(old, [change] if change else []) == new


def test_a_change_holds_only_what_is_new():
    def state(count):
        return ModelState(
            "f", {"by id": {f"m{n:04}": "x" for n in range(count)}, "all": [0] * count}
        )

    assert len({len(dumps(change_between(state(n), state(n + 1)))) for n in (1, 1000)}) == 1


@given(st.lists(st.tuples(st.sampled_from("qacs"), st.integers(0, 99)), max_size=25), st.randoms())
def test_every_entry_of_any_tree_is_reached_by_its_arrows_in_whatever_order_it_came(steps, random):
    record = Record()
    following = Branch(record)
    for at, (kind, pick) in enumerate(steps):
        parents = [None, *record.nodes] if kind == "q" else list(record.nodes)
        if not parents:
            continue
        common, text = (f"e{at}", parents[pick % len(parents)], at, 0), TextBlock(f"e{at}")
        blocks = (text, ToolCallBlock(f"c{at}", "look", {})) if kind == "c" else (text,)
        change = {"set": {"format": "f", "data": at}}
        answer = Answer(*common, blocks, "end-turn", state_change=change, withdrawn=pick % 5 == 4)
        record.merge(
            [{"q": Question(*common, blocks), "s": Summary(*common, "s")}.get(kind, answer)]
        )
        asked = [node for node in record.nodes.values() if isinstance(node, Answer) and node.calls]
        if asked:
            [call] = record.calls_of(random.choice(asked))
            record.put(revised(call, outcome=random.choice(list(CallOutcome))))
        record.tip = random.choice(list(record.nodes))
        running = random.random() < 0.5
        anew = Branch(record).end_at(record.tip, running=running)
        following.end_at(record.tip, running=running)
        assert (following.context, following.versions) == (anew.context, anew.versions)
        assert following.calls == anew.calls

    shuffled = Record(tip=record.tip)
    for entry in random.sample(entries := list(record), len(entries)):
        shuffled.merge([entry])
    assert shown(shuffled).context == shown(record).context

    seen, tips, due = set(), set(), [record.tip]
    while due:
        if (tip := due.pop()) not in tips:
            tips.add(tip)
            seen |= {node.id for node in following.end_at(tip).nodes}
            due += [
                following.other_version(v, n) for v in following.versions for n in range(v.count)
            ]
    assert seen == set(record.nodes)

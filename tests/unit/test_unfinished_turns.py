"""What is stored while an answer is on its way, and when it never comes."""

import pytest
from support.agent import Agent, Gate, failure, message, soon, text_events, texts

from pywidget.controller import partial
from pywidget.testing import says

OLD = ["Q1", "A1", "Q2", "A2"]
INTENTS = {
    "regenerate": (lambda agent: agent.regenerate(), ["Q1", "A1", "Q2"]),
    "edit": (lambda agent: agent.edit_message(agent.state.messages[0].id, "Q1b"), ["Q1b"]),
}


async def opened(*replies):
    agent = Agent(*replies)
    agent.store.seed("c1", *(message("user" if t[0] == "Q" else "assistant", t) for t in OLD))
    await agent.initialize()
    return agent


@pytest.mark.parametrize("written", [[], text_events("Half")])
@pytest.mark.parametrize(("intent", "kept"), INTENTS.values(), ids=INTENTS)
async def test_a_replacement_that_fails_costs_nothing_and_can_be_retried(intent, kept, written):
    gate = Gate()
    agent = await opened([*written, gate, failure("MODEL_FAILED")], says("New"))
    replacing = intent(agent)
    await gate.reached()
    assert (agent.texts, texts(agent.store.messages())) == (kept, OLD)
    gate.open()
    await soon(replacing)
    assert (agent.code, agent.texts, texts(agent.store.messages())) == ("MODEL_FAILED", OLD, OLD)
    await soon(agent.retry())
    assert texts(agent.store.messages()) == [*kept, "New"]


@pytest.mark.parametrize(
    ("written", "left"), [([], OLD), (text_events("Half"), [*OLD[:3], "Half"])]
)
async def test_a_stopped_replacement_stands_only_if_it_had_begun(written, left):
    agent = await opened([*written, gate := Gate()])
    replacing = agent.regenerate()
    await gate.reached()
    agent.abort()
    await soon(replacing)
    assert agent.texts == texts(agent.store.messages()) == left


async def test_an_answer_is_saved_while_it_is_written_in_case_the_page_closes(monkeypatch):
    monkeypatch.setattr(partial, "FIRST_SAVE_SECONDS", 0.001)
    agent = await opened([*text_events("Half"), Gate()])
    asking = agent.send_message("Q3")
    await agent.until(lambda _: texts(agent.store.messages())[-2:] == ["Q3", "Half"])
    assert agent.state.status == "streaming"
    agent.abort()
    await soon(asking)
    assert texts(agent.store.messages()) == [*OLD, "Q3", "Half"]

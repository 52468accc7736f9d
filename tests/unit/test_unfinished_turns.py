"""What is stored while an answer is on its way, and when it never comes."""

import pytest
from support.agent import Agent, Gate, failure, message, soon, stop, text_events, texts

from pywidget.controller import partial
from pywidget.events import Cancelled, Truncated
from pywidget.protocol.stream import BlockStop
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


@pytest.mark.parametrize("written", [[], ["Half"]])
@pytest.mark.parametrize(("intent", "kept"), INTENTS.values(), ids=INTENTS)
async def test_a_new_version_that_fails_costs_nothing_and_can_be_retried(intent, kept, written):
    gate = Gate()
    agent = await opened([*text_events(*written), gate, failure("MODEL_FAILED")], says("New"))
    replacing = intent(agent)
    await gate.reached()
    assert agent.texts == kept
    gate.open()
    await soon(replacing)
    left = OLD if kept + written == OLD[:3] else kept + written
    assert (agent.code, agent.texts, texts(agent.store.messages())) == ("MODEL_FAILED", left, left)
    await soon(agent.retry())
    assert texts(agent.store.messages()) == [*kept, "New"]
    assert (await agent.select(0)).texts == OLD


async def test_a_partial_answer_outlasts_retries_that_fail():
    died = failure("MODEL_FAILED")
    agent = await Agent([*text_events("Half"), died], [died], [*text_events("H"), died]).ask()
    await soon(agent.retry())
    assert agent.texts == texts(agent.store.messages()) == ["Hi", "Half"]
    await soon(agent.retry())
    assert agent.texts == ["Hi", "H"]
    assert (await agent.select(0)).texts == ["Hi", "Half"]


async def test_an_edit_that_is_stopped_at_once_keeps_its_words():
    agent = await opened()
    editing = INTENTS["edit"][0](agent)
    agent.abort()
    await soon(editing)
    assert agent.texts == texts(agent.store.messages()) == ["Q1b"]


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


async def test_an_answer_is_kept_in_the_browser_while_it_is_written(monkeypatch):
    monkeypatch.setattr(partial, "SAVE_SECONDS", 0.001)
    agent = await opened([*text_events("Half"), Gate()])
    follower = Agent(store=agent.store, tabs=agent.tabs)
    await follower.initialize()
    agent.send_message("Q3")
    await follower.until(lambda state: texts(state.messages)[-1] == "Half")
    assert texts(agent.store.messages()) == [*OLD, "Q3"]
    reloaded = Agent(store=agent.store, rows=agent.rows)
    await reloaded.initialize()
    assert (reloaded.texts, reloaded.state.run_outcome) == ([*OLD, "Q3", "Half"], Cancelled())
    await reloaded.until(lambda _: agent.store.messages()[-1].text == "Half")


async def test_the_length_limit_is_known_after_a_reload():
    agent = await Agent([*text_events("Long"), BlockStop(0), stop("max-tokens")]).ask()
    reloaded = Agent(store=agent.store, rows=agent.rows)
    await reloaded.initialize()
    assert reloaded.state.run_outcome == Truncated()

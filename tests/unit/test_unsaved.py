"""What cannot be saved is kept in the browser, and saved when that is possible."""

import pytest
from support.agent import Agent, agent_in, failure, soon, texts

from pywidget.conversation import unsaved
from pywidget.testing import says

FAILURES = [("CONVERSATION_FAILED", 500), ("NETWORK_ERROR", None), ("AUTH_REQUIRED", 401)]


async def left_unsaved(method, code="CONVERSATION_FAILED", status=500, **parts):
    agent = await agent_in("a", replies=[says("Answer")], **parts)
    agent.start_new_conversation()
    agent.store.break_down(method, failure(code, status))
    await agent.ask("Question")
    assert agent.code == code
    agent.start_new_conversation()
    return agent


def first_questions(store):
    return sorted(texts(store.messages(name))[0] for name in store.details)


async def saved(agent):
    await agent.until(lambda state: all(each.revision for each in state.conversations))


@pytest.mark.parametrize("method", ["create", "save"])
@pytest.mark.parametrize(("code", "status"), FAILURES)
@pytest.mark.parametrize("reload", [False, True])
async def test_it_is_saved_once_the_server_answers_again(method, code, status, reload):
    agent = await left_unsaved(method, code, status)
    agent.store.before.clear()
    if reload:
        agent = Agent(store=agent.store, rows=agent.rows)
    await agent.refresh_conversations()
    await saved(agent)
    await agent.dispose()
    assert first_questions(agent.store) == ["Question", "a?"]
    assert not [key for key in agent.rows.values if "outbox" in key]


async def test_meanwhile_it_is_listed_and_can_be_opened_searched_and_deleted():
    first = await left_unsaved("create")
    await first.dispose()
    agent = Agent(store=first.store, rows=first.rows)
    await agent.initialize()
    [unsent, _] = agent.state.conversations
    assert (unsent.title, unsent.status, agent.texts) == (
        "Question",
        "UNSAVED",
        ["Question", "Answer"],
    )
    assert await agent.search_conversations("answer") == (unsent.conversation_id,)
    await agent.delete_conversation(unsent.conversation_id)
    await agent.dispose()
    assert (agent.listed, agent.rows.values) == (["a"], {})


async def test_it_is_tried_again_unasked_and_the_error_then_goes(monkeypatch):
    monkeypatch.setattr(unsaved, "FIRST_RETRY_SECONDS", 0.001)
    agent = await agent_in("a", replies=[says("Answer")])
    agent.store.break_down("save", failure("CONVERSATION_FAILED", 500))
    await agent.ask()
    assert agent.code == "CONVERSATION_FAILED"
    agent.store.before.clear()
    await agent.until(lambda state: state.status == "done" and not state.error)
    assert texts(agent.store.messages("a"))[-1] == "Answer"


async def test_two_tabs_that_both_hold_it_make_one_conversation():
    first = await left_unsaved("create")
    second = Agent(store=first.store, rows=first.rows)
    await second.initialize()
    await soon(second.retry())
    first.store.before.clear()
    for agent in (second, first):
        await agent.refresh_conversations()
        await saved(agent)
    assert first_questions(first.store) == ["Question", "a?"]


@pytest.mark.parametrize("reload", [False, True])
async def test_the_next_user_of_a_server_that_names_nobody_does_not_get_it(reload):
    agent = await left_unsaved("create", "AUTH_REQUIRED", 401)
    store, hers = agent.store, agent.store.details
    store.before.clear()
    store.details = {}
    store.seed("his")
    if reload:
        agent = Agent(store=store, rows=agent.rows)
    await agent.initialize()
    await agent.dispose()
    assert (agent.listed, list(store.details)) == (["his"], ["his"])
    store.details = hers
    await (back := Agent(store=store, rows=agent.rows)).initialize()
    await saved(back)
    assert first_questions(store) == ["Question", "a?"]


async def test_a_server_that_gives_two_users_one_id_does_not_mix_their_versions():
    hers = await Agent(says("Secret"), says("Also secret")).ask()
    await hers.regenerate()
    hers.store.seed("c1")
    await (his := Agent(store=hers.store, rows=hers.rows)).initialize()
    assert (his.texts, his.versions) == (["c1?", "c1!"], [])


async def test_a_browser_that_can_store_nothing_does_not_keep_the_server_from_saving():
    agent = Agent(says("Answer"))
    agent.rows.error = failure("STORAGE_FAILED")
    await agent.ask()
    assert (agent.code, texts(agent.store.messages())) == (None, ["Hi", "Answer"])

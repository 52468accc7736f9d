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


def log_in_as_someone_else(store, name="his"):
    store.before.clear()
    store.details = {}
    store.seed(name)


async def test_a_login_that_changes_unseen_does_not_get_it_either(monkeypatch):
    monkeypatch.setattr(unsaved, "FIRST_RETRY_SECONDS", 0.001)
    agent = await left_unsaved("create")
    log_in_as_someone_else(agent.store)
    await agent.until(lambda _: agent.listed == ["his"])
    await agent.dispose()
    assert list(agent.store.details) == ["his"]


async def test_trying_again_as_another_user_neither_shows_nor_saves_it():
    agent = await agent_in("a", replies=[says("Secret")])
    agent.store.break_down("save", failure("AUTH_REQUIRED", 401))
    await agent.ask()
    log_in_as_someone_else(agent.store)
    await soon(agent.retry())
    assert ("Hi" in agent.texts, agent.listed, agent.store.saves) == (False, ["his"], [])


async def test_it_is_not_saved_into_another_users_conversation_of_the_same_id():
    hers = await left_unsaved("save")
    await hers.dispose()
    log_in_as_someone_else(hers.store, "c1")
    await (his := Agent(store=hers.store, rows=hers.rows)).initialize()
    await his.dispose()
    assert texts(hers.store.messages()) == ["c1?", "c1!"]


async def test_a_save_outside_any_turn_that_finds_the_login_gone_hides_the_conversation():
    agent = await Agent(says("A"), says("B")).ask()
    await agent.regenerate()
    agent.store.break_down("save", failure("AUTH_REQUIRED", 401))
    await agent.select(0)
    assert (agent.code, agent.texts) == ("AUTH_REQUIRED", [])


@pytest.mark.parametrize("reload", [False, True])
async def test_a_question_to_a_conversation_that_is_gone_becomes_a_new_one(reload):
    agent = await agent_in("gone", "a", replies=[says("Answer")])
    del agent.store.details["gone"]
    await agent.ask("Question")
    assert agent.code == "CONVERSATION_NOT_FOUND"
    agent.start_new_conversation()
    if reload:
        agent = Agent(store=agent.store, rows=agent.rows)
    await agent.refresh_conversations()
    await agent.until(lambda _: agent.listed == ["c1", "a"])
    assert texts(agent.store.messages()) == ["Question", "Answer"]


async def test_what_is_saved_as_a_new_conversation_is_not_saved_in_the_old_one_too():
    agent = await agent_in("a", replies=[says("Answer")])
    agent.store.break_down("save", failure("CONVERSATION_FAILED", 500))
    await agent.ask("Question")
    agent.store.before.clear()
    await soon(agent.save_as_new_conversation(last_turn_only=True))
    await agent.refresh_conversations()
    await agent.dispose()
    assert [len(agent.store.messages(name)) for name in ("a", "c1")] == [2, 2]


async def test_another_devices_turn_is_not_overwritten_unless_the_browser_can_keep_it():
    agent = await agent_in("a", replies=[says("Mine")])
    agent.rows.error = failure("STORAGE_FAILED")
    agent.store.seed("a", revision=2)
    await agent.ask()
    assert (agent.code, agent.store.saves) == ("CONVERSATION_CONFLICT", [])

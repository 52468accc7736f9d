"""What a failure leaves behind, and how the next attempt deals with it."""

import pytest
from support.agent import Agent, FakeTools, agent_in, failure, soon, text_events, texts

from pywidget.events import Cancelled
from pywidget.testing import calls, says


async def test_a_lost_response_to_create_leaves_no_empty_conversation():
    agent = Agent(says("Ok"))
    agent.store.after["create"].append(failure("NETWORK_ERROR"))
    await agent.ask()
    assert (list(agent.store.details), texts(agent.store.messages())) == (["c1"], ["Hi", "Ok"])


@pytest.mark.parametrize(("title", "used"), [("Hi", "c1"), ("Another question", "c2")])
async def test_an_empty_conversation_is_filled_only_by_the_question_it_was_made_for(title, used):
    agent = Agent(says("Ok"))
    await agent.store.create(title)
    await agent.refresh_conversations()
    await agent.ask("Hi")
    assert agent.state.conversation.conversation_id == used


async def test_retrying_a_failed_list_also_saves_the_turn_whose_error_it_replaced():
    agent = await agent_in("a", replies=[says("Ok")])
    for method in ("save", "list"):
        agent.store.break_down(method, failure("NETWORK_ERROR"))
    await agent.ask()
    await agent.refresh_conversations()
    agent.store.before.clear()
    await soon(agent.retry())
    assert (agent.code, texts(agent.store.messages("a"))[2:]) == (None, ["Hi", "Ok"])


async def test_a_tool_whose_code_could_not_be_loaded_never_ran():
    agent = Agent(calls("write"), tools=FakeTools(write=failure("RUNTIME_UNAVAILABLE")))
    await agent.ask()
    assert agent.code == "RUNTIME_UNAVAILABLE"
    assert "never ran" in texts(agent.store.messages())[-1]


async def test_an_answer_that_was_cut_off_reopens_as_stopped_and_so_does_its_copy():
    agent = await Agent([*text_events("Par"), failure("NETWORK_ERROR")]).ask()
    await agent.load_conversation("c1")
    assert agent.state.run_outcome == Cancelled()
    await soon(agent.save_as_new_conversation())
    assert (agent.listed[0], agent.state.run_outcome) == ("c2", Cancelled())

"""A model that goes round in circles."""

import pytest
from support.agent import FakeTools
from support.model import Call, OpenAIServer
from support.provider import talking_to
from support.vendors import refusal


def stubborn(*cycle):
    """Goes round its calls for as long as it is offered tools."""

    def step(body):
        done = sum(each["role"] == "tool" for each in body["messages"])
        return Call("look", cycle[done % len(cycle)]) if "tools" in body else "Four left."

    server = OpenAIServer()
    server.will(*[step] * 20)
    return server


@pytest.mark.parametrize(("cycle", "calls"), [([{}], 3), ([{"n": 1}, {"n": 2}], 6)])
async def test_a_model_that_repeats_itself_is_asked_to_answer_with_what_it_has(cycle, calls):
    agent = await talking_to(server := stubborn(*cycle)).ask()
    assert (len(agent.tools.ran), agent.texts[-1]) == (calls, "Four left.")
    assert "Answer it now" in server.requests[-1].json["messages"][-1]["content"]
    assert agent.results == [("success", "ok")] * calls
    await agent.ask("Once more")
    assert len(agent.tools.ran) == 2 * calls


async def test_a_provider_that_needs_the_tools_gets_them_with_the_request_to_answer():
    (server := OpenAIServer()).will(*[Call("look")] * 3, refusal("toolConfig is missing"), "Four.")
    agent = await talking_to(server).ask()
    last = server.requests[-1].json
    assert ("Answer it now" in str(last), "tools" in last, agent.code) == (True, True, None)


async def test_a_write_that_succeeds_is_no_repetition():
    (server := OpenAIServer()).will(*[Call("write")] * 5, "Done")
    await talking_to(server).ask()
    assert all("tools" in request.json for request in server.requests)


async def test_a_call_whose_result_changes_is_no_repetition():
    progress = iter(range(100))
    tools = FakeTools(look=lambda _: f"{next(progress)}% done")
    agent = await talking_to(stubborn({}), tools=tools).ask()
    assert agent.code == "AGENT_MAX_MODEL_CALLS"

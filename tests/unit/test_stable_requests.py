"""Earlier content stays the same from request to request, and Claude's thinking stays valid."""

import json
from itertools import pairwise

import pytest
from support.agent import FakeTools
from support.model import Call, OpenAIServer, Think
from support.provider import talking_to
from support.vendors import Claude, Gpt

from pywidget.controller import Preparation
from pywidget.memory import MemorySettings, is_summary

RULES = "Answer from the stock list. " * 300


def thoughtful(server, questions):
    for number in range(questions):
        server.will([Think("Look"), Call("look", {"n": number})], [Think("So"), "Yes. " * 60])
    return server


def thoughts(request):
    return request.body.count(b'"signature"')


async def ask_on(agent, context):
    agent.preparation = Preparation(agent.tools, host_context=context)
    await agent.ask()
    assert agent.code is None


@pytest.mark.parametrize(
    ("server", "api", "key"),
    [
        (OpenAIServer, "openai", "messages"),
        (Gpt, "openai-responses", "input"),
        (Claude, "anthropic", "messages"),
    ],
)
async def test_each_request_begins_with_the_one_before_it_though_the_page_changes(server, api, key):
    agent = talking_to(model := thoughtful(server(), 3), api, instructions=RULES)
    for context in ("Order 7", None, "Order 9"):
        await ask_on(agent, context)
    bodies = [request.json for request in model.requests]
    for before, after in pairwise(bodies[1:]):
        assert json.dumps(after[key]).startswith(json.dumps(before[key])[:-1])
        assert before | {key: None} == after | {key: None}
    assert "Order" not in repr(agent.store.details)


@pytest.mark.parametrize(("server", "api"), [(Gpt, "openai-responses"), (Claude, "anthropic")])
async def test_usage_counts_apart_what_came_from_the_cache(server, api):
    agent = await talking_to(thoughtful(server(), 1), api, instructions=RULES).ask()
    first, second = (e.usage for e in agent.hook.events if e.type == "model-call-completed")
    assert (first.cached_input_tokens, second.cached_input_tokens) == (None, first.input_tokens)
    assert second.input_tokens > first.input_tokens


async def test_a_long_context_that_has_not_changed_is_sent_once():
    agent = talking_to(model := thoughtful(OpenAIServer(), 4))
    for context in (RULES, RULES, "Order 9", RULES):
        await ask_on(agent, context)
    questions = [m["content"] for m in model.requests[-1].json["messages"] if m["role"] == "user"]
    assert [RULES in each for each in questions] == [True, False, False, True]
    assert "the same" in questions[1]


async def test_all_thinking_goes_back_while_nothing_before_it_changes():
    agent = talking_to(claude := thoughtful(Claude(), 3), "anthropic")
    for number in range(3):
        await ask_on(agent, f"Order {number}")
    assert (list(map(thoughts, claude.requests)), claude.refused) == ([0, 1, 2, 3, 4, 5], [])


@pytest.mark.parametrize("change", ["context", "tools", "instructions"])
async def test_stale_thinking_is_left_out_and_newer_thinking_still_goes_back(change):
    first = talking_to(claude := thoughtful(Claude(), 3), "anthropic")
    await ask_on(first, "Order 7" if change == "context" else None)
    tools = FakeTools({"type": "object", "required": []} if change == "tools" else None)
    instructions = "Be brief." if change == "instructions" else None
    reloaded = talking_to(
        claude, "anthropic", store=first.store, tools=tools, instructions=instructions
    )
    await reloaded.initialize()
    for _ in range(2):
        await ask_on(reloaded, None)
    assert (list(map(thoughts, claude.requests)), claude.refused) == ([0, 1, 0, 1, 2, 3], [])


async def test_a_conversation_with_thinking_outlasts_its_summaries():
    claude = thoughtful(Claude(), 12)
    claude.summary = "Notes"
    agent = talking_to(claude, "anthropic", memory=MemorySettings(6, 400, 50))
    for number in range(12):
        await ask_on(agent, f"Order {number}")
    assert any(map(is_summary, agent.state.messages))
    assert (thoughts(claude.requests[-1]) > 0, claude.refused) == (True, [])


async def test_thinking_that_was_stored_without_its_prefix_is_left_out():
    agent = await talking_to(claude := thoughtful(Claude(), 2), "anthropic").ask()
    for entry in agent.state.model_state.data["messages"].values():
        del entry["prefix"]
    await ask_on(agent, None)
    assert (thoughts(claude.requests[2]), claude.refused) == (0, [])


async def test_thinking_that_is_refused_all_the_same_costs_one_request():
    agent = await talking_to(claude := thoughtful(Claude(), 3), "anthropic").ask()
    for entry in agent.state.model_state.data["messages"].values():
        entry["thinking"][0][1]["signature"] = "of another organisation"
    for _ in range(2):
        await ask_on(agent, None)
    assert (len(claude.refused), thoughts(claude.requests[-1])) == (1, 3)

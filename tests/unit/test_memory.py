"""Requests stay bounded, and the stored conversation stays whole."""

import json
from dataclasses import replace

import pytest
from support.agent import PHOTO, Agent, FakeTools, Gate, message, soon, texts
from support.provider import capture

from pywidget import AgentError
from pywidget.limits import Limits
from pywidget.memory import MemorySettings, is_summary
from pywidget.memory.tokens import clip, estimate, estimate_message
from pywidget.protocol.messages import calls_in, results_in
from pywidget.testing import ScriptedModel, calls, says, thinks

SMALL = MemorySettings(2, 600, 50, 200, summary_model="scribe")
OVERFLOW = json.loads(capture("openai-context-overflow.body.json"))["error"]["message"]


def words(tokens, word="word"):
    return " ".join([word] * tokens)


def size(request):
    return sum(map(estimate_message, request.messages))


class Models:
    """Plays `steps` as the agent's model, and `summarise` as the summary model."""

    def __init__(self, *steps, summarise=None, context_tokens=10**9):
        self.agent = ScriptedModel(steps, otherwise=says("Done"))
        numbered = lambda _: says(f"Notes {len(self.scribe.requests)}")  # noqa: E731
        self.scribe = ScriptedModel([], otherwise=summarise or numbered)
        self.context_tokens = context_tokens
        self.refused = 0

    def stream(self, request, context):
        if size(request) > self.context_tokens:
            self.refused += 1
            raise AgentError("MODEL_FAILED", OVERFLOW)
        return (self.scribe if request.model == "scribe" else self.agent).stream(request, context)

    def material(self, index):
        return json.loads(self.scribe.requests[index].messages[-1].text)


async def remembering(models, *history, memory=SMALL, result="ok", **parts):
    agent = Agent(model=models, memory=memory, tools=FakeTools(look=lambda _: result), **parts)
    if history:
        agent.store.seed("c1", *history)
    await agent.initialize()
    return agent


def looks(count):
    return [calls("look", step=step) for step in range(count)]


def chat(turns, tokens=100):
    pairs = ((message("user", f"Q{n}"), message("assistant", words(tokens))) for n in range(turns))
    return [each for pair in pairs for each in pair]


def assert_paired(request):
    waiting = []
    for each in request.messages:
        if each.role == "tool":
            assert [result.call_id for result in each.results] == [waiting.pop(0)]
        else:
            assert waiting == []
            waiting = [call.call_id for call in each.calls]
    assert waiting == []


@pytest.mark.parametrize(
    ("text", "tokens"),
    [
        ("", 0),
        ("abcd efgh\n", 2),
        ("abcde", 2),
        ("库存不足", 4),
        ("ひら 한글 ab cd", 5),
        ("é" * 8, 2),
    ],
)
def test_tokens_are_one_for_a_cjk_character_and_one_for_four_others(text, tokens):
    assert estimate(text) == tokens


@pytest.mark.parametrize("text", [words(500), "库" * 500, "x" * 2000])
def test_clipped_text_fits_with_a_mark_that_gives_its_full_size(text):
    kept, mark = clip(text, 100).split("\n")
    assert 95 <= estimate(kept + mark) <= 100
    assert text.startswith(kept)
    assert f"{len(text)} characters, about 500 tokens" in mark
    assert clip(text, 500) == text


async def test_a_short_conversation_is_sent_as_it_is():
    models = Models()
    agent = await (await remembering(models, *chat(3))).ask()
    assert models.agent.requests[0].messages == agent.state.messages[:-1]
    assert models.scribe.requests == []


async def test_a_long_result_is_clipped_for_the_model_and_stored_whole():
    models = Models(calls("look"))
    agent = await (await remembering(models, result=words(5000))).ask()
    sent = models.agent.requests[1].messages[-1].results[0].text
    assert estimate(sent) <= 200
    assert "about 5000 tokens" in sent
    assert texts(agent.store.messages())[2] == words(5000)


async def test_older_messages_become_a_summary_that_is_stored_at_the_cut():
    history, models = chat(6, 95), Models()
    agent = await remembering(models, *history, instructions="Be brief.")
    await agent.ask("Now")
    instructions, memory, *rest = models.agent.requests[0].messages
    assert (instructions.role, instructions.text) == ("system", "Be brief.")
    assert (memory.role, memory.text.rpartition("\n")[2]) == ("user", '"Notes 1"')
    assert texts(rest) == ["Q0", words(95), "Now"]
    assert [entry["text"] for entry in models.material(0)["conversation"]] == texts(history[:-1])
    assert models.scribe.requests[0].tools == ()

    stored = agent.store.messages()
    assert stored == agent.state.messages
    assert texts(stored) == [*texts(history[:-1]), "Notes 1", words(95), "Now", "Done"]
    assert (stored[11].role, stored[11].id[:7]) == ("system", "memory-")
    assert not any(
        s.streaming_assistant and "Notes" in s.streaming_assistant.content for s in agent.states
    )
    assert agent.hook.types.count("model-call-started") == 1


async def test_after_a_reload_the_summary_is_reused_and_later_merged_into_the_next():
    first = await (await remembering(Models(), *chat(6, 95))).ask()
    models = Models(says(words(600)), summarise=says("Merged"))
    agent = await remembering(models, store=first.store)
    await agent.ask("Again")
    assert models.scribe.requests == []
    assert "Notes 1" in models.agent.requests[0].messages[0].text
    await agent.ask("More")
    await agent.ask("And more")
    assert models.material(0)["notes"] == "Notes 1"
    assert [each.text for each in agent.store.messages() if is_summary(each)] == ["Merged"]


async def test_the_first_and_the_current_question_outlast_every_summary():
    models = Models(*looks(8))
    agent = await remembering(models, *chat(1), result=words(150))
    await agent.ask("Current", [PHOTO])
    _, first, current, *_ = models.agent.requests[-1].messages
    assert models.scribe.requests
    assert (first.text, current.text, current.images) == ("Q0", "Current", [PHOTO])


async def test_a_cut_never_parts_a_call_from_its_result():
    models = Models(*[calls("look") + calls("look") + calls("look")] * 4)
    await (await remembering(models, result=words(100))).ask()
    assert models.scribe.requests
    for request in models.agent.requests:
        assert_paired(request)


@pytest.mark.parametrize("given", ["tools", "images"])
async def test_tool_definitions_and_images_count_towards_the_trigger(given):
    models = Models()
    agent = await remembering(models, *chat(5), memory=replace(SMALL, summary_trigger_tokens=1500))
    if given == "tools":
        agent.tools.definitions = (replace(agent.tools.definitions[0], description=words(950)),)
    await agent.ask("Now", [PHOTO] if given == "images" else [])
    assert len(models.scribe.requests) == 1


def broken(_):
    raise AgentError("MODEL_FAILED", "No credit.")


@pytest.mark.parametrize("summarise", [broken, thinks("Hm")])
async def test_a_failed_summary_loses_nothing_and_is_not_tried_at_every_step(summarise):
    history, models = chat(6, 95), Models(*looks(3), summarise=summarise)
    agent = await (await remembering(models, *history)).ask()
    assert models.agent.requests[-1].messages == agent.store.messages()[:-1]
    assert (agent.state.status, len(models.scribe.requests)) == ("done", 1)
    [notice] = agent.state.notices
    assert (notice.kind, notice.message[:18]) == ("memory", "The summary failed")


async def test_stopping_during_a_summary_leaves_the_history_as_it_was():
    class Stalling(Models):
        async def stream(self, request, context):
            yield await gate()

    gate, history = Gate(), chat(6)
    agent = await remembering(Stalling(), *history)
    sent = agent.send_message("Now")
    await gate.reached()
    agent.abort()
    await soon(sent)
    assert texts(agent.store.messages()) == [*texts(history), "Now"]


async def test_a_summary_that_runs_long_is_clipped():
    agent = await remembering(Models(summarise=says(words(900))), *chat(6, 95))
    [summary] = filter(is_summary, (await agent.ask()).state.messages)
    assert estimate(summary.text) <= 50


async def test_when_no_summary_could_help_none_is_made_and_the_user_is_told_why():
    models = Models(*[calls("look")] * 3)
    memory = replace(SMALL, summary_trigger_tokens=300)
    agent = await (await remembering(models, memory=memory, instructions=words(500))).ask()
    assert (agent.texts[-1], models.scribe.requests) == ("Done", [])
    [notice] = agent.state.notices
    assert "No summary can bring this conversation under 300 tokens" in notice.message


async def test_a_history_far_past_the_trigger_is_summarised_in_parts_that_fit():
    history, models = chat(40), Models()
    await (await remembering(models, *history)).ask()
    parts = [models.material(index) for index in range(len(models.scribe.requests))]
    assert [entry["text"] for part in parts for entry in part["conversation"]] == texts(
        history[:-1]
    )
    assert [part["notes"] for part in parts[:3]] == ["", "Notes 1", "Notes 2"]
    assert max(map(size, models.scribe.requests)) < 900


async def test_the_parts_of_a_summary_are_kept_one_by_one_but_shown_together():
    class Stalling(Models):
        async def stream(self, request, context):
            if len(self.scribe.requests) == 3 and stalls:
                await stalls.pop()()
            async for event in super().stream(request, context):
                yield event

    stalls, models = [gate := Gate()], Stalling()
    agent = await remembering(models, *chat(40))
    sent = agent.send_message("Now")
    await gate.reached()
    agent.abort()
    await soon(sent)
    assert texts(filter(is_summary, agent.store.messages())) == ["Notes 3"]

    await agent.ask("Again")
    assert models.material(3)["notes"] == "Notes 3"
    shown = {each.text for state in agent.states for each in filter(is_summary, state.messages)}
    assert shown == {"Notes 3", f"Notes {len(models.scribe.requests)}"}


async def test_three_hundred_steps_keep_every_request_bounded_and_paired():
    models = Models(*[calls("look", step=n) + calls("look") for n in range(300)])
    options = {"limits": Limits(max_model_calls=301, max_tool_calls=600)}
    memory = replace(SMALL, max_context_messages=6, summary_trigger_tokens=1000)
    agent = await remembering(models, memory=memory, result=words(40), options=options)
    await agent.send_message("Go")
    assert (agent.texts[-1], len(models.agent.requests)) == ("Done", 301)
    for request in models.agent.requests:
        assert size(request) < 1000
        assert_paired(request)
    assert len(models.scribe.requests) < 60
    stored = agent.store.messages()
    assert len(list(calls_in(stored))) == len(list(results_in(stored))) == 600


ROOMY = replace(SMALL, max_context_messages=12, summary_trigger_tokens=24_000)


async def test_a_context_that_the_provider_finds_too_long_is_compacted_and_sent_once_more():
    models = Models(context_tokens=1000)
    agent = await (await remembering(models, *chat(12), memory=ROOMY)).ask("Now")
    assert (agent.texts[-1], models.refused) == ("Done", 1)
    assert texts(models.agent.requests[0].messages[1:]) == ["Q0", "Now"]
    assert len(agent.store.messages()) == 24 + 3


@pytest.mark.parametrize(
    ("history", "summarise", "why", "refused"),
    [
        ([], None, "there is nothing left to summarise", 1),
        (chat(2), None, "summarising it did not help", 2),
        (chat(2), broken, "summarising it failed (No credit.)", 1),
    ],
)
async def test_when_compacting_cannot_help_the_error_says_why(history, summarise, why, refused):
    models = Models(context_tokens=1000, summarise=summarise)
    agent = await (await remembering(models, *history, memory=ROOMY)).ask(words(1100))
    assert (agent.code, models.refused) == ("CONTEXT_WINDOW_EXCEEDED", refused)
    assert why in agent.state.error.message
    assert agent.store.messages()[-1].text == words(1100)


async def test_with_memory_off_the_whole_history_is_sent_without_its_summary():
    first = await (await remembering(Models(), *chat(6, 95))).ask()
    models = Models()
    agent = await (await remembering(models, store=first.store, memory=None)).ask()
    whole = [each for each in agent.state.messages[:-1] if not is_summary(each)]
    assert list(models.agent.requests[0].messages) == whole
    assert len(whole) == 12 + 3


async def test_a_copy_of_the_conversation_keeps_its_summary():
    agent = await (await remembering(Models(), *chat(6, 95))).ask()
    [before] = filter(is_summary, agent.state.messages)
    await agent.save_as_new_conversation()
    [after] = filter(is_summary, agent.state.messages)
    assert after.text == before.text
    assert after.id != before.id

"""A question, from sending it to stopping or retrying it."""

import asyncio
from itertools import groupby

import pytest
from support.agent import (
    PHOTO,
    Agent,
    FakeTools,
    Gate,
    agent_in,
    call_events,
    failure,
    message,
    results,
    soon,
    stop,
    text_events,
    texts,
)

from pywidget.controller import Notice, Preparation
from pywidget.events import Cancelled, Completed, MessagesAdded, RunResult, TextStreamed, Truncated
from pywidget.protocol.messages import (
    ImageBlock,
    Message,
    ModelState,
    TextBlock,
    ToolCallBlock,
    UrlImage,
)
from pywidget.protocol.stream import BlockStop
from pywidget.testing import calls, says

STATE = ModelState("test/v1", {"n": 1})


class Engine:
    def __init__(self, run):
        self.run = run


async def test_a_first_turn_passes_through_its_statuses_and_is_saved():
    agent = Agent([*text_events("Hello"), BlockStop(0), stop(state=STATE)])
    await agent.ask("  Hi  ")
    statuses = [status for status, _ in groupby(state.status for state in agent.states)]
    assert statuses == ["idle", "loading-tools", "streaming", "saving", "done"]
    assert agent.state.run_outcome == Completed("end-turn")
    [stored] = agent.store.details.values()
    assert (stored.conversation.title, stored.context.model_state) == ("Hi", STATE)
    assert texts(stored.context.messages) == agent.texts == ["Hi", "Hello"]
    assert agent.state.conversations == (agent.state.conversation,) == (stored.conversation,)
    assert agent.keys == {"last": "c1"}
    assert [event.type for event in agent.events] == ["question-saved", "turn-end"]


async def test_a_blank_question_starts_nothing():
    agent = await Agent().ask(" \n")
    assert (len(agent.states), agent.store.log) == (1, [])


async def test_a_disposed_controller_starts_nothing():
    agent = Agent()
    await agent.dispose()
    await agent.ask()
    await asyncio.gather(agent.initialize(), agent.retry(), agent.delete_conversation("a"))
    assert (agent.texts, agent.store.log) == ([], [])


async def test_a_question_sent_while_busy_is_ignored():
    agent = Agent(says("One"))
    await asyncio.gather(agent.send_message("First"), agent.send_message("Second"))
    assert agent.texts == ["First", "One"]


@pytest.mark.parametrize(
    ("text", "title"),
    [
        ("x" * 30, "x" * 30),
        ("x" * 31, "x" * 30 + "…"),
        ("🙂" * 16, "🙂" * 15 + "…"),
        ("x" + "🙂" * 15, "x" + "🙂" * 14 + "…"),
        ("", "[图片]"),
    ],
)
async def test_the_title_is_the_first_thirty_utf16_units_of_the_question(text, title):
    agent = await Agent(says("Ok"), image_title="[图片]").ask(text, [PHOTO])
    assert agent.state.conversation.title == title


async def test_text_and_images_are_saved_in_order():
    linked = ImageBlock(UrlImage("https://example.test/a.png"))
    agent = await Agent(says("Ok")).ask("See", [PHOTO, linked])
    assert agent.store.messages()[0].blocks == (TextBlock("See"), PHOTO, linked)


async def test_a_loaded_conversation_continues_from_its_messages_state_and_revision():
    agent = Agent(says("More"))
    agent.store.seed("a", revision=12, state=STATE)
    await agent.load_conversation("a")
    await agent.ask()
    [request] = agent.model.requests
    assert (texts(request.messages), request.model_state) == (["a?", "a!", "Hi"], STATE)
    assert agent.store.saves[0].revision == 12


async def test_a_reply_cut_at_the_token_limit_is_saved_and_is_no_error():
    agent = await Agent(says("Once", stop_reason="max-tokens")).ask()
    assert (agent.state.status, agent.state.run_outcome, agent.code) == ("done", Truncated(), None)
    assert texts(agent.store.messages()) == ["Hi", "Once"]


async def test_instructions_and_page_context_reach_the_model_but_are_not_stored():
    agent = Agent(says("Ok"), instructions="Be brief.")
    agent.preparation = Preparation(agent.tools, host_context="Order 9 is open.")
    await agent.ask()
    system, question = agent.model.requests[0].messages
    assert (system.role, system.text, question.role) == ("system", "Be brief.", "user")
    assert "Order 9 is open." in question.text
    assert texts(agent.store.messages()) == ["Hi", "Ok"]


async def test_a_failed_turn_is_saved_with_its_partial_text():
    error = failure("MODEL_FAILED")
    agent = await Agent([*text_events("Par"), error]).ask()
    state = agent.state
    assert (state.error, state.streaming_assistant, state.run_outcome) == (error, None, None)
    assert texts(agent.store.messages()) == agent.texts == ["Hi", "Par"]


async def test_a_plain_exception_reaches_the_state_with_a_code():
    agent = await Agent([RuntimeError("odd")]).ask()
    assert (agent.code, agent.state.error.message) == ("INVALID_STATE", "odd")


async def test_a_turn_goes_on_without_a_failed_tool_provider_and_says_so():
    agent = Agent(says("Ok"))
    agent.preparation = Preparation(agent.tools, failures=(RuntimeError("down"),))
    await agent.ask()
    assert agent.texts == ["Hi", "Ok"]
    assert agent.state.notices == (Notice("tools-unavailable", "down"),)


async def test_listeners_that_throw_are_reported_and_the_turn_goes_on(caplog):
    def explode(_):
        raise RuntimeError("broken listener")

    agent = Agent(calls("look"), says("Ok"), on_event=explode)
    agent.subscribe(explode)
    await agent.ask()
    assert (agent.state.status, agent.texts[-1]) == ("done", "Ok")
    assert "broken listener" in caplog.text


async def test_abort_without_a_run_changes_nothing():
    agent = Agent()
    agent.abort()
    assert len(agent.states) == 1


async def test_a_stopped_turn_is_saved_with_its_partial_text():
    agent = Agent([*text_events("Par"), gate := Gate()])
    turn = agent.send_message("Hi")
    await gate.reached()
    agent.abort()
    assert (agent.state.status, agent.state.run_outcome) == ("done", Cancelled())
    assert agent.state.streaming_assistant is None
    await soon(turn)
    assert texts(agent.store.messages()) == agent.texts == ["Hi", "Par"]


async def test_a_subscriber_can_stop_a_turn_as_soon_as_it_sees_it():
    agent = Agent(says("Never"))
    agent.subscribe(lambda state: state.status == "loading-tools" and agent.abort())
    await agent.ask()
    assert (agent.state.run_outcome, agent.model.requests) == (Cancelled(), [])


async def test_stopping_in_mid_batch_gives_every_call_a_truthful_result():
    batch = [*call_events("write"), *call_events("look", call_id="c2", index=1)]
    tools = FakeTools(write=(gate := Gate()))
    agent = Agent([*batch, stop("tool-use", STATE)], says("Ok"), tools=tools)
    turn = agent.send_message("Hi")
    await gate.reached()
    agent.abort()
    await soon(turn)
    assert agent.store.details["c1"].context.model_state == agent.state.model_state == STATE
    await agent.ask("And?")
    (_, first), (_, second) = results(agent.model.requests[1].messages)
    assert "Outcome unknown" in first
    assert "never ran" in second


async def test_the_next_question_closes_calls_that_a_stored_conversation_left_open():
    agent = Agent(says("Ok"))
    open_calls = ToolCallBlock("c1", "write", {}), ToolCallBlock("c2", "write", {})
    agent.store.seed("a", message("user", "Do"), Message("m", "assistant", open_calls))
    await agent.initialize()
    assert "save" not in agent.store.log
    await agent.ask()
    _, _, first, second, question = agent.model.requests[0].messages
    assert "Outcome unknown" in first.results[0].text
    assert "never ran" in second.results[0].text
    assert question.text == "Hi"


async def test_what_an_engine_emits_after_a_stop_is_dropped():
    async def run(_, supervisor):
        await gate()
        supervisor.notify(TextStreamed("late"))
        return RunResult((message("assistant", "late"),), None, Completed("end-turn"))

    gate = Gate(stubborn=True)
    agent = Agent(engine=Engine(run))
    turn = agent.send_message("Hi")
    await gate.reached()
    agent.abort()
    gate.open()
    await soon(turn)
    assert (agent.texts, agent.state.run_outcome) == (["Hi"], Cancelled())
    assert agent.state.streaming_assistant is None


async def test_the_model_state_in_an_engines_result_is_kept():
    async def run(_, supervisor):
        added = (message("assistant", "Ok"),)
        supervisor.notify(MessagesAdded(added, None))
        return RunResult(added, STATE, Completed("end-turn"))

    agent = await Agent(engine=Engine(run)).ask()
    assert agent.store.details["c1"].context.model_state == STATE


async def test_a_turn_ends_when_its_model_is_cancelled_from_elsewhere():
    agent = await Agent([asyncio.CancelledError()]).ask()
    assert (agent.state.status, agent.state.run_outcome) == ("done", Cancelled())


async def test_retry_asks_again_in_place_of_the_partial_answer():
    agent = await Agent([*text_events("Par"), failure("NETWORK_ERROR")], says("Whole")).ask()
    await soon(agent.retry())
    assert texts(agent.store.messages()) == agent.texts == ["Hi", "Whole"]
    assert agent.code is None


async def test_retry_continues_after_a_tool_without_running_it_again():
    agent = await Agent(calls("write"), [failure("MODEL_FAILED")], says("Done")).ask()
    await soon(agent.retry())
    assert (agent.texts, len(agent.tools.ran)) == (["Hi", "write", "ok", "Done"], 1)


async def test_a_queued_question_goes_to_the_conversation_that_was_opening():
    agent = Agent(says("Ok"))
    agent.store.seed("a")
    agent.initialize()
    await soon(agent.send_message("Hi", queue=True))
    assert texts(agent.store.messages("a")) == ["a?", "a!", "Hi", "Ok"]


@pytest.mark.parametrize(
    "upset",
    [
        Agent.abort,
        Agent.start_new_conversation,
        lambda agent: agent.load_conversation("b"),
        lambda agent: agent.store.break_down("get", failure("NETWORK_ERROR")),
    ],
    ids=["stop", "new", "other", "failure"],
)
async def test_a_queued_question_never_goes_to_another_conversation(upset):
    agent = await agent_in("b", "a")
    agent.load_conversation("a")
    queued = agent.send_message("Hi", queue=True)
    upset(agent)
    await soon(queued)
    assert (agent.model.requests, agent.store.saves) == ([], [])

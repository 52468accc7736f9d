"""What hooks see, and what they and interceptors can change."""

from dataclasses import replace
from types import SimpleNamespace

import pytest
from support.agent import (
    Agent,
    FakeTools,
    Recorder,
    call_events,
    failure,
    perform,
    soon,
    stop,
    text_events,
)

from pywidget.protocol.json_codec import dumps
from pywidget.protocol.messages import ModelState, TextBlock
from pywidget.protocol.stream import BlockDelta, BlockStop
from pywidget.testing import calls, says, thinks

MODEL_CALL = ["model-call-started", "model-call-completed"]


def intercepting(kind, *functions):
    return {f"{kind}_interceptors": [SimpleNamespace(intercept=each) for each in functions]}


async def test_hooks_see_a_tool_round_in_order_under_one_trace_id():
    hook = (await Agent(calls("look"), says("Ok")).ask()).hook
    tool_call = ["tool-call-started", "tool-call-completed"]
    assert hook.types == [
        "execution-started",
        *MODEL_CALL,
        *tool_call,
        *MODEL_CALL,
        "execution-completed",
    ]
    assert len({context.trace_id for context in hook.contexts}) == 1
    assert (hook.events[0].initial_message_count, hook.events[0].tool_revision) == (1, 7)
    assert hook.events[-1].added_message_count == 3


async def test_hooks_see_no_text_reasoning_result_or_model_state():
    answer = [*text_events("secret"), BlockStop(0), stop(state=ModelState("f", "secret"))]
    agent = Agent(thinks("secret") + calls("look"), answer, tools=FakeTools(look="secret"))
    await agent.ask("secret")
    assert (agent.code, "secret" in dumps(agent.hook.events)) == (None, False)


async def test_a_hook_cannot_alter_what_is_approved_or_run():
    meddler = Recorder(
        {
            "tool-call-started": lambda event: event.arguments["xs"].append(2),
            "interrupt-requested": lambda event: event.interrupt.arguments["xs"].append(3),
        }
    )
    agent = Agent(calls("reboot", xs=[1]), says("Ok"), options={"hooks": [meddler]})
    turn = agent.send_message("Hi")
    interrupt_id = await agent.asked_to_approve()
    assert agent.state.pending_confirmation.arguments == {"xs": [1]}
    agent.approve_tool(interrupt_id)
    await soon(turn)
    assert agent.tools.ran == [("reboot", {"xs": [1]})]


@pytest.mark.parametrize("kind", ["text", "arguments"])
async def test_latency_runs_to_the_first_delta_that_is_not_empty(kind):
    times = [1000]
    start, empty, first, end, last = {
        "text": [*text_events(""), BlockDelta(0, TextBlock("a")), BlockStop(0), stop()],
        "arguments": [*call_events("look", "", "{}"), stop("tool-use")],
    }[kind]
    reply = [start, empty, lambda: times.append(1400), first, end, lambda: times.append(1650), last]
    agent = await Agent(reply, says("Ok"), options={"now": lambda: perform(times[-1])}).ask()
    completed = agent.hook.events[2]
    assert (completed.first_token_latency_ms, completed.output_duration_ms) == (400, 250)


async def test_a_hook_that_throws_early_fails_the_run_with_that_very_error():
    error, reported = failure("QUOTA"), []
    options = {
        "hooks": [Recorder({"execution-started": error})],
        "on_hook_error": lambda each: perform(reported.append, each),
    }
    agent = await Agent(options=options).ask()
    assert agent.state.error is error
    assert (reported, agent.model.requests) == ([], [])


@pytest.mark.parametrize(("reply", "code"), [(says("Ok"), None), ([failure("X")], "X")])
async def test_a_hook_that_throws_at_the_end_is_reported_before_the_next_one_runs(reply, code):
    def at_the_end(step):
        return Recorder({"execution-completed": step, "execution-failed": step})

    order = []
    options = {
        "hooks": [Recorder(), at_the_end(OSError()), at_the_end(lambda _: order.append("third"))],
        "on_hook_error": lambda each: perform(order.append, each.hook_index),
    }
    assert ((await Agent(reply, options=options).ask()).code, order) == (code, [1, "third"])


@pytest.mark.parametrize("handler", [None, lambda _: perform(OSError())], ids=["none", "broken"])
async def test_a_late_hook_failure_that_nobody_handles_is_logged(handler, caplog):
    options = {"hooks": [Recorder({"execution-completed": OSError()})], "on_hook_error": handler}
    assert (await Agent(says("Ok"), options=options).ask()).state.status == "done"
    assert "Hook 0 failed" in caplog.text


async def test_the_first_model_interceptor_is_outermost():
    def adding(letter):
        return lambda request, context, proceed: proceed(
            replace(request, model=(request.model or "") + letter), context
        )

    agent = await Agent(says("Ok"), options=intercepting("model", adding("a"), adding("b"))).ask()
    assert agent.model.requests[0].model == "ab"


async def test_the_first_tool_interceptor_is_outermost():
    def adding(letter):
        async def intercept(invocation, proceed):
            result = await proceed(invocation)
            return replace(result, content=result.content + letter)

        return intercept

    options = intercepting("tool", adding("1"), adding("2"))
    agent = await Agent(calls("look"), says("Ok"), options=options).ask()
    assert agent.results == [("success", "ok21")]


async def test_proceeding_twice_fails_the_run():
    async def twice(invocation, proceed):
        await proceed(invocation)
        return await proceed(invocation)

    agent = await Agent(calls("look"), options=intercepting("tool", twice)).ask()
    assert ("twice" in agent.state.error.message, len(agent.tools.ran)) == (True, 1)


async def test_an_interceptor_that_throws_fails_the_run():
    error = failure("BLOCKED")
    options = intercepting("tool", lambda *_: perform(error))
    agent = await Agent(calls("look"), options=options).ask()
    assert (agent.state.error, agent.tools.ran) == (error, [])


async def test_arguments_that_an_interceptor_changed_are_checked_again():
    async def spoil(invocation, proceed):
        invocation.arguments.clear()
        return await proceed(invocation)

    tools, options = FakeTools({"required": ["id"]}), intercepting("tool", spoil)
    agent = await Agent(calls("look", id=1), says("Oh"), tools=tools, options=options).ask()
    assert (agent.results[0][0], tools.ran) == ("error", [])

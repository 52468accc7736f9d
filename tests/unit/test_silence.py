"""A model that keeps the user waiting."""

import asyncio

import pytest
from support.agent import Agent, FakeTransport, Gate, soon, sse, stop, text_events

from pywidget.controller import delays
from pywidget.models import Provider, ProviderModel
from pywidget.protocol.silence import SilenceLimit
from pywidget.protocol.stream import BlockStop

WORD = sse({"choices": [{"delta": {"content": "So"}}]})
END = sse({"choices": [{"delta": {}, "finish_reason": "stop"}]}, "[DONE]")


def agent_on(transport, seconds):
    provider = Provider("https://model.test/v1", "small")
    return Agent(model=ProviderModel(provider, SilenceLimit(transport, seconds)))


@pytest.mark.parametrize(
    ("response", "kept"),
    [(Gate, []), (lambda: [200, Gate()], []), (lambda: [200, WORD, Gate()], ["So"])],
)
async def test_a_silent_server_is_given_up_and_what_it_wrote_is_kept(response, kept):
    transport = FakeTransport(response(), [200, WORD, END])
    agent = await agent_on(transport, 0.05).ask()
    assert (agent.code, agent.texts, len(transport.requests)) == ("MODEL_SILENT", ["Hi", *kept], 1)
    await soon(agent.retry())
    assert (agent.code, agent.texts) == (None, ["Hi", "So"])


async def test_keep_alives_count_as_signs_of_life(monkeypatch):
    loop = asyncio.get_running_loop()
    now = loop.time()
    monkeypatch.setattr(loop, "time", lambda: now)

    async def a_second_later():
        nonlocal now
        now += 1
        await asyncio.sleep(0)
        return ": ping\n\n"

    agent = agent_on(FakeTransport([200, *[a_second_later] * 10, WORD, END]), 3)
    await agent.send_message("Hi")
    assert (agent.code, agent.texts) == (None, ["Hi", "So"])


async def test_the_state_says_that_the_model_is_slow_until_it_writes(monkeypatch):
    monkeypatch.setattr(delays, "SLOW_SECONDS", 0.01)
    agent = Agent([gate := Gate(), *text_events("So"), BlockStop(0), stop()])
    done = agent.send_message("Hi")
    await agent.until(lambda state: state.delay == "model-slow")
    gate.open()
    await soon(done)
    assert next(state for state in agent.states if state.streaming_assistant).delay is None

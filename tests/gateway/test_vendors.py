"""The gateway in front of servers that keep to the vendors' rules, with our own client."""

import asyncio
import json
from concurrent.futures import ThreadPoolExecutor
from contextlib import aclosing

import pytest
from support.agent import Agent, FakeTools
from support.gateway import events, until
from support.http import serving
from support.model import Call, Finish, Think
from support.vendors import Claude, Gpt, Ollama, refusal
from support.widget import PNG, message

from pywidget.errors import ConfigError
from pywidget.gateway import ModelSettings, Provider
from pywidget.hosts.cpython.environment import Environment
from pywidget.hosts.cpython.provider import gateway_provider
from pywidget.hosts.cpython.transport import HttpTransport
from pywidget.memory import MemorySettings, is_summary
from pywidget.protocol.wire import Endpoint, HttpModel

PROSE = "Each bin holds twelve crates of apples. " * 150


def ask_through(client, question):
    async def ask():
        async with aclosing(HttpTransport()) as transport:
            model = HttpModel(Endpoint(client.url, transport))
            memory = MemorySettings(summary_trigger_tokens=9000)
            agent = Agent(model=model, memory=memory, tools=FakeTools(look=PROSE))
            await agent.send_message(question)
            return agent

    # Playwright may have an event loop running in this thread.
    with ThreadPoolExecutor() as thread:
        return thread.submit(asyncio.run, ask()).result()


@pytest.mark.parametrize(("server", "api"), [(Gpt, None), (Claude, "anthropic"), (Ollama, None)])
def test_a_long_turn_with_tools_and_summaries_is_answered(start, server, api):
    (model := server()).summary = "Notes"
    model.will(*([Think("Next"), Call("look", {"n": n})] for n in range(10)), "Twelve.")
    with serving(model) as url:
        provider = Provider(f"{url}/v1", "small", api=api)
        agent = ask_through(start(provider=provider, user=lambda _: "a"), "How many?")
    assert (agent.code, agent.texts[-1]) == (None, "Twelve.")
    assert any(map(is_summary, agent.state.messages))
    if server is Ollama:
        assert model.cut == []
    else:
        assert len(model.refused) == (server is Gpt)
        usages = [e.usage for e in agent.hook.events if e.type == "model-call-completed"]
        assert usages[2].cached_input_tokens == usages[1].input_tokens


def test_a_client_that_reads_only_data_lines_gets_the_wires_exact_keys(start):
    (gpt := Gpt()).will("One", "Two")
    with serving(gpt) as url:
        client = start(provider=Provider(f"{url}/v1", "small", api="openai-responses"))
        response = [client.ask(message("user", PROSE)) for _ in range(2)][-1]
    assert "cachedInputTokens" in response.text
    assert events(response)[-1]["usage"].keys() == {"inputTokens", "outputTokens", "totalTokens"}


def test_input_from_the_providers_cache_is_charged_at_a_tenth(start, caplog):
    caplog.set_level("INFO", "pywidget.gateway")
    (gpt := Gpt()).will("One", "Two")
    with serving(gpt) as url:
        client = start(provider=Provider(f"{url}/v1", "small", api="openai-responses"))
        for _ in range(2):
            client.ask(message("user", PROSE))
        first, second = map(json.loads, until(lambda: caplog.messages[1:] and caplog.messages))
    saved = first["charged_tokens"] - second["charged_tokens"]
    assert saved == round(0.9 * second["cached_input_tokens"]) > 1000


def test_variables_that_name_a_model_win_over_the_widgets_in_the_file(tmp_path):
    (tmp_path / "pywidget.toml").write_text('[model]\nurl = "/v1"\nname = "a"\ntemperature = 0')
    variables = {"OPENAI_API_KEY": "sk-unused", "MODEL": "gpt"}
    provider = gateway_provider(Environment({}, variables), tmp_path)
    assert (provider.host, provider.settings.temperature) == ("api.openai.com", 0)


@pytest.mark.parametrize("line", ["max_tokens = 100", "url = 5"])
def test_a_mistake_in_the_models_table_is_named(start, tmp_path, line):
    (tmp_path / "pywidget.toml").write_text(f"[model]\n{line}")
    with pytest.raises(ConfigError, match=f"model.{line.split()[0]}"):
        start(provider=None, folder=tmp_path)


def test_the_window_reaches_the_client_and_a_request_that_is_too_long_costs_nothing(start, model):
    provider = Provider(model.url, "small", model.key, settings=ModelSettings(context_tokens=1024))
    client = start({"max_daily_tokens_per_user": 3000}, provider=provider, user=lambda _: "a")
    for _ in range(3):
        error = ask_through(client, PROSE).state.error
        assert (error.code, model.requests) == ("CONTEXT_WINDOW_EXCEEDED", [])


def test_a_client_can_lower_the_projects_settings_and_cannot_raise_them(start, model, tmp_path):
    (tmp_path / "pywidget.toml").write_text(
        f'[model]\nurl = "{model.url}"\nname = "small"\ntemperature = 0.5\n'
        'max_output_tokens = 20_000\nreasoning_effort = "low"\nextra = {top_k = 20}'
    )
    (tmp_path / ".env").write_text(f"API_KEY={model.key}")
    model.will("One", "Two", "Three")
    client = start(provider=None)
    for asked in ({}, {"temperature": 2, "maxTokens": 10**6}, {"temperature": 0, "maxTokens": 5}):
        client.ask(**asked)
    names = ("temperature", "max_tokens", "reasoning_effort", "top_k")
    assert [tuple(map(request.json.get, names)) for request in model.requests] == [
        (0.5, 20_000, "low", 20),
        (0.5, 20_000, "low", 20),
        (0, 5, "low", 20),
    ]


def test_the_lower_of_two_limits_on_output_holds(start, model):
    model.will("One", "Two")
    for own in (5, 50):
        settings = ModelSettings(max_output_tokens=own)
        provider = Provider(model.url, "small", model.key, settings=settings)
        start({"max_output_tokens": 20}, provider=provider).ask()
    assert [request.json["max_tokens"] for request in model.requests] == [5, 20]


def test_a_correction_serves_every_later_user(client, model):
    words = "Unsupported parameter: 'max_tokens'. Use 'max_completion_tokens' instead."
    model.will(refusal(words), "One", "Two")
    client.ask()
    client.as_user("b").ask()
    assert ["max_completion_tokens" in each.json for each in model.requests] == [False, True, True]


def test_an_early_ending_and_a_refused_image_keep_their_codes(client, model):
    model.will(["Take 2", Finish("content_filter")], refusal("Images are not supported."))
    image = {"type": "image", "source": {"type": "base64", "mediaType": "image/png", "data": PNG}}
    assert events(client.ask())[-1]["error"]["code"] == "MODEL_DECLINED"
    assert events(client.ask(message("user", image)))[-1]["error"]["code"] == "IMAGES_REFUSED"

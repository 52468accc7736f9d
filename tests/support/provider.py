"""An agent whose model is a provider's dialect over a fake transport."""

from dataclasses import replace
from pathlib import Path

import pytest

from pywidget.models import Provider, ProviderModel

from .agent import Agent, FakeTools, FakeTransport

CAPTURES = Path(__file__).parents[1] / "captures"
URL = "https://models.test/v1"
whole_and_by_character = pytest.mark.parametrize(
    "cut", [lambda text: [text], list], ids=["whole", "by character"]
)


def capture(name):
    """Raw replies of a real llama.cpp server."""
    return (CAPTURES / name).read_text(encoding="utf-8")


def served(*responses, url=URL, key=None, api="openai", names=("look",), **parts):
    tools = FakeTools()
    tools.definitions = tuple(replace(tools.definitions[0], name=name) for name in names)
    transport, waits = FakeTransport(*responses), []

    async def wait(seconds):
        waits.append(seconds)

    model = ProviderModel(Provider(url, "smol", key, api), transport, wait)
    agent = Agent(model=model, tools=tools, **parts)
    agent.transport, agent.waits = transport, waits
    return agent

"""An agent whose model is a provider's dialect over a fake transport."""

from contextlib import asynccontextmanager
from dataclasses import replace
from pathlib import Path
from urllib.parse import urlsplit

import pytest

from pywidget.models import ModelSettings, Provider, ProviderModel
from pywidget.protocol.http import HttpResponse

from .agent import Agent, FakeTools, FakeTransport
from .http import Request

CAPTURES = Path(__file__).parents[1] / "captures"
URL = "https://models.test/v1"
whole_and_by_character = pytest.mark.parametrize(
    "cut", [lambda text: [text], list], ids=["whole", "by character"]
)


def capture(name):
    """Raw replies of a real llama.cpp server."""
    return (CAPTURES / name).read_text(encoding="utf-8")


def served(*responses, url=URL, key=None, api=None, names=("look",), settings=None, **parts):
    tools = FakeTools()
    tools.definitions = tuple(replace(tools.definitions[0], name=name) for name in names)
    transport, waits = FakeTransport(*responses), []

    async def wait(seconds):
        waits.append(seconds)

    model = ProviderModel(
        Provider(url, "smol", key, api, ModelSettings(**settings or {})), transport, wait
    )
    agent = Agent(model=model, tools=tools, **parts)
    agent.transport, agent.waits = transport, waits
    return agent


class Direct:
    """A transport straight to one of the tests' servers, with no socket in between."""

    def __init__(self, server):
        self._server = server

    @asynccontextmanager
    async def send(self, request):
        headers = {name.lower(): value for name, value in request.headers.items()}
        body = (request.body or "").encode()
        response = self._server(Request(request.method, urlsplit(request.url).path, headers, body))

        async def chunks():
            for chunk in [response.body] if isinstance(response.body, bytes) else response.body:
                yield chunk.decode()

        yield HttpResponse(response.status, chunks())


def talking_to(server, api=None, settings=None, **parts):
    provider = Provider(URL, "small", None, api, ModelSettings(**settings or {}))
    return Agent(model=ProviderModel(provider, Direct(server)), **parts)

"""What `Agent.run` needs in an ordinary Python program: a model, and threads for its tools."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import replace
from pathlib import Path
from urllib.parse import urlsplit

from ...models import Provider, ProviderModel
from ...ports import Model
from .environment import Environment
from .provider import gateway_provider
from .threads import ThreadedToolbox
from .transport import HttpTransport

__all__ = ["ThreadedToolbox", "open_model"]


@asynccontextmanager
async def open_model(given: Model | Provider | str | None) -> AsyncIterator[Model]:
    """A string is the name of a model at the address that the variables give."""
    if given is None or isinstance(given, str):
        environment = Environment.load(Path.cwd())
        if given:
            environment = replace(environment, shell={**environment.shell, "MODEL": given})
        given = gateway_provider(environment, Path.cwd())
    if not isinstance(given, Provider):
        yield given
        return
    transport = HttpTransport(https=urlsplit(given.url).scheme == "https")
    try:
        yield ProviderModel(replace(given, in_browser=False), transport)
    finally:
        await transport.aclose()

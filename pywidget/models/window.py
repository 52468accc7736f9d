"""Asks a server how large a model's context window is. No answer is an answer too."""

import asyncio
from contextlib import suppress
from typing import Any

from ..errors import AgentError
from ..limits import MAX_MESSAGE_CHARACTERS
from ..protocol.http import HttpRequest, Transport
from ..protocol.json_codec import dumps, loads
from .provider import Provider

_LISTING_SECONDS = 3
# Where llama.cpp, vLLM, and other servers with a list of models have it. The context that a model
# was trained for is no use, because a server mostly gives it less.
_WINDOW_KEYS = ("n_ctx", "max_model_len", "context_length", "context_window", "max_input_tokens")


async def reported_window(
    provider: Provider, model: str, headers: dict[str, str], transport: Transport
) -> int | None:
    async def ask(url: str, body: Any = None) -> Any:
        text = body and dumps(body)
        request = HttpRequest("POST" if body else "GET", url, headers, text)
        with suppress(AgentError, ValueError, TimeoutError):
            async with asyncio.timeout(None if body else _LISTING_SECONDS):
                async with transport.send(request) as response:
                    return (
                        loads(await response.text(MAX_MESSAGE_CHARACTERS)) if response.ok else None
                    )
        return None

    models = provider.route("/v1/models")
    if window := _window_of(model, await ask(models), "data"):
        return window
    # Ollama chooses a window when it loads a model, and tells of it only while that is loaded.
    running = provider.route("/api/ps")
    match listing := await ask(running):
        case {"models": list()} if not _window_of(model, listing, "models"):
            await ask(provider.route("/api/generate"), {"model": model})
            listing = await ask(running)
    return _window_of(model, listing, "models")


def _window_of(model: str, listing: Any, key: str) -> int | None:
    entries = listing.get(key) if isinstance(listing, dict) else None
    entries = [e for e in entries if isinstance(e, dict)] if isinstance(entries, list) else []
    for entry in entries:
        facts = entry | meta if isinstance(meta := entry.get("meta"), dict) else entry
        # llama.cpp serves its one model under any name.
        only_one = len(entries) == 1 and "n_ctx" in facts
        if only_one or entry.get("id", entry.get("name")) in (model, f"{model}:latest"):
            sizes = (facts.get(name) for name in _WINDOW_KEYS)
            return next((size for size in sizes if type(size) is int and size > 0), None)
    return None

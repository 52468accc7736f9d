"""`pywidget doctor`: a few small real calls that show what works with the configured model."""

import asyncio
import secrets
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, aclosing
from dataclasses import dataclass, replace
from enum import StrEnum
from functools import partial
from urllib.parse import urlsplit

from ...errors import AgentError, Code
from ...memory.overflow import input_room, larger_context
from ...memory.tokens import estimate_request
from ...models import Provider, ProviderModel
from ...models.quirks import refused_settings
from ...protocol.http import HttpRequest, Transport
from ...protocol.messages import Message, TextBlock
from ...protocol.stream import BlockDelta, ModelRequest, ModelTool, RunContext
from ...runtime.context_window import ContextWindow
from ...testing import run_agent
from ...tools import tool
from ..cpython.environment import Environment
from ..cpython.provider import find_provider, is_http_url
from ..cpython.transport import HttpTransport
from .command import run_command
from .exits import CHROME_REMEDY, CHROME_TOKENS, KEY_REMEDY, Exit
from .options import Options
from .screen import Screen
from .sources import Sources

# A local model may first have to be loaded.
_CALL_SECONDS = 120
_ANY_SITE, _PREVIEW = "https://example.com", "http://127.0.0.1:8000"
_SETTINGS = "in [model] of pywidget.toml, or in .env"
_CORS_REMEDY = (
    "Let the model's server allow your site (for Ollama, start it with OLLAMA_ORIGINS={origin}), "
    "or put the gateway in front of it."
)


class Verdict(StrEnum):
    OK = "ok"
    NOTE = "note"
    FAILED = "FAILED"


@dataclass(frozen=True, slots=True)
class Finding:
    verdict: Verdict
    subject: str
    what: str
    remedy: str = ""


def examine(options: Options, origin: str | None) -> Exit:
    """`origin` is that of the site whose pages will call the model."""
    if origin and not is_http_url(origin := origin if "://" in origin else f"https://{origin}"):
        Screen().error("--origin must be an address such as https://shop.example.com.")
        return Exit.BAD_SETTINGS
    site = origin and "{}://{}".format(*urlsplit(origin.lower()))
    return run_command(partial(_run, replace(options, with_file_tools=False), site))


async def _run(options: Options, origin: str | None, screen: Screen) -> Exit:
    environment = Environment.load(options.folder)
    provider = find_provider(environment, options.model)
    async with AsyncExitStack() as resources:
        transport = await resources.enter_async_context(aclosing(HttpTransport()))
        model = ProviderModel(provider, transport)
        sources = Sources(options, environment, model, screen)
        resources.push_async_callback(sources.aclose)
        checks = _Checks(options, provider, model, transport, sources)
        failed = False
        async for finding in checks.run(origin):
            failed |= finding.verdict is Verdict.FAILED
            screen.result(f"{finding.verdict:<7}{finding.subject}: {finding.what}")
            if finding.remedy:
                screen.result(f"{'':<7}{finding.remedy}")
    return Exit.FAILED if failed else Exit.ANSWERED


@dataclass(frozen=True, slots=True)
class _Checks:
    options: Options
    provider: Provider
    model: ProviderModel
    transport: Transport
    sources: Sources

    async def run(self, origin: str | None) -> AsyncIterator[Finding]:
        """Stops where a failure would only make the later checks fail too."""
        provider = self.provider
        try:
            pieces = await self._ask(_request("Count from 1 to 10."))
        except AgentError as error:
            if error.status or error.code not in (Code.NETWORK_ERROR, Code.API_KEY_REQUIRED):
                yield Finding(Verdict.OK, "Reachable", provider.host)
            remedy = f"Check `url`, `name` and `api` (BASE_URL, MODEL, MODEL_API) {_SETTINGS}."
            yield _failure(error, "Answer", remedy)
            return
        quirks = self.model.quirks(provider.model)
        yield Finding(
            Verdict.OK, "Reachable", f"{provider.model} at {provider.host} ({quirks.api})"
        )
        yield Finding(Verdict.OK, "Key", "accepted" if provider.api_key else "none is needed")
        if pieces > 1:
            yield Finding(Verdict.OK, "Streaming", f"the answer came in {pieces} pieces")
        else:
            remedy = (
                "Visitors will wait for whole answers. Turn on streaming in the server or proxy."
            )
            yield Finding(Verdict.NOTE, "Streaming", "the answer came in one piece", remedy)
        yield await self._tool_round()
        for name in sorted(refused_settings(self.model.quirks(provider.model))):
            remedy = f"It is left out of each request. Remove it {_SETTINGS}, or change its value."
            yield Finding(Verdict.FAILED, "Settings", f"the model refuses this {name}", remedy)
        yield await self._cors(origin)
        yield await self._window()

    async def _ask(self, request: ModelRequest) -> int:
        """Gives the number of pieces in the reply. No call that it makes is run."""
        events = ContextWindow().stream(self.model, request, RunContext("doctor", None))
        try:
            async with asyncio.timeout(_CALL_SECONDS), aclosing(events):
                return sum([isinstance(event, BlockDelta) async for event in events])
        except TimeoutError:
            raise _too_slow() from None

    async def _tool_round(self) -> Finding:
        degrees = 11 + secrets.randbelow(19)

        @tool(read_only=True)
        def get_weather(city: str) -> str:
            """Get the current weather for a city"""
            return f"Sunny, {degrees} degrees Celsius"

        remedy = "Choose a model that is trained to call tools. llama.cpp also needs --jinja."
        try:
            async with asyncio.timeout(2 * _CALL_SECONDS):
                question = "What is the weather in Paris?"
                turn = await run_agent(question, model=self.model, tools=[get_weather])
        except (AgentError, TimeoutError) as cause:
            error = cause if isinstance(cause, AgentError) else _too_slow()
            return _failure(error, "Tools", remedy)
        if not any(result.status == "success" for result in turn.results):
            return Finding(Verdict.FAILED, "Tools", "the model did not call a tool", remedy)
        if str(degrees) not in turn.answer:
            return Finding(Verdict.FAILED, "Tools", "the model ignored a tool's result", remedy)
        return Finding(Verdict.OK, "Tools", "the model called one, and answered from its result")

    async def _cors(self, origin: str | None) -> Finding:
        if await self._allows(origin or _ANY_SITE):
            return Finding(Verdict.OK, "Browser", f"{origin or 'any site'} may call it (CORS)")
        remedy = _CORS_REMEDY.format(origin=origin or "https://YOUR-SITE")
        if origin:
            return Finding(Verdict.FAILED, "Browser", f"{origin} may not call it (CORS)", remedy)
        if self.options.model.get("url") != self.provider.url:
            what = "not every site may call it (CORS), which the gateway and terminal do not need"
            return Finding(Verdict.NOTE, "Browser", what)
        remedy += " Check your site with --origin."
        if await self._allows(_PREVIEW):
            what = "a page on this machine may call it, but not every site (CORS)"
            return Finding(Verdict.NOTE, "Browser", what, remedy)
        return Finding(Verdict.FAILED, "Browser", "pages may not call it (CORS)", remedy)

    async def _allows(self, origin: str) -> bool:
        """Asks as a browser does before it sends the real request."""
        dialect = self.model.dialect(_request("Hi"), self.model.quirks(self.provider.model))
        names = sorted(map(str.lower, dialect.headers()))
        headers = {
            "Origin": origin,
            "Access-Control-Request-Method": "POST",
            "Access-Control-Request-Headers": ",".join(names),
        }
        try:
            async with asyncio.timeout(_CALL_SECONDS):
                async with self.transport.send(HttpRequest("OPTIONS", dialect.url(), headers)) as r:
                    allowed = r.headers.get("access-control-allow-headers", "").lower()
                    listed = {name.strip() for name in allowed.split(",")}
                    for_origin = r.headers.get("access-control-allow-origin") in ("*", origin)
                    return r.ok and for_origin and ("*" in listed or listed >= set(names))
        except (AgentError, TimeoutError):
            return False

    async def _window(self) -> Finding:
        """Sends the project's own instructions and tools, which also tries their schemas."""
        prepared = await self.sources.prepare("")
        for failure in prepared.failures:
            return Finding(Verdict.FAILED, "Project", str(failure), "Mend that source of tools.")
        definitions = prepared.tools.definitions
        tools = tuple(ModelTool(t.name, t.description, t.input_schema) for t in definitions)
        request = _request("Say OK.", self.options.instructions, tools)
        taken = estimate_request(request)
        what = f"the instructions and tools take about {taken:,} tokens"
        window = await self.model.window(self.provider.model)
        what += f" of {window:,}" if window else "; the server does not tell its window"
        if window and taken > input_room(window):
            return Finding(Verdict.FAILED, "Context", what, larger_context(taken))
        try:
            await self._ask(request)
        except AgentError as error:
            if error.code == Code.CONTEXT_WINDOW_EXCEEDED:
                return Finding(Verdict.FAILED, "Context", f"{what}. {error}", larger_context(taken))
            remedy = "The model took other requests, so look at the project's tools."
            return _failure(error, "Project", remedy)
        if window and taken + CHROME_TOKENS > input_room(window):
            return Finding(Verdict.OK, "Context", what, f"In `pywidget chat`, {CHROME_REMEDY}")
        return Finding(Verdict.OK, "Context", what)


def _request(
    question: str, instructions: str | None = None, tools: tuple[ModelTool, ...] = ()
) -> ModelRequest:
    system = [Message("instructions", "system", (TextBlock(instructions),))] if instructions else []
    messages = (*system, Message("question", "user", (TextBlock(question),)))
    return ModelRequest("reply", messages, None, tools)


def _too_slow() -> AgentError:
    return AgentError(Code.NETWORK_ERROR, f"No answer came within {_CALL_SECONDS} seconds.")


def _failure(error: AgentError, subject: str, remedy: str) -> Finding:
    """`remedy` is for a cause that has to do with what was being checked."""
    if error.code == Code.API_KEY_REQUIRED:
        return Finding(Verdict.FAILED, "Key", error.message, KEY_REMEDY)
    if error.connection_failed:
        remedy = f"Start the server, or correct `url` (BASE_URL) {_SETTINGS}."
        return Finding(Verdict.FAILED, "Reachable", error.message, remedy)
    if error.status in (402, 429):
        remedy = "Look at this key's credit and rate limits with the provider, and try again."
    elif error.status and error.status > 500:
        remedy = "The server is busy, or is still loading the model. Try again in a moment."
    return Finding(Verdict.FAILED, subject, error.message, remedy)

"""Sends a turn's requests to the model through a worker that outlives the page, so that the tab's
next page can read the same reply. `web/relay` is that worker."""

from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, suppress
from dataclasses import replace
from urllib.parse import urljoin

from ...controller import Controller
from ...controller.handover import Underway
from ...errors import AgentError
from ...events import LifecycleEvent, ModelCallStarted
from ...ports import Model, ModelStream
from ...protocol.http import HttpRequest, HttpResponse, Transport
from ...protocol.json_codec import JsonObject, dumps, loads, read
from ...protocol.stream import ModelRequest, RunContext
from ...tasks import spawn
from .bridge import JavaScriptError, Remote
from .local_network import is_blocked
from .remote import RemoteTransport


class Relay:
    """It is the transport under a model, a model around that one, and a hook. As the last two it
    tells a request for a reply from one for a summary or a sub-agent, which goes directly."""

    def __init__(
        self,
        page: Remote,
        worker: Remote,
        controller: Callable[[], Controller],
        direct: Transport,
        model_on: Callable[[Transport], Model],
        *,
        to_endpoint: bool,
    ) -> None:
        self._page = page
        self._worker = worker
        self._controller = controller
        self._direct = direct
        self._model = model_on(self)
        self._to_endpoint = to_endpoint
        self._link: JsonObject | None = None
        """The relay's `name`, the page's `base` address, and the `headers` that name the user."""
        self._reply_id: str | None = None
        self._underway: Underway | None = None
        self._claimed: tuple[str, str] | None = None
        """The address and the id of a reply that the last page has left."""
        self._has_failed = False

    async def connect(self) -> None:
        self._link = None if self._has_failed else await self._page.call("openRelay")

    async def take_up(self) -> None:
        """Goes on with the turn whose reply the relay has, if it has one."""
        await self._controller().opened()
        await self.connect()
        if note := await self._call("claim"):
            url, given = loads(note)
            reply = read(Underway, given)
            self._claimed = url, reply.message_id
            if not self._controller().take_up(reply, on_end=lambda: self._let_go(note)):
                self._let_go(note)

    async def on_event(self, event: LifecycleEvent, context: RunContext) -> None:
        if isinstance(event, ModelCallStarted) and not event.within:
            self._reply_id = event.response_message_id

    def stream(self, request: ModelRequest, context: RunContext) -> ModelStream:
        is_reply = self._link and request.response_message_id == self._reply_id
        self._underway = self._controller().underway(request) if is_reply else None
        return self._model.stream(request, context)

    @asynccontextmanager
    async def send(self, request: HttpRequest) -> AsyncIterator[HttpResponse]:
        transport, request = await self._way_for(request)
        response = None
        try:
            async with transport.send(request) as response:
                yield response
        except AgentError as error:
            # A shared worker cannot ask the visitor for a permission or a password.
            if response is None and error.connection_failed:
                self._link, self._has_failed = None, True
            raise

    async def _way_for(self, request: HttpRequest) -> tuple[Transport, HttpRequest]:
        reply = self._underway
        # A page lets go of its relay when it is left, and its turn can go on after Back.
        if reply and self._link and not await self._worker.call("hasRelay", self._link["name"]):
            await self.connect()
        link = self._link
        if not (link and reply and request.method == "POST"):
            return self._direct, request
        url = urljoin(link["base"], request.url)
        if not self._to_endpoint and await is_blocked(url, self._page):
            return self._direct, request
        how: tuple[str, ...] = ("replay",)
        if self._claimed != (url, reply.message_id):
            # A redirect could carry an API key to an origin that it was not given for.
            how = "send", dumps([url, reply]), "follow" if self._to_endpoint else "error"
        self._claimed = None
        relayed = RemoteTransport(self._worker, "readRelay", (link["name"], *how))
        return relayed, replace(request, url=url, headers={**request.headers, **link["headers"]})

    def _let_go(self, note: str) -> None:
        """Of a reply that was claimed and will not be read."""
        if self._claimed:
            self._claimed = None
            spawn(self._call("drop", note))

    async def _call(self, *call: str) -> str | None:
        with suppress(JavaScriptError):
            if self._link:
                result: str | None = await self._worker.call("callRelay", self._link["name"], *call)
                return result
        return None

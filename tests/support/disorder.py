"""Controllers on one store, in a world where a test decides when and how each port call ends."""

import asyncio
import selectors
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from itertools import count

from pywidget.controller import Controller, Preparation, TurnDependencies
from pywidget.controller.bookmark import Bookmark
from pywidget.conversation.pending import PendingSaves
from pywidget.conversation.stores.local import LocalStore
from pywidget.conversation.stores.outbox import Outbox
from pywidget.conversation.stores.split import SplitStore
from pywidget.conversation.writer import Storage
from pywidget.protocol.json_codec import dumps
from pywidget.protocol.messages import TextBlock
from pywidget.protocol.stream import BlockDelta, BlockStop
from pywidget.responder import Responder
from pywidget.runtime import RuntimeOptions
from pywidget.tools import ToolDefinition, ToolResult
from pywidget.tools.definition import PAGE_SOURCE

from .agent import FakeKeys, FakeStore, FakeTools, call_events, stop, text_events
from .rows import MemoryRows

SAVES = "create", "save", "write"
STALE = "STALE"
"""In whatever a model or a tool gives after its turn was stopped."""
TOOLS = (*FakeTools().definitions, ToolDefinition("click", "A tool.", {}, source=PAGE_SOURCE))
_BATCHES = [[], [], [], ["look"], ["write"], ["reboot"], ["click"], ["click"], ["missing"]]
_BATCHES += [["click", "look"], ["reboot", "reboot"], ["look", "write", "click"]]
_BATCHES += [["look", "look", "write"]]
HOMES = "browser", "server with records", "server with messages"


def is_reminder(message):
    return "another version" in message.text


def questions(messages):
    return [m.blocks[0].text for m in messages if m.role == "user" and not is_reminder(m)]


class SteppedLoop(asyncio.SelectorEventLoop):
    """Its clock stands still, and it stops when it would have to wait."""

    now = 0

    def __init__(self):
        selector = selectors.SelectSelector()
        selector.select = self._select
        super().__init__(selector)

    def time(self):
        return self.now

    def _select(self, timeout):
        self._ticks_left -= 1
        self.idle = timeout != 0
        if self.idle or self._ticks_left == 0:
            self.stop()
        return []

    def run(self, ticks=10_000):
        self._ticks_left = ticks
        self.run_forever()


@dataclass
class PortCall:
    tab: "Tab"
    port: str
    end: asyncio.Future


class World:
    def __init__(self, home):
        self.home = home
        self.loop = SteppedLoop()
        self.messages = FakeStore()
        self.browser, self.server = MemoryRows(), MemoryRows()
        self.tabs = []
        self.keys = FakeKeys()
        self.numbers = count(1)
        self.calls = []
        self.renamed = []
        """Pairs of the name under which an unsaved conversation was listed, and its later id."""

    def open_calls(self):
        """Of a closed tab, only a request that is on its way to the store can still do anything."""
        self.calls = [
            call
            for call in self.calls
            if not call.end.done() and (not call.tab.closed or call.port in SAVES)
        ]
        return self.calls

    def close(self):
        while tasks := asyncio.all_tasks(self.loop):
            for task in tasks:
                task.cancel()
            self.loop.run()
        self.loop.close()


class Tab:
    """A controller with its ports. `witness` hears of all that they are asked to do."""

    def __init__(self, world, witness, pending_saves=None):
        self.world, self.witness = world, witness
        self.closed = False
        self.stops = 0
        self.pending_saves = pending_saves or PendingSaves()
        responder = Responder(self, options=RuntimeOptions(check_arguments=self._check))
        self.controller = Controller(
            TurnDependencies(responder, self._prepare, on_event=witness.heard),
            self._storage(),
            bookmark=Bookmark(_Delayed(self, world.keys), "last"),
            pending_saves=self.pending_saves,
        )
        world.tabs.append(self)

    def _storage(self):
        world, rows = self.world, _UntilClosed(self, self.world.browser)
        if world.home == "browser":
            return Storage(LocalStore(rows), None, self._announce)
        if world.home == "server with records":
            store = _Delayed(self, LocalStore(world.server))
        else:
            store = SplitStore(_Delayed(self, world.messages), rows, "server")
        return Storage(store, Outbox(rows, "server", lambda: True), self._announce, self._renamed)

    def _renamed(self, old, new):
        self.world.renamed.append((old, new))

    def _announce(self, news):
        for tab in self.world.tabs:
            if tab is not self and not (self.closed or tab.closed):
                self.world.loop.call_soon(tab.controller.hear, news)

    async def wait(self, port, *, stubborn=False):
        """Returns a random number, or raises, when the test says so."""
        end = self.world.loop.create_future()
        if not self.closed:
            self.world.calls.append(PortCall(self, port, end))
        if stubborn:
            with suppress(asyncio.CancelledError):
                return await end
            return await self.wait(port)
        return await end

    revision, definitions = 1, TOOLS

    async def invoke(self, name, arguments, context):
        stops = self.stops
        self.witness.ran(name, context.tool_call_id)
        await self.wait("tool", stubborn=next(self.world.numbers) % 2)
        return ToolResult(context.tool_call_id, "ok" if stops == self.stops else STALE, False)

    async def stream(self, request, context):
        """Each text names the question that it answers."""
        stops = self.stops
        self.witness.asked_model(request)
        question = questions(request.messages)[-1]
        choice = await self.wait("model")
        for event in text_events(f"{question} #{next(self.world.numbers)} "):
            yield event
        await self.wait("model", stubborn=choice % 5 < 2)
        yield BlockDelta(0, TextBlock("answered" if stops == self.stops else STALE))
        yield BlockStop(0)
        batch = _BATCHES[choice % len(_BATCHES)]
        for index, name in enumerate(batch, 1):
            call_id = f"call-{next(self.world.numbers)}"
            for event in call_events(name, dumps({"id": call_id}), call_id=call_id, index=index):
                yield event
        yield stop("tool-use" if batch else "end-turn" if choice % 7 else "max-tokens")

    async def _prepare(self):
        await self.wait("prepare")
        return Preparation(self, read_page=self._read_page)

    async def _read_page(self, context):
        await self.wait("page")
        return "A page."

    async def _check(self, tool, arguments):
        await self.wait("check")


class _Delayed:
    """A store whose requests and responses each travel, and can each be lost."""

    def __init__(self, tab, store):
        self._tab, self._store = tab, store

    def __getattr__(self, method):
        return partial(self._request, method)

    async def _request(self, method, *arguments, **named):
        await self._tab.wait(method)
        try:
            return await getattr(self._store, method)(*arguments, **named)
        finally:
            await self._tab.wait("response")


class _UntilClosed(_Delayed):
    """The browser's database, which answers within a moment and lets others come between."""

    async def _request(self, method, *arguments, **named):
        await (asyncio.Future() if self._tab.closed else asyncio.sleep(0))
        return await getattr(self._store, method)(*arguments, **named)

"""The core's ports in memory, and a controller assembled on them."""

import asyncio
import inspect
import json
from collections import defaultdict
from contextlib import asynccontextmanager
from dataclasses import replace

from pywidget import AgentError
from pywidget.controller import Controller, Preparation, TurnDependencies
from pywidget.controller.bookmark import Bookmark
from pywidget.conversation.stores.local import LocalStore
from pywidget.conversation.stores.outbox import Outbox
from pywidget.conversation.stores.split import SplitStore
from pywidget.conversation.tabs import News
from pywidget.conversation.writer import Storage
from pywidget.protocol.http import HttpResponse
from pywidget.protocol.json_codec import dumps, read
from pywidget.protocol.messages import (
    EMPTY_CONTEXT,
    Base64Image,
    Context,
    Conversation,
    ConversationDetail,
    ImageBlock,
    Message,
    TextBlock,
    classified,
    new_id,
    results_in,
)
from pywidget.protocol.stream import (
    ArgumentsDelta,
    BlockDelta,
    BlockStart,
    BlockStop,
    MessageStop,
    TextStart,
    ToolCallStart,
)
from pywidget.responder import Responder
from pywidget.runtime import RuntimeOptions
from pywidget.testing import Reply, ScriptedModel
from pywidget.tools import Annotations, ToolDefinition, ToolResult

from .rows import MemoryRows

DESCRIBED = "engine", "instructions", "memory", "model_name"
PATIENCE_SECONDS = 5
PHOTO = ImageBlock(Base64Image("image/png", "iVBORw0K"))


async def soon(awaitable):
    return await asyncio.wait_for(awaitable, PATIENCE_SECONDS)


def failure(code, status=None):
    return AgentError(code, f"It failed with {code}.", status=status)


def message(role, text):
    return Message(new_id("message"), role, (TextBlock(text),))


def texts(messages):
    """Each message as its text, its first call's name, or its first result."""
    return [m.text or (m.calls[0].name if m.calls else m.results[0].text) for m in messages]


def results(messages):
    return [(result.status, result.text) for result in results_in(messages)]


def as_json(value):
    return json.loads(dumps(value))


def text_events(*pieces, index=0):
    """A text block that is still open."""
    return [BlockStart(index, TextStart()), *(BlockDelta(index, TextBlock(p)) for p in pieces)]


def call_events(name, *pieces, call_id="c1", index=0):
    deltas = (BlockDelta(index, ArgumentsDelta(piece)) for piece in pieces)
    return [BlockStart(index, ToolCallStart(call_id, name)), *deltas, BlockStop(index)]


def stop(reason="end-turn", state=None):
    return MessageStop(reason, None, state)


class Gate:
    """Holds whoever passes it until the test opens it."""

    def __init__(self, *, stubborn=False):
        self._stubborn = stubborn
        self._reached, self._opened = asyncio.Event(), asyncio.Event()
        self.cancelled = asyncio.Event()

    async def __call__(self, *_):
        self._reached.set()
        try:
            await self._opened.wait()
        except asyncio.CancelledError:
            self.cancelled.set()
            if not self._stubborn:
                raise
            await self._opened.wait()

    async def reached(self):
        await soon(self._reached.wait())

    def open(self):
        self._opened.set()


async def perform(step, *arguments):
    """Raise an exception, call and await a function, or return anything else as it is."""
    if isinstance(step, BaseException):
        raise step
    value = step(*arguments) if callable(step) else step
    return await value if inspect.isawaitable(value) else value


class FakeModel:
    """For each call, a scripted reply or a list of raw events, gates and exceptions."""

    def __init__(self, *replies):
        self._replies = list(replies)
        self.requests = []
        self.closed = asyncio.Event()

    async def stream(self, request, context):
        self.requests.append(request)
        reply = self._replies.pop(0)
        try:
            if isinstance(reply, Reply):
                reply = [event async for event in ScriptedModel([reply]).stream(request, context)]
            for step in reply:
                if event := await perform(step):
                    yield event
        finally:
            self.closed.set()


class FakeTools:
    """`look` is read-only, `write` is not, and `reboot` also needs approval."""

    revision = 7

    def __init__(self, schema=None, **behaviours):
        self._behaviours = behaviours
        self.ran = []
        kinds = {
            "look": Annotations(read_only_hint=True),
            "write": Annotations(require_confirmation=False),
            "reboot": None,
        }
        self.definitions = tuple(
            ToolDefinition(name, "A tool.", schema or {"type": "object"}, annotations=annotations)
            for name, annotations in kinds.items()
        )

    async def invoke(self, name, arguments, context):
        self.ran.append((name, arguments))
        result = await perform(self._behaviours.get(name), arguments) or "ok"
        return ToolResult(context.tool_call_id, result, False) if type(result) is str else result


class FakeStore:
    """Conversations with revisions. `before` and `after` queue a gate or an exception for the
    next calls of a method, on either side of its effect."""

    def __init__(self):
        self.details = {}
        self.log = []
        self.saves = []
        self.before, self.after = defaultdict(list), defaultdict(list)

    def seed(self, name, *messages, revision=1, state=None):
        messages = messages or (message("user", f"{name}?"), message("assistant", f"{name}!"))
        conversation = Conversation(name, name, revision, "ACTIVE", "then", "then")
        self.details[name] = ConversationDetail(conversation, Context(messages, state))

    def messages(self, conversation_id="c1"):
        return tuple(map(classified, self.details[conversation_id].context.messages))

    def hold(self, method, *, stubborn=False):
        """The next call takes effect, but its response waits."""
        self.after[method].append(gate := Gate(stubborn=stubborn))
        return gate

    def break_down(self, method, error):
        self.before[method] = [error] * 100

    @asynccontextmanager
    async def _request(self, method):
        self.log.append(method)
        before, after = (q.pop(0) if q else None for q in (self.before[method], self.after[method]))
        await perform(before)
        yield
        await perform(after)

    def _find(self, conversation_id):
        if conversation_id not in self.details:
            raise failure("CONVERSATION_NOT_FOUND", 404)
        return self.details[conversation_id]

    async def list(self):
        async with self._request("list"):
            return tuple(detail.conversation for detail in self.details.values())

    async def create(self, title):
        async with self._request("create"):
            conversation = Conversation(f"c{self.log.count('create')}", title, 0, "ACTIVE", "", "")
            detail = ConversationDetail(conversation, EMPTY_CONTEXT)
            self.details[conversation.conversation_id] = detail
            return conversation

    async def get(self, conversation_id):
        async with self._request("get"):
            return self._find(conversation_id)

    async def save(self, conversation_id, body):
        async with self._request("save"):
            old = self._find(conversation_id).conversation
            if body.revision != old.revision:
                raise failure("CONVERSATION_CONFLICT", 409)
            new = replace(old, title=body.title or old.title, revision=old.revision + 1)
            context = read(Context, as_json(body.context), exact=True)
            self.details[conversation_id] = ConversationDetail(new, context)
            self.saves.append(body)
            return new

    async def delete(self, conversation_id):
        async with self._request("delete"):
            self.details.pop(conversation_id, None)


class FakeKeys(dict):
    error = None

    async def get(self, key):
        await perform(self.error)
        return super().get(key)

    async def set(self, key, value):
        await perform(self.error)
        self[key] = value
        if value is None:
            del self[key]


class FakeTransport:
    """For each request, an exception or a status (or a status and headers) with the body's
    chunks, gates and exceptions."""

    def __init__(self, *responses, on_close=None):
        self._responses = list(responses)
        self._on_close = on_close
        self.requests = []
        self.closed = 0

    @property
    def bodies(self):
        return [json.loads(request.body) for request in self.requests]

    @asynccontextmanager
    async def send(self, request):
        async def chunks(steps):
            for step in steps:
                if chunk := await perform(step):
                    yield chunk if isinstance(chunk, str) else json.dumps(chunk)

        self.requests.append(request)
        status, *steps = await perform(self._responses.pop(0))
        status, headers = status if isinstance(status, tuple) else (status, {})
        try:
            yield HttpResponse(status, chunks(steps), headers)
        finally:
            self.closed += 1
            await perform(self._on_close)


def sse(*frames):
    return "".join(f"data: {f if isinstance(f, str) else dumps(f)}\n\n" for f in frames)


class Recorder:
    """A hook that keeps its events, and performs a step on those of a given type."""

    def __init__(self, steps=None):
        self._steps = steps or {}
        self.events, self.contexts = [], []

    @property
    def types(self):
        return [event.type for event in self.events]

    async def on_event(self, event, context):
        self.events.append(event)
        self.contexts.append(context)
        await perform(self._steps.get(event.type), event)


class Agent(Controller):
    """A real controller and runtime, with everything that they touched left in view."""

    def __init__(self, *replies, model=None, tools=None, store=None, options=None, **parts):
        """Agents that share `rows` are in one browser, and those that share `tabs` are open."""
        self.model = model or FakeModel(*replies)
        self.tools = tools or FakeTools()
        self.store = store or FakeStore()
        self.keys = parts.pop("keys", FakeKeys())
        self.hook = Recorder()
        self.states, self.events = [], []
        self.preparation = Preparation(self.tools)
        options = options or {}
        tracing = [parts["traces"]] if "traces" in parts else []
        hooks = [*tracing, *options.get("hooks", ()), self.hook]
        described = {key: parts.pop(key) for key in DESCRIBED if key in parts}
        turns = TurnDependencies(
            Responder(
                self.model, options=RuntimeOptions(**options | {"hooks": hooks}), **described
            ),
            parts.pop("prepare", lambda: perform(self.preparation)),
            parts.pop("traces", None),
            parts.pop("on_event", self.events.append),
        )
        self.rows = parts.pop("rows", None) or MemoryRows()
        self.tabs = parts.pop("tabs", [])
        self.tabs.append(self)
        if parts.pop("local", False):
            storage = Storage(LocalStore(self.rows), None, self._announce)
        else:
            knows_user = parts.pop("knows_user", False)
            outbox = Outbox(self.rows, "server", lambda: knows_user)
            store = parts.pop("records", None) or SplitStore(self.store, self.rows, "server")
            storage = Storage(store, outbox, self._announce)
        super().__init__(turns, storage, **{"bookmark": Bookmark(self.keys, "last")} | parts)
        self.subscribe(self.states.append)

    def _announce(self, news):
        for tab in self.tabs:
            if tab is not self:
                asyncio.get_running_loop().call_soon(tab.hear, read(News, as_json(news)))

    @property
    def versions(self):
        return [(each.of, each.index + 1, each.count) for each in self.state.versions]

    async def select(self, index, which=0):
        await soon(self.select_version(self.state.versions[which].message_id, index))
        return self

    @property
    def texts(self):
        return texts(self.state.messages)

    @property
    def results(self):
        return results(self.state.messages)

    @property
    def code(self):
        return self.state.error and self.state.error.code

    @property
    def listed(self):
        return [conversation.conversation_id for conversation in self.state.conversations]

    async def ask(self, text="Hi", images=()):
        await soon(self.send_message(text, images))
        return self

    async def until(self, holds):
        met = asyncio.Event()
        unsubscribe = self.subscribe(lambda state: holds(state) and met.set())
        await soon(met.wait())
        unsubscribe()

    async def asked_to_approve(self):
        await self.until(lambda state: state.pending_confirmation)
        return self.state.pending_confirmation.interrupt_id


async def agent_in(*names, replies=(), **parts):
    """An agent with these conversations stored, and the first of them open."""
    agent = Agent(*replies, **parts)
    for name in names:
        agent.store.seed(name)
    await agent.initialize()
    return agent

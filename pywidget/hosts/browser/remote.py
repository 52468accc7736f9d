"""JavaScript objects behind the core's ports. What comes back from them is checked like any
other outside input."""

from collections.abc import AsyncGenerator, AsyncIterator, Callable
from contextlib import aclosing, asynccontextmanager
from dataclasses import dataclass
from typing import Any

from ...errors import AgentError, Code
from ...events import Interrupt, LifecycleEvent, Progress, RunResult, ToolStarted
from ...ports import ModelStream, RunInput, Supervisor
from ...protocol.http import HttpRequest, HttpResponse
from ...protocol.json_codec import JsonObject, dumps, loads, read, reader
from ...protocol.messages import Conversation, ConversationDetail, ConversationSave
from ...protocol.stream import ModelRequest, RunContext, read_event
from ...protocol.wire.conversations import read_conversation, read_detail, read_listing
from ...runtime import Invocation, NextModel, NextTool
from ...tools import ToolCallContext, ToolDefinition, ToolResult, read_result
from .bridge import JavaScriptError, Remote


@dataclass(frozen=True, slots=True)
class RemoteTransport:
    remote: Remote
    method: str = "exchange"
    arguments: tuple[str, ...] = ()
    """They come before the request."""

    @asynccontextmanager
    async def send(self, request: HttpRequest) -> AsyncIterator[HttpResponse]:
        async with aclosing(self._exchange(request)) as items:
            status, headers = await anext(items)
            respond = HttpResponse.of_bytes if request.wants_bytes else HttpResponse
            yield respond(status, items, headers)

    async def _exchange(self, request: HttpRequest) -> AsyncGenerator[Any, None]:
        """The status and the headers, and then the body in pieces."""
        try:
            opened = self.remote.stream(self.method, *self.arguments, request)
            async with aclosing(opened) as items:
                # The first piece may come with them.
                status, headers, *arrived = await anext(items)
                for item in [(status, headers), *arrived]:
                    yield item
                async for item in items:
                    yield item
        except JavaScriptError as error:
            if error.name == "AbortError":
                raise
            raise AgentError(Code.NETWORK_ERROR, f"The request failed: {error}") from error


async def _model_events(items: AsyncGenerator[Any, None]) -> ModelStream:
    async with aclosing(items):
        async for item in items:
            yield read_event(item)


@dataclass(frozen=True, slots=True)
class RemoteModel:
    remote: Remote

    def stream(self, request: ModelRequest, context: RunContext) -> ModelStream:
        return _model_events(self.remote.stream("stream", request, context))


@dataclass(frozen=True, slots=True)
class RemoteTools:
    """Arguments cross as text, so that the page cannot round a long integer on its way through."""

    remote: Remote
    revision: int
    definitions: tuple[ToolDefinition, ...]

    @classmethod
    def of(cls, remote: Remote, snapshot: JsonObject) -> "RemoteTools":
        definitions = reader(tuple[ToolDefinition, ...])(snapshot["tools"])
        return cls(remote, snapshot["revision"], definitions)

    async def invoke(
        self, name: str, arguments: JsonObject, context: ToolCallContext
    ) -> ToolResult:
        return read_result(await self.remote.call("invoke", name, dumps(arguments), context))


@dataclass(frozen=True, slots=True)
class RemoteHook:
    remote: Remote
    index: int

    async def on_event(self, event: LifecycleEvent, context: RunContext) -> None:
        await self.remote.call("hook", self.index, event, context)


@dataclass(frozen=True, slots=True)
class RemoteModelInterceptor:
    remote: Remote
    index: int

    async def intercept(
        self, request: ModelRequest, context: RunContext, proceed: NextModel
    ) -> ModelStream:
        def next_(request: Any, context: Any) -> ModelStream:
            return proceed(read(ModelRequest, request), read(RunContext, context))

        with self.remote.bridge.lend({"next": next_}) as ref:
            items = self.remote.stream("interceptModel", self.index, request, context, ref)
            async with aclosing(_model_events(items)) as events:
                async for event in events:
                    yield event


@dataclass(frozen=True, slots=True)
class RemoteToolInterceptor:
    remote: Remote
    index: int

    async def intercept(self, invocation: Invocation, proceed: NextTool) -> ToolResult:
        async def next_(tool: Any, arguments: str, context: Any) -> ToolResult:
            changed = {"tool": tool, "arguments": loads(arguments), "context": context}
            return await proceed(read(Invocation, changed))

        with self.remote.bridge.lend({"next": next_}) as ref:
            call = invocation.tool, dumps(invocation.arguments), invocation.context
            return read_result(await self.remote.call("interceptTool", self.index, *call, ref))


@dataclass(frozen=True, slots=True)
class RemoteEngine:
    remote: Remote

    async def run(self, run: RunInput, supervisor: Supervisor) -> RunResult:
        async def before_call(name: str, call_id: str) -> None:
            supervisor.notify(ToolStarted(call_id, name, {}))
            if not any(tool.name == name and tool.read_only for tool in run.tools.definitions):
                await supervisor.before_write()

        async def confirm(interrupt: Any) -> bool:
            return (await supervisor.confirm(read(Interrupt, interrupt))).approved

        service: dict[str, Callable[..., Any]] = {
            "notify": lambda event: supervisor.notify(reader(Progress)(event)),
            "confirm": confirm,
            "beforeCall": before_call,
        }
        given = {
            "conversation": run.conversation,
            "traceId": run.context.trace_id,
            "conversationId": run.context.conversation_id,
            "instructions": run.instructions,
            "context": run.host_context,
            "memory": run.memory,
            "spent": run.spent,
        }
        with self.remote.bridge.lend(service) as ref:
            return read(RunResult, await self.remote.call("runEngine", given, ref))


@dataclass(frozen=True, slots=True)
class RemoteConversations:
    remote: Remote

    async def list(self) -> tuple[Conversation, ...]:
        return read_listing({"conversations": await self.remote.call("list")})

    async def create(self, title: str | None) -> Conversation:
        return read_conversation({"conversation": await self.remote.call("create", title)})

    async def get(self, conversation_id: str) -> ConversationDetail:
        return read_detail(await self.remote.call("get", conversation_id))

    async def save(self, conversation_id: str, body: ConversationSave) -> Conversation:
        saved = await self.remote.call("save", conversation_id, body)
        return read_conversation({"conversation": saved})

    async def delete(self, conversation_id: str) -> None:
        await self.remote.call("delete", conversation_id)


@dataclass(frozen=True, slots=True)
class RemoteKeyValueStore:
    remote: Remote

    async def get(self, key: str) -> str | None:
        value: str | None = await self.remote.call("getItem", key)
        return value

    async def set(self, key: str, value: str | None) -> None:
        await self.remote.call("setItem", key, value)

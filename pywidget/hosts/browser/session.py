"""One controller of the page, assembled from its options."""

from collections.abc import Awaitable
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from typing import Literal

from ...controller import Controller, HandoverChanged, Preparation, TurnEvent
from ...controller.bookmark import Bookmark
from ...errors import AgentError
from ...memory import MemorySettings
from ...models import Provider, ProviderModel
from ...ports import ConversationStore, Model
from ...protocol.wire import LISTED_CONVERSATIONS, Endpoint, HttpConversations, HttpModel
from ...runtime import Runtime
from ...trace import TraceLog, TraceSnapshot, TraceStorage
from ...views.drafts import DraftOwner
from .bridge import Remote, Service
from .dispatch import serve
from .intents import Intents
from .local_conversations import LocalConversations
from .local_network import LocalNetworkAware
from .local_owners import Owners, place_of
from .local_records import LocalRecords
from .patches import diff
from .publisher import Publisher
from .remote import (
    RemoteConversations,
    RemoteEngine,
    RemoteKeyValueStore,
    RemoteModel,
    RemoteTools,
    RemoteTransport,
)
from .runs import RuntimeConfig, runtime_options
from .shared import Shared


@dataclass(frozen=True, slots=True)
class SessionConfig:
    endpoint: str | None
    provider: Provider | None
    runtime: RuntimeConfig | None
    """None when the page has an engine of its own."""
    own_model: bool
    own_transport: bool
    own_conversations: bool
    history: Literal["local"] | None
    instructions: str | None
    memory: MemorySettings | None
    scope: str
    bookmark_key: str
    handover_key: str
    steps_key: str
    stored_steps: str | None
    tracing: bool
    trace_prefix: str | None
    with_view: bool
    image_title: str
    draft_owner: str | None
    """The conversation whose draft the widget has restored."""

    @property
    def local_history(self) -> bool:
        """Whether conversations are kept in the browser, unless the page has a store of its own."""
        return self.history == "local" or self.endpoint is None


class Session:
    def __init__(self, page: Remote, config: SessionConfig, shared: Shared) -> None:
        self._page = page
        self._shared = shared
        self._config = config
        self._endpoint = Endpoint(config.endpoint or "", RemoteTransport(page))
        self._records = LocalRecords(shared.worker)
        server = None if config.endpoint is None else self._endpoint
        self._owners = Owners(self._records, config.scope, server, partial(page.call, "hasTag"))
        self._provider = config.provider
        storage = RemoteKeyValueStore(page)
        prefix = config.trace_prefix
        self._traces = TraceLog(TraceStorage(storage, prefix) if prefix else None)
        self._sent_traces = TraceSnapshot()
        hooks = [self._traces] if config.tracing else []
        self._options = config.runtime and runtime_options(page, config.runtime, shared, *hooks)
        conversations = self._conversations()
        on_server = isinstance(conversations, HttpConversations)
        self._controller = Controller(
            engine=Runtime(self._model(), self._options) if self._options else RemoteEngine(page),
            prepare=self._prepare,
            conversations=conversations,
            instructions=config.instructions,
            memory=config.memory,
            bookmark=Bookmark(storage, config.bookmark_key),
            traces=self._traces if config.tracing else None,
            pending_saves=shared.saves,
            on_event=self._on_event,
            image_title=config.image_title,
            list_limit=LISTED_CONVERSATIONS if on_server else None,
        )
        self._steps = steps = shared.page_link.new_log(page, config.steps_key, config.stored_steps)
        self._controller.subscribe(steps.follow)
        self._publisher = Publisher(page, shared.packs, steps.steps_of, with_view=config.with_view)
        self._controller.subscribe(self._publisher)
        self._traces.subscribe(self._publish_traces)
        if config.with_view:
            open_draft = partial(page.notify, "openDraft")
            self._controller.subscribe(DraftOwner(config.draft_owner, open_draft))
            if config.local_history:
                page.notify("useBrowserStorage")

    def service(self) -> Service:
        return serve(Intents(self._controller, self), self._page.bridge)

    def _model(self) -> Model:
        if self._config.own_model:
            return RemoteModel(self._page)
        if self._provider is None:
            return HttpModel(self._endpoint)
        # The worker's own fetch spares the page every chunk of the stream.
        fetcher = self._page if self._config.own_transport else self._shared.worker
        return ProviderModel(
            self._provider, LocalNetworkAware(RemoteTransport(fetcher), self._page)
        )

    def _conversations(self) -> ConversationStore:
        if self._config.own_conversations:
            return RemoteConversations(self._page)
        if self._config.local_history:
            return LocalConversations(self._records, self._owners)
        return HttpConversations(self._endpoint)

    async def _prepare(self) -> Preparation:
        prepared = await self._page.call("prepare")
        tools = RemoteTools.of(self._page, prepared)
        if tools.definitions:
            self._shared.packs.prefetch("validation")
        failures = tuple(map(self._page.bridge.error_from, prepared["failures"]))
        # A host's own engine may have interceptors too, which cannot be reached from here.
        read_page = self._shared.page_link.reader(tools, self._options) if self._options else None
        return Preparation(tools, failures, prepared["context"], read_page)

    def _on_event(self, event: TurnEvent) -> None:
        if isinstance(event, HandoverChanged):
            self._shared.page_link.keep_note(self._config.handover_key, event.handover)
        else:
            self._page.notify("event", event)

    async def delete_conversation(self, conversation_id: str) -> None:
        self._steps.forget(conversation_id)
        await self._controller.delete_conversation(conversation_id)
        self._page.notify("deleteDraft", conversation_id)

    def set_api_key(self, key: str | None) -> None:
        if self._provider:
            self._provider.api_key = key

    async def clear_traces(self) -> None:
        await self._traces.clear()

    def _publish_traces(self, snapshot: TraceSnapshot) -> None:
        if patch := diff(self._sent_traces, snapshot):
            self._page.notify("publishTraces", patch)
        self._sent_traces = snapshot

    async def erase(self, closed: Awaitable[None]) -> None:
        await closed
        await self._traces.reset()
        if self._config.local_history:
            with suppress(AgentError):
                await self._owners.place()
        # If nobody can be named, the one who asked is among all of them.
        await self._records.write(remove=[place_of(self._config.scope, self._owners.account)])
        if self._config.local_history:
            await self._controller.refresh_conversations()

    async def release(self, disposed: Awaitable[None]) -> str | None:
        self._publisher.stop_rendering()
        await disposed
        await self._traces.settled()
        del self._page.bridge.services[-self._page.ref]
        return self._owners.account

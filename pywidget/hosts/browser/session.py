"""One controller of the page, assembled from its options."""

import asyncio
from collections.abc import Awaitable
from dataclasses import dataclass, field
from functools import partial
from typing import Literal

from ...controller import Controller, HandoverChanged, Preparation, TurnDependencies, TurnEvent
from ...controller.bookmark import Bookmark
from ...controller.state import Delay
from ...errors import AgentError
from ...memory import MemorySettings
from ...models import Provider, ProviderModel
from ...ports import Hook, Model, Tools
from ...protocol.http import Transport
from ...protocol.json_codec import OMIT_NONE, JsonObject
from ...protocol.silence import SilenceLimit, silence_allowed
from ...protocol.stream import RunContext
from ...protocol.wire import LISTED_CONVERSATIONS, Endpoint, HttpModel, HttpTools
from ...protocol.wire.feedback import send_feedback
from ...responder import Responder
from ...tasks import ended, spawn
from ...trace import TraceLog, TraceSnapshot, TraceStorage
from ...views.drafts import DraftOwner
from .bridge import Remote, Service
from .built_in import open_view
from .database import Database
from .device_link import DEVICE_URL, DeviceModel
from .dispatch import serve
from .intents import Intents
from .local_network import LocalNetworkAware
from .model_choice import ModelChoice
from .no_model import NoModel
from .patches import diff
from .project_link import WordedTools
from .publisher import Publisher
from .relay import Relay
from .remote import (
    RemoteEngine,
    RemoteKeyValueStore,
    RemoteModel,
    RemoteTools,
    RemoteTransport,
)
from .runs import RuntimeConfig, runtime_options
from .shared import Shared
from .storage import BrowserStorage, Home
from .table_pages import TablePages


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
    tracing: bool
    trace_prefix: str | None
    with_view: bool
    image_title: str
    model_choices: tuple[str, ...]
    draft_owner: str | None
    """The conversation whose draft the widget has restored."""
    search: JsonObject | None = field(default=None, metadata=OMIT_NONE)
    """The build's settings for `[search]`."""

    @property
    def has_model(self) -> bool:
        return bool(
            self.own_model or self.provider or self.endpoint is not None or not self.runtime
        )

    @property
    def home(self) -> Home:
        if self.own_conversations:
            return "host"
        return "browser" if self.history == "local" or self.endpoint is None else "server"


class Session:
    def __init__(self, page: Remote, config: SessionConfig, shared: Shared) -> None:
        self._page = page
        self._shared = shared
        self._config = config
        self._endpoint = Endpoint(config.endpoint or "", RemoteTransport(page))
        self._drafts = DraftOwner(
            config.draft_owner,
            partial(page.notify, "openDraft"),
            partial(page.notify, "deleteDraft"),
        )
        self._storage = BrowserStorage(
            page,
            Database(shared.worker),
            config.scope,
            config.home,
            None if config.endpoint is None else self._endpoint,
            lambda: self._controller,
            self._drafts.rename,
        )
        self._provider = config.provider
        storage = RemoteKeyValueStore(page)
        prefix = config.trace_prefix
        self._traces = TraceLog(TraceStorage(storage, prefix) if prefix else None)
        self._sent_traces = TraceSnapshot()
        model = self._model()
        self._relay = model if isinstance(model, Relay) else None
        hooks: list[Hook] = [self._traces] if config.tracing else []
        hooks += filter(None, [self._relay])
        self._options = (
            runtime_options(page, config.runtime, shared, *hooks) if config.runtime else None
        )
        can_pick = config.runtime and config.has_model and not config.own_model
        self.models = ModelChoice(
            config.model_choices if can_pick else (),
            config.provider.model if config.provider else None,
            storage,
            f"{config.scope}:model-v1",
        )
        engine = None if self._options else RemoteEngine(page)
        responder = Responder(
            model,
            model_name=config.provider.model if config.provider else None,
            instructions=config.instructions,
            memory=config.memory,
            options=self._options,
            engine=engine if config.has_model else NoModel(),
        )
        traces = self._traces if config.tracing else None
        tell_server = None if config.endpoint is None else partial(send_feedback, self._endpoint)
        self._controller: Controller = Controller(
            TurnDependencies(responder, self._prepare, traces, self._on_event, tell_server),
            self._storage.storage,
            bookmark=Bookmark(storage, config.bookmark_key),
            pending_saves=shared.saves,
            image_title=config.image_title,
            list_limit=self._list_limit,
        )
        self.tables = TablePages(self._controller, shared.packs)
        shared.page_link.add(self._controller)
        self._publisher = Publisher(
            page,
            shared.packs,
            with_view=config.with_view,
            open_additions=partial(open_view, "search", config.search, shared)
            if config.search
            else None,
            has_model=config.has_model,
        )
        self._controller.subscribe(self._publisher)
        self._traces.subscribe(self._publish_traces)
        if config.with_view:
            self._controller.subscribe(self._drafts)
            if config.home == "browser":
                page.notify("useBrowserStorage")

    def service(self) -> Service:
        intents = Intents(self._controller, self, self._page, self._shared.files)
        return serve(intents, self._page.bridge)

    def _list_limit(self) -> int | None:
        """A server that keeps records lists them all."""
        may_be_cut = self._config.home == "server" and not self._endpoint.keeps_records
        return LISTED_CONVERSATIONS if may_be_cut else None

    def _model(self) -> Model:
        page, config, worker = self._page, self._config, self._shared.worker
        provider = self._provider
        if config.own_model:
            return RemoteModel(page)
        if provider and provider.url == DEVICE_URL:
            return DeviceModel(provider, self._shared)
        # The worker's own fetch spares the page every chunk of the stream.
        direct = RemoteTransport(worker if provider and not config.own_transport else page)
        if not (config.with_view and config.has_model):
            return self._model_on(direct)
        parts = page, worker, lambda: self._controller, direct, self._model_on
        return Relay(*parts, to_endpoint=not provider)

    def _model_on(self, transport: Transport) -> Model:
        runtime = self._config.runtime
        silence = silence_allowed(runtime.limits.max_duration_ms / 1000 if runtime else 0)
        if self._provider is None:
            return HttpModel(Endpoint(self._endpoint.url, transport), silence)
        transport = LocalNetworkAware(SilenceLimit(transport, silence), self._page)
        return ProviderModel(self._provider, transport, on_pause=self._on_pause)

    def take_up(self) -> Awaitable[None]:
        return spawn(self._relay.take_up()) if self._relay else ended()

    def _on_pause(self, run: RunContext, refusal: AgentError, seconds: float) -> None:
        reason: Delay = "rate-limit" if refusal.status == 429 else "model-retry"
        self._controller.note_pause(run.trace_id, reason, seconds)

    async def _prepare(self) -> Preparation:
        relay = [self._relay.connect()] if self._relay else []
        prepared, *_ = await asyncio.gather(self._page.call("prepare"), *relay)
        tools: Tools = RemoteTools.of(self._page, prepared)
        if runtime := self._config.runtime:
            tools = WordedTools(tools, runtime.project(self._page), HttpTools(self._endpoint))
        if tools.definitions and self._config.has_model:
            self._shared.packs.prefetch("validation")
        failures = tuple(map(self._page.bridge.error_from, prepared["failures"]))
        # A host's own engine may have interceptors too, which cannot be reached from here.
        read_page = self._shared.page_link.reader(tools, self._options) if self._options else None
        model = (await self.models.current()).chosen
        return Preparation(tools, failures, prepared["context"], read_page, model)

    def _on_event(self, event: TurnEvent) -> None:
        if isinstance(event, HandoverChanged):
            self._shared.page_link.keep_note(self._config.handover_key, event.handover)
        else:
            self._page.notify("event", event)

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
        await self._storage.erase()
        if self._config.home == "browser":
            await self._controller.refresh_conversations()

    async def claim_conversations(self) -> None:
        await self._storage.claim()
        await self._controller.refresh_conversations()

    def hear(self, news: str) -> None:
        self._storage.hear(news)

    async def release(self, disposed: Awaitable[None]) -> str | None:
        self._publisher.stop_rendering()
        await disposed
        await self._traces.settled()
        del self._page.bridge.services[-self._page.ref]
        return self._storage.account

"""One controller of the page, assembled from its options."""

from collections.abc import Awaitable
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from typing import Any

from ...controller import Controller, HandoverChanged, Preparation, TurnEvent
from ...controller.bookmark import Bookmark
from ...errors import AgentError, as_agent_error
from ...memory import MemorySettings
from ...models import Provider, ProviderModel
from ...ports import ConversationStore, Model
from ...protocol.json_codec import reader
from ...protocol.messages import ImageBlock
from ...protocol.wire import LISTED_CONVERSATIONS, Endpoint, HttpConversations, HttpModel
from ...runtime import Runtime
from ...tools import Attachment, ToolProgress
from ...trace import TraceLog, TraceSnapshot, TraceStorage
from .bridge import Remote, Service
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
    local_history: bool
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

    def service(self) -> Service:
        controller = self._controller
        return {
            "initialize": controller.initialize,
            "arrive": lambda preferred_id, note: controller.arrive(note, preferred_id),
            "recover": lambda conversation_id, cause: controller.recover(
                conversation_id, as_agent_error(self._page.bridge.error_from(cause))
            ),
            "lockOut": lambda cause: controller.lock_out(
                as_agent_error(self._page.bridge.error_from(cause))
            ),
            "refreshConversations": controller.refresh_conversations,
            "loadConversation": controller.load_conversation,
            "startNewConversation": controller.start_new_conversation,
            "deleteConversation": self._delete_conversation,
            "sendMessage": self._send_message,
            "renameConversation": controller.rename_conversation,
            "exportConversation": controller.export_conversation,
            "searchConversations": controller.search_conversations,
            "editMessage": controller.edit_message,
            "regenerate": controller.regenerate,
            "continueAnswer": controller.continue_answer,
            "allowTool": controller.allow_tool,
            "revokeTool": controller.revoke_tool,
            "retry": controller.retry,
            "approveTool": controller.approve_tool,
            "rejectTool": controller.reject_tool,
            "abort": controller.abort,
            "saveAsNewConversation": lambda last_turn_only: controller.save_as_new_conversation(
                last_turn_only=last_turn_only
            ),
            "showOnCard": lambda call_id, progress, attachments: controller.show_on_card(
                call_id,
                reader(ToolProgress | None)(progress),
                reader(tuple[Attachment, ...])(attachments),
            ),
            "dropImages": controller.drop_images,
            "setApiKey": self._set_api_key,
            "clearTraces": self._traces.clear,
            # The first step of these is taken here, or a later intent would overtake it.
            "erase": lambda: self._erase(controller.close_conversation()),
            "dispose": lambda: self._release(controller.dispose()),
        }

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

    def _send_message(self, text: str, images: list[Any], queue: bool) -> Any:
        blocks = reader(tuple[ImageBlock, ...])([{**image, "type": "image"} for image in images])
        return self._controller.send_message(text, blocks, queue=queue)

    def _delete_conversation(self, conversation_id: str) -> Any:
        self._steps.forget(conversation_id)
        return self._controller.delete_conversation(conversation_id)

    def _set_api_key(self, key: str | None) -> None:
        if self._provider:
            self._provider.api_key = key

    def _publish_traces(self, snapshot: TraceSnapshot) -> None:
        if patch := diff(self._sent_traces, snapshot):
            self._page.notify("publishTraces", patch)
        self._sent_traces = snapshot

    async def _erase(self, closed: Awaitable[None]) -> None:
        await closed
        await self._traces.reset()
        if self._config.local_history:
            with suppress(AgentError):
                await self._owners.place()
        # If nobody can be named, the one who asked is among all of them.
        await self._records.write(remove=[place_of(self._config.scope, self._owners.account)])
        if self._config.local_history:
            await self._controller.refresh_conversations()

    async def _release(self, disposed: Awaitable[None]) -> str | None:
        """Gives the account that it served, for the page to erase afterwards."""
        self._publisher.stop_rendering()
        await disposed
        await self._traces.settled()
        del self._page.bridge.services[-self._page.ref]
        return self._owners.account

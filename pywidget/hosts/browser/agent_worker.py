"""The agent's worker: what the page can ask of it."""

import gc
import logging
from collections.abc import AsyncGenerator, Callable
from functools import partial
from typing import Any

from ...conversation.pending import PendingSaves
from ...events import RunResult
from ...protocol.json_codec import JsonObject, loads, read
from ...protocol.messages import ConversationSave
from ...protocol.stream import ModelRequest, RunContext
from ...protocol.wire import Endpoint, HttpConversations, HttpModel, HttpTools
from ...tasks import logger
from ...tools import ToolCallContext, ToolDefinition
from .bridge import ROOT, Bridge, Remote
from .built_in import BuiltInTools
from .database import Database
from .device_link import use_device, watch_device
from .file_link import FileLink
from .loop import Scheduler
from .packs import Packs
from .page_link import PageLink
from .project_link import Scopes
from .remote import RemoteTransport
from .runs import PageExecution, RuntimeConfig, check_when_loaded
from .session import Session, SessionConfig
from .shared import Shared

Channel = Callable[[str], object]


def start(to_page: Channel, to_worker: Channel) -> tuple[Channel, Channel]:
    """Returns the functions that take messages from the page and from the worker's script."""
    gc.freeze()
    # Opening a long conversation makes this many objects at once, and none of them is garbage.
    gc.set_threshold(20_000)
    gc.enable()
    scheduler = Scheduler()
    page, worker = Bridge(to_page), Bridge(to_worker)
    packs = Packs(Remote(worker))
    page_link = PageLink(page, packs)
    files = FileLink(Remote(worker), packs)
    shared = Shared(Remote(worker), packs, page_link, PendingSaves(), files, Scopes(page))
    root, built_in = _Root(page, shared), BuiltInTools(page, shared)
    page.services[ROOT] = {
        "ping": lambda: None,
        "openController": root.open_controller,
        "execute": root.execute,
        "checkArguments": root.check_arguments,
        "streamModel": root.stream_model,
        "askEndpoint": root.ask_endpoint,
        "openPageTools": page_link.open,
        "usePageTool": page_link.use,
        "listBuiltIn": built_in.list,
        "useBuiltIn": built_in.use,
        "findUpload": shared.files.find_upload,
        "useScope": shared.scopes.use,
        "watchDevice": partial(watch_device, shared),
        "useDevice": partial(use_device, shared),
        "eraseScope": Database(Remote(worker)).erase,
    }
    logger.addHandler(_PageConsole(Remote(page)))
    return scheduler.running_after(page.receive), scheduler.running_after(worker.receive)


class _PageConsole(logging.Handler):
    def __init__(self, page: Remote) -> None:
        super().__init__()
        self._page = page

    def emit(self, record: logging.LogRecord) -> None:
        self._page.notify("report", record.getMessage(), record.exc_info and record.exc_info[1])


class _Root:
    """An object made for the page's object `ref` is served as `-ref`, so the page can address it
    without waiting for an answer."""

    def __init__(self, bridge: Bridge, shared: Shared) -> None:
        self._bridge = bridge
        self._shared = shared

    def open_controller(self, ref: int, config: JsonObject) -> None:
        page = Remote(self._bridge, ref)
        session = Session(page, read(SessionConfig, config), self._shared)
        self._bridge.services[-ref] = session.service()

    def execute(self, ref: int, config: JsonObject, given: JsonObject) -> Any:
        page = Remote(self._bridge, ref)
        execution = PageExecution(page, read(RuntimeConfig, config), given, self._shared)
        self._bridge.services[-ref] = {"cancel": execution.cancel}

        async def finish() -> RunResult:
            try:
                return await execution.result()
            finally:
                del self._bridge.services[-ref]

        return finish()

    async def check_arguments(self, tool: JsonObject, arguments: str) -> str | None:
        packs = self._shared.packs
        return await check_when_loaded(packs, read(ToolDefinition, tool), loads(arguments))

    def stream_model(
        self, ref: int, url: str, request: JsonObject, context: JsonObject
    ) -> AsyncGenerator[Any, None]:
        model = HttpModel(self._endpoint(ref, url))
        return model.stream(read(ModelRequest, request), read(RunContext, context))

    def ask_endpoint(self, ref: int, url: str, operation: str, *args: Any) -> Any:
        endpoint = self._endpoint(ref, url)
        tools, conversations = HttpTools(endpoint), HttpConversations(endpoint)
        show = partial(Remote(self._bridge, ref).notify, "show")
        operations: dict[str, Callable[..., Any]] = {
            "listTools": tools.list,
            "callTool": lambda name, arguments, context, has_card: tools.call(
                name, loads(arguments), read(ToolCallContext, context), show if has_card else None
            ),
            "list": conversations.list,
            "create": conversations.create,
            "get": conversations.get,
            "save": lambda id_, body: conversations.save(id_, read(ConversationSave, body)),
            "delete": conversations.delete,
        }
        return operations[operation](*args)

    def _endpoint(self, ref: int, url: str) -> Endpoint:
        return Endpoint(url, RemoteTransport(Remote(self._bridge, ref)))

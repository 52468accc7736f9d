"""`[model] gguf` in the agent's worker: a model's life on the visitor's device.

`web/device/engine.ts` is its other half, which has the network, the store and wllama.
"""

import asyncio
from collections.abc import AsyncGenerator
from contextlib import aclosing
from dataclasses import replace
from typing import Any

from .....errors import AgentError, Code
from .....models import Provider, ProviderModel
from .....ports import ModelStream
from .....protocol.json_codec import loads, read
from .....protocol.stream import ModelRequest, RunContext
from .....tasks import ended, spawn
from ...bridge import JavaScriptError, Remote
from ...remote import RemoteTransport
from .download import DeviceError, download
from .facts import DeviceStatus, Hardware, Manifest, Piece, obstacle
from .search_first import SearchFirst

_CONTEXT_TOKENS = 4096
_PROGRESS_SECONDS = 0.1

_opening = asyncio.Lock()
_opened: list["Device"] = []
"""All the widgets of a page share one."""


async def open_device(worker: Remote) -> "Device":
    async with _opening:
        if not _opened:
            manifest = read(Manifest, loads(bytes(await worker.call("readFile", "model")).decode()))
            engine = Remote(worker.bridge, await worker.call("openService", "engine"))
            _opened.append(Device(manifest, read(Hardware, await engine.call("hardware")), engine))
    return _opened[0]


class Device:
    def __init__(self, manifest: Manifest, hardware: Hardware, engine: Remote) -> None:
        self._engine = engine
        self._transport = RemoteTransport(engine)
        self._weights = manifest.weights
        compatible = hardware.needs_compatible_engine
        self._program = manifest.compatible_engine if compatible else manifest.engine
        self._uses_gpu = hardware.has_gpu
        self._pieces = (*self._program, *self._weights)
        self._kept: set[str] = set()
        self._status = DeviceStatus(manifest.name, manifest.host, self._missing_bytes)
        self._changed = asyncio.Event()
        self._download: asyncio.Task[None] | None = None
        self._answering = asyncio.Lock()
        self.actions = {
            "download": self._begin_download,
            "pause": self._pause,
            "delete": self._delete,
            "refresh": self._refresh,
        }

    async def statuses(self) -> AsyncGenerator[DeviceStatus, None]:
        await self._refresh()
        while True:
            changed = self._changed
            yield self._status
            await changed.wait()
            if self._download:
                await asyncio.sleep(_PROGRESS_SECONDS)

    async def stream(
        self, provider: Provider, request: ModelRequest, context: RunContext
    ) -> ModelStream:
        if any(message.images for message in request.messages):
            raise AgentError(Code.IMAGES_REFUSED, "The model on this device cannot read images.")
        window = provider.settings.context_tokens or _CONTEXT_TOKENS
        # A small model can repeat itself until its context is full.
        most = provider.settings.max_output_tokens or window // 4
        settings = replace(provider.settings, context_tokens=window, max_output_tokens=most)
        provider = replace(provider, model=self._status.name, api="openai", settings=settings)
        model = SearchFirst(ProviderModel(provider, self._transport), window)
        async with self._answering:
            await self._start(window)
            async with aclosing(model.stream(request, context)) as events:
                async for event in events:
                    yield event

    async def _start(self, window_tokens: int) -> None:
        await self._refresh()
        if self._status.phase != "ready":
            problem = f"{self._status.name} is not on this device."
            raise AgentError(Code.DEVICE_MODEL_UNAVAILABLE, problem)
        files = [[each.sha256 for each in pieces] for pieces in (self._program, self._weights)]
        # WebGPU fails in ways of its own, such as a limit on the size of a buffer.
        for on_gpu in dict.fromkeys([self._uses_gpu, False]):
            try:
                await self._engine.call("start", *files, window_tokens, on_gpu)
            except JavaScriptError as error:
                detail = str(error)
            else:
                self._uses_gpu = on_gpu
                self._publish(problem=None, detail="")
                return
        self._publish(problem="start", detail=detail)
        raise AgentError(Code.DEVICE_MODEL_UNAVAILABLE, f"The model could not start: {detail}")

    async def _refresh(self) -> None:
        """Another tab, or the browser itself, can change what is kept."""
        hardware = read(Hardware, await self._engine.call("hardware"))
        try:
            kept = set(await self._store("kept"))
            # What is left of a model that the site no longer has.
            if outdated := kept - {piece.sha256 for piece in self._pieces}:
                await self._store("remove", sorted(outdated))
        except DeviceError as error:
            self._publish(phase="unfit", problem=error.problem, detail=str(error))
            return
        if self._download:
            return
        self._kept, old = kept - outdated, self._status
        missing, kept_bytes = self._missing_bytes, old.total_bytes - self._missing_bytes
        if problem := obstacle(hardware, old.total_bytes, missing):
            self._publish(phase="unfit", kept_bytes=kept_bytes, problem=problem, detail="")
        elif (phase := "absent" if missing else "ready") != old.phase:
            self._publish(phase=phase, kept_bytes=kept_bytes, problem=None, detail="")
        else:
            self._publish(kept_bytes=kept_bytes)

    async def _begin_download(self) -> None:
        await self._refresh()
        if self._status.phase == "absent":
            self._publish(phase="downloading", problem=None, detail="")
            self._download = spawn(self._fetch_the_rest())
            self._download.add_done_callback(self._end_download)

    async def _fetch_the_rest(self) -> None:
        def show(more_bytes: int) -> None:
            self._publish(kept_bytes=before + more_bytes)

        before = self._status.kept_bytes
        try:
            async with aclosing(download(self._missing, self._transport, show)) as pieces:
                async for piece, content in pieces:
                    await self._store("keep", piece.sha256, content)
                    self._kept.add(piece.sha256)
                    before += piece.size
        except DeviceError as error:
            self._publish(problem=error.problem, detail=str(error))

    def _end_download(self, _: object) -> None:
        self._download, missing = None, self._missing_bytes
        kept_bytes = self._status.total_bytes - missing
        self._publish(phase="absent" if missing else "ready", kept_bytes=kept_bytes)

    async def _pause(self) -> None:
        if self._download:
            self._download.cancel()
            await ended(self._download)

    async def _delete(self) -> None:
        await self._pause()
        await self._engine.call("stop")
        await self._store("remove", await self._store("kept"))
        self._publish(problem=None, detail="")
        await self._refresh()

    async def _store(self, method: str, *arguments: Any) -> Any:
        try:
            return await self._engine.call(method, *arguments)
        except JavaScriptError as error:
            is_full = error.name == "QuotaExceededError"
            raise DeviceError("space" if is_full else "storage", str(error)) from error

    @property
    def _missing(self) -> list[Piece]:
        return [piece for piece in self._pieces if piece.sha256 not in self._kept]

    @property
    def _missing_bytes(self) -> int:
        return sum(piece.size for piece in self._missing)

    def _publish(self, **changes: Any) -> None:
        if (status := replace(self._status, **changes)) != self._status:
            self._status, changed, self._changed = status, self._changed, asyncio.Event()
            changed.set()

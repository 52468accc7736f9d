"""The model on the visitor's device, whose code a worker loads only if `[model] gguf` is set."""

from collections.abc import AsyncGenerator
from contextlib import aclosing
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from ...models import Provider
from ...ports import ModelStream
from ...protocol.stream import ModelRequest, RunContext
from .shared import Shared

if TYPE_CHECKING:
    from .built_in.device import Device

DEVICE_URL = "device://wllama"
"""A provider's URL, which the engine answers in place of the network."""


async def _open(shared: Shared) -> "Device":
    await shared.packs.require("device")
    from .built_in.device import open_device  # noqa: PLC0415 (it has only now arrived)

    return await open_device(shared.worker)


async def watch_device(shared: Shared) -> AsyncGenerator[Any, None]:
    async for status in (await _open(shared)).statuses():
        yield status


async def use_device(shared: Shared, action: str) -> None:
    await (await _open(shared)).actions[action]()


@dataclass(frozen=True, slots=True)
class DeviceModel:
    provider: Provider
    shared: Shared

    async def stream(self, request: ModelRequest, context: RunContext) -> ModelStream:
        device = await _open(self.shared)
        async with aclosing(device.stream(self.provider, request, context)) as events:
            async for event in events:
                yield event

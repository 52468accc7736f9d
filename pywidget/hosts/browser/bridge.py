"""Calls, streams and cancellation between Python and JavaScript, as JSON text.

Text keeps `jsnull`, BigInt and proxy lifetimes out of the picture. Objects that cannot be copied
stay where they are and are named by a number. `bridge.ts` is the other end.

    ["call", id, ref, method, args]    answered by "return" or "throw"; by neither if id is null
    ["open", id, ref, method, args]    answered by "yield" until "return" or "throw"
    ["pull", id]                       asks for the next item, so a stream cannot flood its reader
    ["cancel", id]                     ends a call or a stream; the caller does not wait
    ["forget", ref]                    Python has let go of a thrown object

A message travels as a packet, which is its text unless it holds `bytes`. Then the packet is
`[text, marker, *buffers]`, and `{marker: index}` stands in the text for each buffer. The marker is
random and new for each message, so no data in the message can imitate it.
"""

import asyncio
import inspect
import json
import os
import weakref
from collections.abc import AsyncGenerator, Callable, Iterator, Mapping
from contextlib import aclosing, contextmanager
from dataclasses import dataclass
from itertools import count
from typing import Any

from ...errors import AgentError, Code
from ...protocol.json_codec import JsonObject, dumps, members
from ...tasks import logger, spawn

Packet = str | tuple[Any, ...]
Service = Mapping[str, Callable[..., Any]]
ROOT = 0
_DEFER_SECONDS = 0.001


class JavaScriptError(Exception):
    """Something that JavaScript threw, without the fields of an AgentError."""

    def __init__(self, message: str, name: str | None) -> None:
        super().__init__(message)
        self.name = name


class Bridge:
    def __init__(self, send: Callable[[Any], object]) -> None:
        self._send = send
        self.services: dict[int, Service] = {}
        self._ids = count(1)
        self._deferred: list[Callable[[], object]] = []
        self._is_timing = False
        self._marker = ""
        self._buffers: list[bytes] = []
        self._waiting: dict[int, asyncio.Future[list[Any]]] = {}
        self._serving: dict[int, asyncio.Task[None]] = {}
        self._pulls: dict[int, asyncio.Event] = {}
        self._thrown: weakref.WeakKeyDictionary[BaseException, int] = weakref.WeakKeyDictionary()

    @contextmanager
    def lend(self, service: Service) -> Iterator[int]:
        self.services[ref := next(self._ids)] = service
        try:
            yield ref
        finally:
            del self.services[ref]

    def defer(self, work: Callable[[], object]) -> None:
        """Runs `work` a millisecond later, so that it does not delay an HTTP request that is
        about to start. Order is kept: later notifications queue behind it, and any other message
        makes it run first."""
        if not self._is_timing:
            self._is_timing = True
            asyncio.get_event_loop().call_soon(self._start_timer)
        self._deferred.append(work)

    def receive(self, packet: Packet) -> None:
        kind, key, *rest = message = _unpack(packet)
        if kind in ("call", "open"):
            self._serve(key, kind == "open", *rest)
        elif kind == "pull" and key in self._pulls:
            self._pulls[key].set()
        elif kind == "cancel" and key in self._serving:
            self._serving[key].cancel()
        elif kind in ("return", "yield", "throw"):
            if kind == "throw":
                message[2] = self.error_from(rest[0])
            if (reply := self._waiting.pop(key, None)) and not reply.done():
                reply.set_result(message)

    def error_from(self, wire: JsonObject) -> Exception:
        """If the error goes back to JavaScript, it will be the object that was thrown there."""
        error: Exception
        if "code" in wire:
            retryable, status = wire["retryable"], wire.get("status")
            error = AgentError(wire["code"], wire["message"], retryable=retryable, status=status)
        else:
            error = JavaScriptError(wire["message"], wire.get("name"))
        self._thrown[error] = wire["ref"]
        weakref.finalize(error, self._post, "forget", wire["ref"]).atexit = False
        return error

    def _post(self, *message: Any) -> None:
        if self._deferred and message[:2] == ("call", None):
            self._deferred.append(lambda: self._send(self._pack(message)))
        else:
            packet = self._pack(message)
            self.catch_up()
            self._send(packet)

    def _pack(self, message: tuple[Any, ...]) -> Packet:
        # A finalizer can post a message while this one is being encoded.
        outer, self._buffers = (self._marker, self._buffers), []
        try:
            text = dumps(message, self._encode)
            return (text, self._marker, *self._buffers) if self._buffers else text
        finally:
            self._marker, self._buffers = outer

    def _start_timer(self) -> None:
        # Often a call to a tool has taken the work along by now.
        self._is_timing = bool(self._deferred)
        if self._is_timing:
            asyncio.get_event_loop().call_later(_DEFER_SECONDS, self._on_timer)

    def _on_timer(self) -> None:
        self._is_timing = False
        self.catch_up()

    def catch_up(self) -> None:
        deferred, self._deferred = self._deferred, []
        for work in deferred:
            try:
                work()
            except Exception as error:
                self._fail(None, error)

    def _encode(self, value: Any) -> Any:
        if type(value) is bytes:
            if not self._buffers:
                self._marker = os.urandom(16).hex()
            self._buffers.append(value)
            return {self._marker: len(self._buffers) - 1}
        if not isinstance(value, BaseException):
            return members(value)
        wire: JsonObject = {"message": str(value) or type(value).__name__}
        if isinstance(value, AgentError):
            wire |= {"code": value.code, "retryable": value.retryable, "status": value.status}
        # Built-in exceptions cannot be weakly referenced, not even to look them up.
        if isinstance(value, AgentError | JavaScriptError):
            wire["ref"] = self._thrown.get(value)
        return wire

    async def _exchange(self, key: int, *message: Any) -> tuple[str, Any]:
        # Not the loop's own kind, which in Pyodide has a second callback to run.
        reply = self._waiting[key] = asyncio.Future()
        try:
            self._post(*message)
            kind, _, value = await reply
        except asyncio.CancelledError:
            self._post("cancel", key)
            raise
        finally:
            self._waiting.pop(key, None)
        if kind == "throw":
            raise value
        return kind, value

    def _serve(self, key: int | None, streams: bool, ref: int, name: str, args: list[Any]) -> None:
        # The method starts here and not in a task, so calls take effect in the order sent.
        if key is None and ref not in self.services:
            return
        try:
            if ref not in self.services:
                raise AgentError(Code.INVALID_STATE, f"{name} was called after its run ended.")
            result = self.services[ref][name](*args)
            if key is not None and not (streams or inspect.isawaitable(result)):
                self._post("return", key, result)
                return
        except Exception as error:
            self._fail(key, error)
            return
        if streams or inspect.isawaitable(result):
            task = spawn(self._answer(key, result, streams))
            if key is not None:
                self._serving[key] = task
                task.add_done_callback(lambda _: self._serving.pop(key))

    async def _answer(self, key: int | None, work: Any, streams: bool) -> None:
        try:
            value = await (self._pump(key, work) if streams and key else work)
            if key is not None:
                self._post("return", key, value)
        except Exception as error:
            self._fail(key, error)

    async def _pump(self, key: int, items: AsyncGenerator[Any, None]) -> None:
        pulled = self._pulls[key] = asyncio.Event()
        try:
            async with aclosing(items):
                async for item in items:
                    pulled.clear()
                    self._post("yield", key, item)
                    await pulled.wait()
        finally:
            del self._pulls[key]

    def _fail(self, key: int | None, error: Exception) -> None:
        if key is None:
            logger.error("A notification failed", exc_info=error)
        else:
            self._post("throw", key, error)


def _unpack(packet: Packet) -> Any:
    if isinstance(packet, str):
        return json.loads(packet)
    text, marker, *arrays = packet
    buffers = [array.to_bytes() for array in arrays]
    return json.loads(text, object_hook=lambda o: buffers[o[marker]] if marker in o else o)


@dataclass(frozen=True, slots=True)
class Remote:
    """An object on the JavaScript side."""

    bridge: Bridge
    ref: int = ROOT

    def notify(self, method: str, *args: Any) -> None:
        self.bridge._post("call", None, self.ref, method, args)

    async def call(self, method: str, *args: Any) -> Any:
        key = next(self.bridge._ids)
        return (await self.bridge._exchange(key, "call", key, self.ref, method, args))[1]

    async def stream(self, method: str, *args: Any) -> AsyncGenerator[Any, None]:
        bridge, key = self.bridge, next(self.bridge._ids)
        kind, item = await bridge._exchange(key, "open", key, self.ref, method, args)
        while kind == "yield":
            try:
                yield item
            except GeneratorExit:
                bridge._post("cancel", key)
                raise
            kind, item = await bridge._exchange(key, "pull", key)

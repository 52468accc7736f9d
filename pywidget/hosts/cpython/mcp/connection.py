"""One connection to a server, from its start to the end of its process."""

import asyncio
import os
from contextlib import AsyncExitStack
from functools import partial
from typing import TextIO

import anyio
import httpx2
from mcp import Client, StdioServerParameters, stdio_client
from mcp.client.streamable_http import streamable_http_client

from ....limits import MAX_MESSAGE_CHARACTERS
from ....tasks import ended, spawn
from ..servers import McpServer, StdioServer
from ..threads import in_thread
from ..transport import TIMEOUT
from .bodies import limit_body
from .process import process_client

_LAST_WORDS_BYTES = 2_000


class Connection:
    """The SDK's client must be entered and left by one task, and that task must outlive any call
    that is cancelled. So each connection has a task of its own."""

    def __init__(self, server: McpServer) -> None:
        self._server = server
        self._opened: asyncio.Future[Client] = asyncio.get_running_loop().create_future()
        # A process is ended in steps (stdin, TERM, KILL, for its whole group), which are shielded
        # from this kind of cancellation but not from asyncio's.
        self._scope = anyio.CancelScope()
        self._closing = asyncio.Event()
        self._failure: Exception = ConnectionError("the connection is closed")
        self._task = spawn(self._hold())
        self.last_words = ""
        """Once it is closed: the end of the process's stderr, or the last HTTP error status."""

    async def client(self) -> Client:
        either: list[asyncio.Future[Client] | asyncio.Task[None]] = [self._opened, self._task]
        await asyncio.wait(either, return_when=asyncio.FIRST_COMPLETED)
        if self._task.done():
            raise self._failure
        return self._opened.result()

    async def aclose(self) -> None:
        self._closing.set()
        # An open HTTP session gets a moment to say goodbye.
        self._scope.deadline = anyio.current_time() + (2 if self._opened.done() else 0)
        await ended(self._task)

    async def _hold(self) -> None:
        read_end, write_end = os.pipe()
        tail = bytearray()
        reading = spawn(in_thread(partial(_keep_tail, read_end, tail)))
        with os.fdopen(write_end, "w", encoding="utf-8") as log:
            try:
                with self._scope:
                    async with AsyncExitStack() as stack:
                        self._opened.set_result(await self._open(stack, log))
                        await self._closing.wait()
            except Exception as error:
                self._failure = error
        # A child that has left the server's group can keep the pipe open.
        await asyncio.wait([reading], timeout=1)
        self.last_words += tail.decode(errors="replace").strip()

    async def _open(self, stack: AsyncExitStack, log: TextIO) -> Client:
        server = self._server
        if isinstance(server, StdioServer):
            process = StdioServerParameters(
                command=server.command, args=list(server.args), env=dict(server.env), cwd=server.cwd
            )
            # On Windows the SDK puts the server in a job, which ends its children with it.
            transport = (stdio_client if os.name == "nt" else process_client)(process, log)
        else:
            http = httpx2.AsyncClient(
                headers=server.headers,
                timeout=TIMEOUT,
                event_hooks={"response": [self._note_status, limit_body]},
            )
            transport = streamable_http_client(
                server.url,
                http_client=await stack.enter_async_context(http),
                keep_open_on_network_error=True,
                max_sse_event_size=MAX_MESSAGE_CHARACTERS,
            )
        # No cache: listing the tools is also how a dead server is noticed.
        # The SDK's check of a result could run a pattern for years, so the client has its own.
        client = Client(transport, cache=None, validate_tool_results=False)
        return await stack.enter_async_context(client)

    async def _note_status(self, response: httpx2.Response) -> None:
        """The SDK reports every error status with the same words, and as a definite answer."""
        if response.request.method == "POST":
            self.last_words = f"HTTP status {response.status_code}" if response.is_error else ""
            if response.status_code >= 500:
                raise httpx2.ReadError("it, or a proxy in front of it, failed")


def _keep_tail(pipe: int, tail: bytearray) -> None:
    """A server can log for months, and only the end says why it died."""
    with os.fdopen(pipe, "rb", buffering=0) as file:
        while chunk := file.read(65_536):
            tail[:] = (tail + chunk)[-_LAST_WORDS_BYTES:]

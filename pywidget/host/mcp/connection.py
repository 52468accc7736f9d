"""One connection to a server, from its start to the end of its process."""

import asyncio
import os
from contextlib import AsyncExitStack
from io import TextIOWrapper
from tempfile import TemporaryFile
from typing import TextIO

import anyio
import httpx2
from mcp import Client, StdioServerParameters, stdio_client
from mcp.client.streamable_http import streamable_http_client

from ...tasks import ended, spawn
from ..servers import McpServer, StdioServer
from ..transport import TIMEOUT

_LAST_WORDS_BYTES = 2_000


class Connection:
    """The SDK's client must be entered and left by one task, and that task must outlive any call
    that is cancelled. So each connection has a task of its own."""

    def __init__(self, server: McpServer) -> None:
        self._server = server
        self._opened: asyncio.Future[Client] = asyncio.get_running_loop().create_future()
        # The SDK ends a process in steps (stdin, TERM, KILL, for its whole group), and shields
        # them from this kind of cancellation but not from asyncio's.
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
        with TemporaryFile("a+b") as file, TextIOWrapper(file, "utf-8") as log:
            try:
                with self._scope:
                    async with AsyncExitStack() as stack:
                        self._opened.set_result(await self._open(stack, log))
                        await self._closing.wait()
            except Exception as error:
                self._failure = error
            file.seek(max(file.seek(0, os.SEEK_END) - _LAST_WORDS_BYTES, 0))
            self.last_words += file.read().decode(errors="replace").strip()

    async def _open(self, stack: AsyncExitStack, log: TextIO) -> Client:
        server = self._server
        if isinstance(server, StdioServer):
            process = StdioServerParameters(
                command=server.command, args=list(server.args), env=dict(server.env), cwd=server.cwd
            )
            transport = stdio_client(process, errlog=log)
        else:
            http = httpx2.AsyncClient(
                headers=server.headers,
                timeout=TIMEOUT,
                event_hooks={"response": [self._note_status]},
            )
            transport = streamable_http_client(
                server.url,
                http_client=await stack.enter_async_context(http),
                keep_open_on_network_error=True,
            )
        # No cache: listing the tools is also how a dead server is noticed.
        return await stack.enter_async_context(Client(transport, cache=None))

    async def _note_status(self, response: httpx2.Response) -> None:
        """The SDK reports every error status with the same words, and as a definite answer."""
        if response.request.method == "POST":
            self.last_words = f"HTTP status {response.status_code}" if response.is_error else ""
            if response.status_code in (502, 504):
                raise httpx2.ReadError("a proxy lost the connection to it")

"""A server's process on a POSIX system, as a transport of the SDK.

The SDK's own reads a line of any length, and does not give away the process, so the children of
a server that exits by itself could be neither found nor ended.
"""

import json
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from typing import Any, TextIO

import anyio
from anyio.abc import Process
from anyio.streams.buffered import BufferedByteReceiveStream
from anyio.streams.memory import MemoryObjectReceiveStream, MemoryObjectSendStream
from mcp import StdioServerParameters, types
from mcp.client.stdio import get_default_environment
from mcp.os.posix.utilities import terminate_posix_process_tree
from mcp.shared.message import SessionMessage

from ....limits import MAX_MESSAGE_CHARACTERS

TOO_LONG = f"It sent a message past the limit of {MAX_MESSAGE_CHARACTERS} bytes."

_GRACE_SECONDS = 2
_CLOSED = (OSError, anyio.IncompleteRead, anyio.BrokenResourceError, anyio.ClosedResourceError)


@asynccontextmanager
async def process_client(server: StdioServerParameters, errlog: TextIO) -> AsyncIterator[Any]:
    process = await anyio.open_process(
        [server.command, *server.args],
        env=get_default_environment() | (server.env or {}),
        cwd=server.cwd,
        stderr=errlog,
        start_new_session=True,
    )
    deliver, incoming = anyio.create_memory_object_stream[SessionMessage]()
    outgoing, to_send = anyio.create_memory_object_stream[SessionMessage]()

    async def end_children() -> None:
        """At once, because one that holds the pipe would hide that the server has gone."""
        await process.wait()
        await terminate_posix_process_tree(process, _GRACE_SECONDS)
        group_ended.set()

    group_ended = anyio.Event()
    try:
        with incoming, outgoing:
            async with anyio.create_task_group() as tasks:
                tasks.start_soon(_read, process, deliver, errlog)
                tasks.start_soon(_write, to_send, process)
                tasks.start_soon(end_children)
                yield incoming, outgoing
                tasks.cancel_scope.cancel()
    finally:
        with anyio.CancelScope(shield=True):
            # By now its number may be that of another program's group.
            if not group_ended.is_set():
                await _end(process)
            with anyio.move_on_after(_GRACE_SECONDS):
                await process.aclose()


async def _read(
    process: Process, deliver: MemoryObjectSendStream[SessionMessage], errlog: TextIO
) -> None:
    assert process.stdout
    lines = BufferedByteReceiveStream(process.stdout)
    with deliver, suppress(*_CLOSED):
        while True:
            try:
                line = await lines.receive_until(b"\n", MAX_MESSAGE_CHARACTERS)
            except anyio.DelimiterNotFound:
                print(TOO_LONG, file=errlog, flush=True)
                return
            # Many servers also print their log here.
            with suppress(ValueError, RecursionError):
                # Unlike pydantic's parser, this takes half an emoji, which JavaScript can write.
                parsed = json.loads(line.decode(errors="replace"))
                message = types.jsonrpc_message_adapter.validate_python(parsed, by_name=False)
                await deliver.send(SessionMessage(message))


async def _write(to_send: MemoryObjectReceiveStream[SessionMessage], process: Process) -> None:
    assert process.stdin
    with to_send, suppress(*_CLOSED):
        async for each in to_send:
            text = each.message.model_dump_json(by_alias=True, exclude_unset=True)
            await process.stdin.send(f"{text}\n".encode())


async def _end(process: Process) -> None:
    """Its stdin is closed, and then what is left of its group gets TERM, and KILL."""
    assert process.stdin
    with anyio.move_on_after(_GRACE_SECONDS):
        with suppress(*_CLOSED):
            await process.stdin.aclose()
        await process.wait()
    await terminate_posix_process_tree(process, _GRACE_SECONDS)

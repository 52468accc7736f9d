"""A gateway's answer to a client that has a card for the call: lines of JSON, and then bytes.

    {"progress": {"text": …, "fraction": …}}          any number of these, and then one of:
    {"error": {"code": …, "message": …, "status": …}}
    {"toolCallId": …, "content": …, "isError": …, "attachments": [{…, "size": …}]}

The data of the attachments follows the last line, in their order and with nothing in between.
"""

import io
from collections.abc import AsyncIterator, Callable
from dataclasses import dataclass

from ...errors import AgentError, protocol_error
from ...limits import MAX_BLOB_BYTES, MAX_MESSAGE_CHARACTERS
from ...tools import Attachment, ToolProgress, ToolResult, read_result
from ..json_codec import Count, JsonObject, dumps, loads, members
from .endpoint import ATTACHMENTS, expect

MEDIA_TYPE = "application/vnd.pywidget.tool-stream"

Show = Callable[[ToolProgress | None, tuple[Attachment, ...]], object]


@dataclass(frozen=True, slots=True)
class _Failure:
    code: str
    message: str
    status: int | None = None


@dataclass(frozen=True, slots=True)
class _Line:
    progress: ToolProgress | None = None
    error: _Failure | None = None
    attachments: tuple[JsonObject, ...] = ()


@dataclass(frozen=True, slots=True)
class _Size:
    size: Count


def progress_line(progress: ToolProgress) -> bytes:
    return _line({"progress": progress})


def error_line(error: AgentError) -> bytes:
    return _line({"error": _Failure(error.code, error.message, error.status)})


def result_parts(result: JsonObject, attachments: tuple[Attachment, ...]) -> list[bytes]:
    """Left in parts, because joining them would copy the data."""
    described = [members(each) | {"size": len(each.data)} for each in attachments]
    for each in described:
        del each["data"]
    return [_line(result | {ATTACHMENTS: described}), *(each.data for each in attachments)]


async def read_tool_stream(chunks: AsyncIterator[bytes], show: Show) -> ToolResult:
    body, what = _Body(chunks), "The tool's result"
    while (line := expect(_Line, value := loads(await body.line()), what)).progress:
        show(line.progress, ())
    if error := line.error:
        raise AgentError(error.code, error.message, status=error.status)
    result = read_result(value)
    sizes = [expect(_Size, each, what).size for each in line.attachments]
    if sum(sizes) > MAX_BLOB_BYTES:
        raise protocol_error(f"{what} has more than {MAX_BLOB_BYTES} bytes of attachments.")
    attachments = [
        expect(Attachment, each | {"data": await body.take(size)}, what)
        for each, size in zip(line.attachments, sizes, strict=True)
    ]
    # Reading to the end keeps the connection open for the next request.
    await anext(chunks, None)
    if attachments:
        show(None, tuple(attachments))
    return result


def _line(value: JsonObject) -> bytes:
    return f"{dumps(value)}\n".encode()


class _Body:
    def __init__(self, chunks: AsyncIterator[bytes]) -> None:
        self._chunks = chunks
        self._unread = b""

    async def line(self) -> str:
        line, newline = bytearray(), b""
        while not newline:
            piece, newline, self._unread = (await self._next()).partition(b"\n")
            line += piece
            if len(line) > MAX_MESSAGE_CHARACTERS:
                raise protocol_error(f"A tool's result has over {MAX_MESSAGE_CHARACTERS} bytes.")
        return line.decode()

    async def take(self, size: int) -> bytes:
        data = io.BytesIO()
        while missing := size - data.tell():
            chunk = await self._next()
            data.write(chunk[:missing])
            self._unread = chunk[missing:]
        return data.getvalue()

    async def _next(self) -> bytes:
        try:
            return self._unread or await anext(self._chunks)
        except StopAsyncIteration:
            raise protocol_error("A tool's result ended too early.") from None

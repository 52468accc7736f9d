"""Attached files, whose code a worker loads only if the project has [files]."""

from collections.abc import Callable
from importlib import import_module
from typing import TYPE_CHECKING, Any
from weakref import WeakSet

from ...controller import Controller
from ...conversation.writer import ConversationWriter
from ...errors import AgentError, Code, ToolError
from ...protocol.json_codec import JsonObject, read
from ...tools import ToolCallContext
from .bridge import Remote
from .packs import Packs

if TYPE_CHECKING:
    from ...files.new_file import NewFile


class FileLink:
    def __init__(self, worker: Remote, packs: Packs) -> None:
        self._worker = worker
        self._packs = packs
        self.controllers: WeakSet[Controller] = WeakSet()
        self.end_notebooks: Callable[[str | None], None] = lambda _: None
        """That of a conversation, or with None all that are at rest. [sandbox] sets this."""

    async def read(self, name: str, data: bytes, report: Callable[[float], object]) -> "NewFile":
        if not await self._worker.call("has", "files"):
            problem = "Files cannot be attached here. That needs [files] in pywidget.toml."
            raise AgentError(Code.INVALID_STATE, problem)
        file: NewFile = await (await self._code()).read_new_file(self._worker, name, data, report)
        return file

    async def forget(self, blob: str) -> None:
        (await self._code()).forget(self._worker, blob)

    def writer_of(self, context: ToolCallContext) -> ConversationWriter:
        """The conversation whose turn is making this call."""
        found = (each.writer_of_run(context.trace_id) for each in self.controllers)
        if not (writer := next(filter(None, found), None)):
            raise ToolError("This tool works only in a conversation.")
        return writer

    async def find(self, context: ToolCallContext, name: str) -> bytes:
        data: bytes = await (await self._code()).attached_bytes(self.writer_of(context), name)
        return data

    async def find_upload(self, context: JsonObject, name: str) -> bytes:
        return await self.find(read(ToolCallContext, context), name)

    async def _code(self) -> Any:
        await self._packs.require("files")
        return import_module(".built_in.files", __package__)

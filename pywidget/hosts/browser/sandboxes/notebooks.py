"""A notebook for each conversation, which has that conversation's files and no other's."""

import asyncio
from collections.abc import Iterator
from typing import Any

from ....conversation.entries import RAN, Answer, AttachedFile, Call, Question
from ....conversation.writer import ConversationWriter
from ....errors import ToolError
from ....files.read_tool import attached_bytes
from ....limits import MAX_BLOB_BYTES
from ....protocol.json_codec import dumps, reader
from ....tools import Attachment
from ....tools.definition import RUN_PYTHON
from ....tools.functions.calling_page import current_page, progress
from .reader import Reader
from .sandbox import Sandbox

_MAX_NOTEBOOKS = 3
# The notebook keeps within these by itself, unless the code has changed it.
_MAX_TEXT_CHARACTERS = 30_000
_MAX_ATTACHMENTS = 10
_MAX_STORED_CHARACTERS = 2_500_000
_RESTARTED = (
    "[Python has restarted. The files are there, and `db` has the attached tables, "
    "but earlier variables and other tables are gone.]"
)
_LOST = "Its variables are gone. The files will be there for the next call."


class _Notebook:
    def __init__(self, sandbox: Sandbox, writer: ConversationWriter, reader: Reader) -> None:
        self.sandbox = sandbox
        self.writer = writer
        self._reader = reader
        self._blobs: set[str] = set()
        self._calls: set[str] = set()
        """The entries of those that it ran."""
        self._owes_notice = False

    def belongs_to(self, writer: ConversationWriter) -> bool:
        """A conversation that is opened again has a new writer. A server may give two users the
        same conversation id, but their entries differ."""
        mine = self.writer
        shares_entries = not mine.record.nodes.keys().isdisjoint(writer.record.nodes)
        return mine is writer or (mine.id == writer.id and shares_entries)

    async def run(self, code: str, call_id: str) -> str:
        catalogue = await self._reader.catalogue()
        history = list(self._history(call_id))
        calls = [each for each in history if isinstance(each, Call)]
        earlier = [call for call in calls if call.call_id != call_id and call.outcome in RAN]
        self._owes_notice |= bool(earlier and earlier[-1].id not in self._calls)
        self._calls.update(call.id for call in calls if call.call_id == call_id)
        notes = [_RESTARTED] * self._owes_notice + await self._bring_files(history)
        await self.sandbox.install(catalogue.roles_for_code(code))
        self._owes_notice = False
        try:
            result, buffers = await self.sandbox.ask("run", [code])
            text, attachments = _checked(result, buffers)
        except ToolError as error:
            self.sandbox.end()
            raise ToolError(f"{str(error)[:_MAX_TEXT_CHARACTERS]} {_LOST}") from error
        if attachments and (page := current_page.get()):
            page.show(attachments)
        roles = catalogue.roles_for([str(result.get("missingModule"))])
        if not self.sandbox.installed.issuperset(roles):
            await self.sandbox.install(roles)
            text += "\n[That package has now been fetched. Run the code again.]"
        text = "\n".join([*notes, text])
        if result.get("failed"):
            raise ToolError(text)
        return text

    def _history(self, call_id: str) -> Iterator[AttachedFile | Call]:
        """The active branch's files and cells, in order, up to this call."""
        record = self.writer.record
        for node in record.path(record.tip):
            if isinstance(node, Question):
                yield from node.files or ()
            elif isinstance(node, Answer):
                for call in record.calls_of(node):
                    if call.name == RUN_PYTHON:
                        yield call
                    if call.call_id == call_id:
                        return

    async def _bring_files(self, history: list[AttachedFile | Call]) -> list[str]:
        """Those that were attached, and those that an earlier notebook wrote. Gives problems."""
        problems = []
        for each in history:
            if isinstance(each, AttachedFile):
                try:
                    await self._bring_attached(each)
                except ToolError as error:
                    if self.sandbox.has_ended:
                        raise
                    problems.append(f"[{error}]")
            elif each.id not in self._calls:
                for output in each.outputs or ():
                    if output.kind in ("file", "image") and output.blob not in self._blobs:
                        if (data := await self.writer.blob(output.blob)) is None:
                            problems.append(f"[{output.name} was not kept.]")
                        else:
                            await self.sandbox.ask("add_file", [output.name], data)
                        self._blobs.add(output.blob)
        return problems

    async def _bring_attached(self, file: AttachedFile) -> None:
        if file.blob in self._blobs:
            return
        data = await attached_bytes(self.writer, file.name)
        await self.sandbox.ask("add_file", [file.name], data)
        if file.tables:
            database = await self._reader.take_database(
                file.blob, file.name, data, lambda done: progress(file.name, done)
            )
            await self.sandbox.ask("add_tables", [file.tables], database)
        self._blobs.add(file.blob)


def _checked(result: Any, buffers: list[bytes]) -> tuple[str, tuple[Attachment, ...]]:
    try:
        bare = result["attachments"]
        whole = [each | {"data": data} for each, data in zip(bare, buffers, strict=True)]
        attachments = reader(tuple[Attachment, ...])(whole)
        text = str(result["text"])[:_MAX_TEXT_CHARACTERS]
    except (ValueError, TypeError, LookupError) as error:
        raise ToolError("Python stopped: its answer cannot be read.") from error
    too_large = len(dumps(bare)) > _MAX_STORED_CHARACTERS or sum(map(len, buffers)) > MAX_BLOB_BYTES
    if too_large or len(attachments) > _MAX_ATTACHMENTS:
        raise ToolError("Python stopped: its answer is too large.")
    return text, attachments


class Notebooks:
    def __init__(self, reader: Reader) -> None:
        self._reader = reader
        reader.spare.start()
        self._open: list[_Notebook] = []
        """The one that was used last comes last."""
        self._turns: dict[ConversationWriter, list[asyncio.Future[None]]] = {}

    async def run(self, writer: ConversationWriter, code: str, call_id: str) -> str:
        """The calls of one reply start together, and run in the order in which they did."""
        queue = self._turns.setdefault(writer, [])
        queue.append(done := asyncio.get_running_loop().create_future())
        try:
            if queue[:-1]:
                await asyncio.wait(queue[:-1])
            return await self._notebook_of(writer).run(code, call_id)
        finally:
            done.set_result(None)
            queue.remove(done)
            if not queue:
                del self._turns[writer]

    def end(self, conversation_id: str | None) -> None:
        """Frees what a deleted conversation's notebook holds. None is for all that are at rest."""
        for each in self._open:
            at_rest = each.writer not in self._turns
            if each.writer.is_named(conversation_id) if conversation_id else at_rest:
                each.sandbox.end()
        self._open = [each for each in self._open if not each.sandbox.has_ended]

    def _notebook_of(self, writer: ConversationWriter) -> _Notebook:
        self._open = [each for each in self._open if not each.sandbox.has_ended]
        # One that is busy is another widget's, which has this conversation open too.
        free = [e for e in self._open if e.writer is writer or e.writer not in self._turns]
        if notebook := next((each for each in free if each.belongs_to(writer)), None):
            self._open.remove(notebook)
            notebook.writer = writer
        else:
            for each in free[: max(0, len(self._open) + 1 - _MAX_NOTEBOOKS)]:
                each.sandbox.end()
            notebook = _Notebook(self._reader.spare.take(), writer, self._reader)
        self._open.append(notebook)
        return notebook

"""Gives the page the rows of a tool's table that the visitor has turned to."""

import asyncio
from typing import TYPE_CHECKING

from ...controller import Controller
from ...errors import AgentError, Code
from ...views.nodes import Nodes
from ...views.tables import page_size, render_rows
from .packs import Packs

if TYPE_CHECKING:
    from ...views.table_file import TableFile

_KEPT_SECONDS = 120


class TablePages:
    def __init__(self, controller: Controller, packs: Packs) -> None:
        self._controller = controller
        self._packs = packs
        self._open: dict[str, TableFile] = {}
        """The last one that was read, for a while: it can take 100 MB."""
        self._closing: asyncio.TimerHandle | None = None
        self._reading = asyncio.Lock()

    async def read(self, blob: str, page: int, column: int | None, descending: bool) -> Nodes:
        await self._controller.opened()
        outputs = (
            each for run in self._controller.state.tool_runs for each in run.attachments or ()
        )
        output = next((each for each in outputs if each.blob == blob), None)
        if not (output and output.table):
            raise AgentError(Code.INVALID_ARGUMENT, "This conversation has no such table.")
        size = page_size(output.cells)
        start, first_rows = page * size, output.cells[1:]
        if column is None and min(start + size, output.table.row_count) <= len(first_rows):
            return render_rows(first_rows[start : start + size], output.table)
        async with self._reading:
            rows = await (await self._file(blob)).rows(start, size, column, descending=descending)
        return render_rows(rows, output.table)

    async def _file(self, blob: str) -> "TableFile":
        await self._packs.require("tables")
        from ...views.table_file import TableFile  # noqa: PLC0415 (in that pack)

        if self._closing:
            self._closing.cancel()
        if blob not in self._open:
            self._open.clear()
            self._open[blob] = TableFile(await self._controller.read_attachment(blob))
        self._closing = asyncio.get_running_loop().call_later(_KEPT_SECONDS, self._open.clear)
        return self._open[blob]

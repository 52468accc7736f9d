"""[sandbox]: offers `run_python`, if this page can isolate it."""

import asyncio
from functools import cache
from typing import Any

from ....files.read_tool import as_result
from ....ports import Tools
from ....protocol.json_codec import JsonObject
from ....tools import ToolCallContext, ToolDefinition, ToolResult
from ..bridge import Remote
from ..sandboxes.notebooks import Notebooks
from ..sandboxes.reader import reader_of
from ..shared import Shared


class _RunPython:
    revision = 0

    def __init__(self, definition: ToolDefinition, notebooks: Notebooks, shared: Shared) -> None:
        self.definitions = (definition,)
        self._notebooks = notebooks
        self._shared = shared

    async def invoke(
        self, name: str, arguments: JsonObject, context: ToolCallContext
    ) -> ToolResult:
        async def run() -> str:
            writer = self._shared.files.writer_of(context)
            return await self._notebooks.run(writer, arguments["code"], context.tool_call_id)

        return await as_result(context, run())


@cache
def _notebooks(worker: Remote) -> Notebooks:
    """The first keystroke and the first question can both be opening the tool."""
    return Notebooks(reader_of(worker))


async def open_tools(settings: Any, shared: Shared) -> Tools:
    notebooks = _notebooks(shared.worker)
    reader = reader_of(shared.worker)
    spare = reader.spare.waiting
    try:
        isolated = spare.isolated() if spare else asyncio.sleep(0)
        catalogue, _ = await asyncio.gather(reader.catalogue(), isolated)
    except Exception:
        # The next question tries again.
        if spare and spare.has_ended:
            _notebooks.cache_clear()
        raise
    shared.files.end_notebooks = notebooks.end
    return _RunPython(catalogue.tool, notebooks, shared)

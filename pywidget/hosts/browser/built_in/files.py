"""[files]: reads what a visitor attaches, and lets the model read a document by page."""

from collections.abc import Callable
from typing import Any

from ....errors import AgentError, Code, ToolError
from ....files.new_file import NewFile, checked_name
from ....files.read_tool import ReadTool, attached_bytes
from ....ports import Tools
from ..bridge import Remote
from ..sandboxes.reader import reader_of
from ..shared import Shared


async def open_tools(settings: Any, shared: Shared) -> Tools:
    return ReadTool(shared.files.find, reader_of(shared.worker).page)


async def read_new_file(
    worker: Remote, name: str, data: bytes, report: Callable[[float], object]
) -> NewFile:
    reader = reader_of(worker)
    name = checked_name(name, len(data), (await reader.catalogue()).accept)
    try:
        return await reader.new_file(name, data, report)
    except ToolError as error:
        raise AgentError(Code.INVALID_ARGUMENT, str(error)) from error


def forget(worker: Remote, blob: str) -> None:
    reader_of(worker).forget(blob)


__all__ = ["attached_bytes", "forget", "open_tools", "read_new_file"]

"""The tool with which the model reads an attached document, a page at a time."""

from collections.abc import Awaitable, Callable, Collection
from dataclasses import dataclass

from ..conversation.writer import ConversationWriter
from ..errors import AgentError, ToolError
from ..protocol.json_codec import JsonObject
from ..tools import Annotations, ToolCallContext, ToolDefinition, ToolResult

_READ = ToolDefinition(
    "files.read",
    "Read one page of an attached text, Markdown or PDF file.",
    {
        "type": "object",
        "properties": {
            "name": {"type": "string", "description": "The attached file's name."},
            "page": {"type": "integer", "minimum": 1, "default": 1},
        },
        "required": ["name"],
        "additionalProperties": False,
    },
    annotations=Annotations(read_only_hint=True, untrusted_content_hint=True),
    source="PYTHON",
)


def no_such_file(name: str, names: Collection[str]) -> ToolError:
    known = f"These are: {', '.join(names)}." if names else "Ask the user to attach it."
    return ToolError(f"No attached file is named {name}. {known}")


async def attached_bytes(writer: ConversationWriter, name: str) -> bytes:
    """Of a file on the active branch. Raises what the model can be told."""
    files = {each.name: each for each in writer.record.files_up_to(writer.record.tip)}
    if name not in files:
        raise no_such_file(name, files)
    try:
        data = await writer.blob(files[name].blob)
    except AgentError as error:
        raise ToolError(f"{name} could not be fetched: {error}") from error
    if data is None:
        raise ToolError(f"{name} is not kept in this browser. Ask the user to attach it again.")
    return data


async def as_result(context: ToolCallContext, work: Awaitable[str]) -> ToolResult:
    try:
        return ToolResult(context.tool_call_id, await work, is_error=False)
    except ToolError as error:
        return ToolResult(context.tool_call_id, str(error), is_error=True)


@dataclass(frozen=True)
class ReadTool:
    find: Callable[[ToolCallContext, str], Awaitable[bytes]]
    read_page: Callable[[str, bytes, int], Awaitable[str]]

    revision = 0
    definitions = (_READ,)

    async def invoke(
        self, name: str, arguments: JsonObject, context: ToolCallContext
    ) -> ToolResult:
        async def read(file: str, page: int) -> str:
            return await self.read_page(file, await self.find(context, file), page)

        return await as_result(context, read(arguments["name"], int(arguments.get("page", 1))))

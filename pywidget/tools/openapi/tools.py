"""An API's operations as the tools of a run. Requests go through the page that calls them."""

import json
from collections.abc import Awaitable, Callable
from functools import partial
from typing import Any

from ...errors import ToolError
from ...protocol.json_codec import JsonObject, dumps, reader
from ..definition import ToolCallContext, ToolDefinition, ToolResult, Verdict
from ..functions.calling_page import Request, SiteError, send, watching_traffic
from .approval import approval_words
from .cutting import cut
from .finder import Index, finder_tools
from .names import AS_DEFINITION, CALL, DESCRIBE, PREFIX, SEARCH
from .operation import Entry, Listing, Operation
from .outline import outline
from .request import request_for
from .response import WebPageError, refusal_of, result_of
from .uploads import FindFile

ReadFile = Callable[[str], Awaitable[bytes]]
"""Gives a published file by its name, unzipped."""
CheckArguments = Callable[[ToolDefinition, JsonObject], Awaitable[str | None]]
FindAttached = Callable[[ToolCallContext, str], Awaitable[bytes]]

_MAX_HITS = 10
_HITS_WITH_ARGUMENTS = 3
_HIT_ARGUMENTS_BYTES = 2_000


class ApiTools:
    revision = 0

    def __init__(
        self,
        listing: Listing,
        read_file: ReadFile,
        check: CheckArguments,
        find_attached: FindAttached,
    ) -> None:
        self._listing = listing
        self._read_file = read_file
        self._check = check
        self._find_attached = find_attached
        self._operations = {each.tool.name: each for each in listing.operations}
        self._files: dict[str, Any] = {}
        self._entries: dict[str, Entry] = {}
        self._index: Index | None = None
        self.definitions = tuple(each.tool for each in listing.operations)
        if listing.index:
            self.definitions += finder_tools(listing.overview)

    async def invoke(
        self, name: str, arguments: JsonObject, context: ToolCallContext
    ) -> ToolResult:
        try:
            content = await self._use(name, arguments, partial(self._find_attached, context))
        except ToolError as error:
            return ToolResult(context.tool_call_id, str(error), is_error=True)
        return ToolResult(context.tool_call_id, content, is_error=False)

    async def words_for(
        self, name: str, arguments: JsonObject, context: ToolCallContext
    ) -> Verdict:
        if name == CALL:
            name, arguments = arguments["operation"], arguments.get("arguments", {})
        find_file = partial(self._find_attached, context)
        try:
            return Verdict(await approval_words(await self._operation(name), arguments, find_file))
        except ToolError as error:
            return Verdict(str(error), "refuse")

    async def _use(self, name: str, arguments: JsonObject, find_file: FindFile) -> str:
        if name == SEARCH:
            return await self._search(arguments["query"])
        operation = await self._operation(
            arguments["operation"] if name in (CALL, DESCRIBE) else name
        )
        if name == DESCRIBE:
            whole = arguments.get(AS_DEFINITION)
            return dumps(operation.tool) if whole else self._describe(operation, arguments)
        if name == CALL:
            arguments = arguments.get("arguments", {})
            # A host's own engine, or WebMCP, has checked only the schema of CALL.
            if fault := await self._check(operation.tool, arguments):
                raise ToolError(fault)
        return await self._run(operation, await request_for(operation, arguments, find_file))

    async def _run(self, operation: Operation, request: Request) -> str:
        limit = self._listing.max_result_bytes
        with watching_traffic() as traffic:
            try:
                return result_of(request, await send(request), limit)
            except Exception as error:
                if isinstance(error, WebPageError):
                    traffic.unanswered.append((request, str(error)))
                if not operation.tool.read_only:
                    traffic.check(error)
                if isinstance(error, SiteError):
                    raise refusal_of(request, error.response, limit) from error
                raise

    async def _search(self, query: str) -> str:
        self._index = self._index or Index(list((await self._load_entries()).values()))
        if not (found := self._index.search(query)):
            return f"No operation matches. Try other words. {self._listing.overview}"
        lines = [f"The best of {len(found)} matches. Run one with {CALL}."]
        for rank, entry in enumerate(found[:_MAX_HITS]):
            lines.append(f"\n{entry.name}: {entry.method} {entry.path}\n{entry.summary}")
            if rank < _HITS_WITH_ARGUMENTS:
                schema = (await self._operation(entry.name)).tool.input_schema
                lines.append(f"Arguments: {outline(schema, '', _HIT_ARGUMENTS_BYTES)}")
        lines.append(f"\n{DESCRIBE} gives an operation's arguments in full.")
        return cut("\n".join(lines), self._listing.max_result_bytes)

    def _describe(self, operation: Operation, arguments: JsonObject) -> str:
        tool, limit = operation.tool, self._listing.max_result_bytes
        part = arguments.get("part", "")
        head = f"{tool.name}: {operation.method} {operation.path}\n{tool.description}\n"
        head = f"{part}: " if part else f"{head}Arguments: "
        room = max(limit - len(head.encode()), 0)
        return (head + outline(tool.input_schema, part, room))[:limit]

    async def _operation(self, given: str) -> Operation:
        name = PREFIX + given.removeprefix(PREFIX)
        if name not in self._operations:
            if not (entry := (await self._load_entries()).get(name)):
                raise ToolError(f"There is no operation named {given}. Find one with {SEARCH}.")
            [found] = (
                each for each in await self._file(entry.file) if each["tool"]["name"] == name
            )
            self._operations[name] = reader(Operation)(found)
        return self._operations[name]

    async def _load_entries(self) -> dict[str, Entry]:
        if self._listing.index and not self._entries:
            entries = reader(tuple[Entry, ...])(await self._file(self._listing.index))
            self._entries = {entry.name: entry for entry in entries}
        return self._entries

    async def _file(self, name: str) -> Any:
        if name not in self._files:
            self._files[name] = json.loads(await self._read_file(name))
        return self._files[name]

"""The tools behind an /ai endpoint."""

import asyncio
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from typing import Annotated, Any

from ...errors import AgentError, Code
from ...limits import FEW_ENOUGH_TOOLS, MAX_MESSAGE_CHARACTERS
from ...tools import Attachment, ToolCallContext, ToolDefinition, ToolResult, read_result
from ..json_codec import JsonObject, members
from .endpoint import ATTACHMENTS, Endpoint, expect

# A server or a proxy gives these before a tool runs. Any other failure can come after.
_REFUSALS = (400, 401, 402, 403, 404, 405, 406, 407, 409, 411, 413, 414, 415, 421, 429, 431)
# Long enough for a server to restart.
_RETRY_SECONDS = (0.5, 1, 2, 4, 4, 4)
_POLL_SECONDS = 1
# A table comes as a file and again as cells, where JSON can take six characters for one byte.
_MAX_ATTACHED_CHARACTERS = 40_000_000

Show = Callable[[tuple[Attachment, ...]], object]


@dataclass(frozen=True, slots=True)
class _Listing:
    tools: Annotated[tuple[ToolDefinition, ...], FEW_ENOUGH_TOOLS]


@dataclass(frozen=True, slots=True)
class _Attached:
    attachments: tuple[Attachment, ...] = ()


class HttpTools:
    def __init__(
        self, endpoint: Endpoint, sleep: Callable[[float], Awaitable[None]] = asyncio.sleep
    ) -> None:
        self._endpoint = endpoint
        self._sleep = sleep

    async def list(self) -> tuple[ToolDefinition, ...]:
        return expect(_Listing, await self._endpoint.json("GET", "/tools"), "The tool list").tools

    async def call(
        self, name: str, arguments: JsonObject, context: ToolCallContext, show: Show | None = None
    ) -> ToolResult:
        """Raises the server's refusal, or TOOL_OUTCOME_UNKNOWN if the tool may have run. `show`
        gets the tables, images and files that are meant for the visitor."""
        show = show if self._endpoint.carries_attachments else None
        body = {"name": name, "arguments": arguments, **members(context)}
        body |= {ATTACHMENTS: True} if show else {}
        try:
            return _result(await self._post("/tools/call", body), show)
        except Exception as error:
            if isinstance(error, AgentError) and _is_refusal(error):
                raise
            if self._endpoint.keeps_results and (result := await self._lost_answer(body, show)):
                return result
            status = error.status if isinstance(error, AgentError) else None
            raise AgentError(Code.TOOL_OUTCOME_UNKNOWN, str(error), status=status) from error

    async def _post(self, route: str, body: JsonObject) -> Any:
        most = MAX_MESSAGE_CHARACTERS + (_MAX_ATTACHED_CHARACTERS if ATTACHMENTS in body else 0)
        return await self._endpoint.json("POST", route, body, max_characters=most)

    async def _lost_answer(self, body: JsonObject, show: Show | None) -> ToolResult | None:
        """Not by repeating the call, which a server that had lost its database would run again."""
        delays = iter(_RETRY_SECONDS)
        while True:
            try:
                # An empty object says that the tool is still running.
                if (answer := await self._post("/tools/result", body)) != {}:
                    return _result(answer, show)
                delays = iter(_RETRY_SECONDS)
                await self._sleep(_POLL_SECONDS)
            except Exception as error:
                is_final = isinstance(error, AgentError) and (
                    error.code == Code.TOOL_OUTCOME_UNKNOWN or _is_refusal(error)
                )
                if is_final or not (delay := next(delays, None)):
                    return None
                await self._sleep(delay)


def _result(answer: Any, show: Show | None) -> ToolResult:
    result = read_result(answer)
    if show and (attachments := expect(_Attached, answer, "The tool's result").attachments):
        show(attachments)
    return result


def _is_refusal(error: AgentError) -> bool:
    return error.status in _REFUSALS or error.code == Code.UNSUPPORTED_SERVER

"""The server's tools as one user may see and call them."""

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import replace

from ..errors import Code, ToolError
from ..host.threads import awaitable
from ..shapes import JsonObject
from ..tools import Annotations, ToolDefinition, User
from .audit import audited, logger
from .bodies import CallBody
from .refusal import RefusedError
from .sources import Source

Allow = Callable[[User, ToolDefinition], bool | Awaitable[bool]]


class ServerTools:
    def __init__(self, sources: list[Source], allow: Allow | None, max_call_seconds: int) -> None:
        self.sources = sources
        self._allow = allow and awaitable(allow)
        self._max_call_seconds = max_call_seconds

    async def listing(self, user: User) -> list[ToolDefinition]:
        lists = await asyncio.gather(*map(_available, self.sources))
        return [_spelt_out(t) for tools in lists for t in tools if await self._permits(user, t)]

    async def call(self, user: User, body: CallBody) -> JsonObject:
        with audited("tool_call", user, body) as line:
            line.update(tool=body.name, tool_call_id=body.tool_call_id)
            source, tool = await self._find(body.name)
            if not await self._permits(user, tool):
                raise RefusedError(403, Code.TOOL_FORBIDDEN, f"You may not use {tool.name}.")
            try:
                async with asyncio.timeout(self._max_call_seconds):
                    outcome, content = await _run(source, tool, body.arguments, user)
            except TimeoutError:
                # This status tells the widget that the call may yet take effect.
                message = f"{tool.name} took more than {self._max_call_seconds} seconds."
                raise RefusedError(504, Code.TOOL_FAILED, message) from None
            line["outcome"] = outcome
        return {"toolCallId": body.tool_call_id, "content": content, "isError": outcome != "ok"}

    async def aclose(self) -> None:
        await asyncio.gather(*(source.aclose() for source in self.sources))

    async def _find(self, name: str) -> tuple[Source, ToolDefinition]:
        for source in self.sources:
            for tool in await source.definitions() if name.startswith(source.prefix) else ():
                if tool.name == name:
                    return source, tool
        raise RefusedError(404, Code.TOOL_FAILED, "There is no such tool.")

    async def _permits(self, user: User, tool: ToolDefinition) -> bool:
        if not all(permission in user.permissions for permission in tool.permissions):
            return False
        return not self._allow or bool(await self._allow(user, tool))


async def _available(source: Source) -> Sequence[ToolDefinition]:
    """One server that is down must not take the other tools with it."""
    try:
        return await source.definitions()
    except RefusedError:
        return ()


async def _run(
    source: Source, tool: ToolDefinition, arguments: JsonObject, user: User
) -> tuple[str, str]:
    """The outcome, and the text for the model."""
    try:
        return "ok", await source.call(tool, arguments, user)
    except ToolError as error:
        return "declined", str(error)
    except RefusedError:
        raise
    except (Exception, SystemExit):
        # Its text can hold a query, a path or a password.
        logger.exception("The tool %s raised an exception", tool.name)
        return Code.TOOL_FAILED, f"{tool.name} failed with an error on the server."


def _spelt_out(tool: ToolDefinition) -> ToolDefinition:
    """The wire has all four flags, and other clients ask the user only if the last is true."""
    hints = tool.annotations or Annotations()
    annotations = Annotations(
        read_only_hint=tool.read_only,
        destructive_hint=tool.destructive,
        idempotent_hint=bool(hints.idempotent_hint),
        require_confirmation=tool.needs_confirmation,
    )
    return replace(tool, annotations=annotations)

"""The server's tools as one user may see and call them."""

import asyncio
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, replace
from typing import cast

from ..errors import Code, ToolError
from ..hosts.cpython.threads import awaitable
from ..tasks import spawn
from ..tools import (
    Annotations,
    Attachment,
    Request,
    Response,
    ToolDefinition,
    ToolProgress,
    User,
    Verdict,
    called_by,
)
from .audit import audited, logger
from .bodies import CallBody
from .budget import Hold
from .call_records import CallRecords, CallResult
from .limits import GatewayLimits
from .refusal import RefusedError
from .sources import Source, available_tools

Allow = Callable[[User, ToolDefinition], bool | Awaitable[bool]]


@dataclass(slots=True)
class Client:
    """The page, as one call of a tool sees it from the server."""

    has_card: bool
    hold: Hold
    progress: ToolProgress | None = None
    shown: tuple[Attachment, ...] = ()

    async def send(self, request: Request) -> Response:
        raise ToolError("This tool calls the site's API, which it can do only from a page.")

    def report(self, progress: ToolProgress) -> None:
        self.progress = progress

    def show(self, attachments: tuple[Attachment, ...]) -> None:
        self.shown = attachments


class ServerTools:
    def __init__(
        self,
        sources: list[Source],
        allow: Allow | None,
        records: CallRecords,
        limits: GatewayLimits,
    ) -> None:
        self.sources = sources
        self._allow = allow and awaitable(allow)
        self._records = records
        self._limits = limits
        self._writes: set[asyncio.Task[CallResult]] = set()

    async def listing(self, user: User) -> list[ToolDefinition]:
        tools = await available_tools(self.sources)
        return [_all_flags(t) for t in tools if await self._permits(user, t)]

    async def call(self, user: User, body: CallBody, client: Client) -> CallResult:
        """Cancelling this ends a read-only tool. A write goes on, and `aclose` waits for it."""
        task = spawn(self._call(user, body, client))
        task.add_done_callback(self._writes.discard)
        try:
            return await asyncio.shield(task)
        finally:
            if task not in self._writes:
                task.cancel()

    async def words(self, user: User, body: CallBody) -> Verdict:
        """The question for a call's approval. Finding it changes nothing."""
        with audited("tool_words", user, body) as line:
            line.update(tool=body.name, tool_call_id=body.tool_call_id)
            source, tool = await self._permitted(user, body.name)
            work = source.words(tool, body.arguments, user)
            line["outcome"], text = await self._run(tool.name, work, may_write=False)
            return Verdict(text, None if line["outcome"] == "ok" else "refuse")

    async def result(self, user: User, body: CallBody) -> CallResult | None:
        """The result of an earlier call, or None while it is running."""
        return await self._records.result(user, body)

    async def aclose(self) -> None:
        if self._writes:
            await asyncio.wait(self._writes, timeout=self._limits.shutdown_seconds)
        await asyncio.gather(*(source.aclose() for source in self.sources))

    async def _call(self, user: User, body: CallBody, client: Client) -> CallResult:
        with audited("tool_call", user, body) as line:
            line.update(tool=body.name, tool_call_id=body.tool_call_id)
            source, tool = await self._permitted(user, body.name)
            outcome = "repeated"

            async def run() -> CallResult:
                nonlocal outcome
                with called_by(client):
                    work = source.call(tool, body.arguments, user)
                    outcome, content = await self._run(
                        tool.name, work, may_write=not tool.read_only
                    )
                return CallResult(content, outcome != "ok", client.shown)

            if tool.read_only:
                result = _within_budget(await run(), client.hold)
            else:
                self._writes.add(_this_task())
                result = await self._records.run_once(user, body, run)
            line["outcome"] = outcome
            return result

    async def _run(self, name: str, work: Awaitable[str], *, may_write: bool) -> tuple[str, str]:
        """The outcome, and the text for the model. With the statuses 502 and 504, any client can
        tell that the call may have taken effect."""
        try:
            async with asyncio.timeout(seconds := self._limits.max_call_seconds) as limit:
                return "ok", await work
        except ToolError as error:
            return "declined", str(error)
        except RefusedError:
            raise
        except BaseException as error:
            # A tool can also raise this of its own accord.
            if isinstance(error, asyncio.CancelledError) and _this_task().cancelling():
                raise
            if limit.expired():
                message = f"{name} took more than {seconds} seconds."
                raise RefusedError(504, Code.TOOL_FAILED, message) from None
            # Its text can hold a query, a path or a password.
            logger.exception("The tool %s raised an exception", name)
            message = f"{name} failed with an error on the server."
            if not may_write:
                return Code.TOOL_FAILED, message
            raise RefusedError(502, Code.TOOL_OUTCOME_UNKNOWN, message) from None

    async def _permitted(self, user: User, name: str) -> tuple[Source, ToolDefinition]:
        source, tool = await self._find(name)
        if not await self._permits(user, tool):
            raise RefusedError(403, Code.TOOL_FORBIDDEN, f"You may not use {tool.name}.")
        return source, tool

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


def _within_budget(result: CallResult, hold: Hold) -> CallResult:
    """Counts attachments as memory in use until they are sent. Only for a read-only tool, which
    can be called again: those of a write are always sent."""
    try:
        if result.attachments:
            hold.resize(result.attached_bytes)
    except RefusedError as error:
        return CallResult(f"The result could not be sent. {error.message}", is_error=True)
    return result


def _this_task() -> asyncio.Task[CallResult]:
    return cast(asyncio.Task[CallResult], asyncio.current_task())


def _all_flags(tool: ToolDefinition) -> ToolDefinition:
    """The wire has all four flags, and other clients ask the user only if the last is true."""
    hints = tool.annotations or Annotations()
    annotations = Annotations(
        read_only_hint=tool.read_only,
        destructive_hint=tool.destructive,
        idempotent_hint=bool(hints.idempotent_hint),
        require_confirmation=tool.needs_confirmation,
    )
    return replace(tool, annotations=annotations)

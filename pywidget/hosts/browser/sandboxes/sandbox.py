"""One isolated Python. Whatever it answers may have been written by a model's code."""

import asyncio
from collections.abc import Callable, Sequence
from typing import Any

from ....errors import AgentError, Code, ToolError
from ....protocol.json_codec import dumps, loads
from ....protocol.messages import new_id
from ....tasks import spawn
from ..bridge import JavaScriptError, Remote

_CHECK_SECONDS = 0.2


class Sandbox:
    def __init__(self, worker: Remote) -> None:
        """Starts at once."""
        self._worker = worker
        self._id = new_id("sandbox")
        self.installed: set[str] = set()
        self.has_ended = False
        self._opening = spawn(self._open())

    async def isolated(self) -> None:
        """Raises if this page cannot have a sandbox. It does not wait for Python to start."""
        if error := await asyncio.shield(self._opening):
            raise error

    def end(self) -> None:
        if not self.has_ended:
            self.has_ended = True
            self._opening.add_done_callback(lambda _: spawn(self._call("end")))

    async def install(self, roles: Sequence[str]) -> None:
        wanted = [role for role in roles if role not in self.installed]
        try:
            packs = await asyncio.gather(*(self._worker.call("readFile", role) for role in wanted))
        except AgentError as error:
            raise ToolError(f"A package could not be fetched: {error}") from error
        for role, pack in zip(wanted, packs, strict=True):
            await self.ask("install", [role], pack)
            self.installed.add(role)

    async def ask(
        self,
        method: str,
        arguments: Sequence[Any],
        *buffers: bytes,
        report: Callable[[float], object] = lambda _: None,
    ) -> tuple[Any, list[bytes]]:
        """Cancelling this ends the sandbox, since nothing else stops Python in a loop."""
        asked = None
        try:
            await self.isolated()
            asked = spawn(self._call("ask", method, dumps(arguments), buffers))
            while not (await asyncio.wait([asked], timeout=_CHECK_SECONDS))[0]:
                if (fraction := await self._call("check")) is not None:
                    report(fraction)
            text, returned = asked.result()
            if not isinstance(answer := loads(text), dict):
                raise ValueError("its answer is not an object")
        except BaseException as error:
            if asked:
                asked.cancel()
            self.end()
            if isinstance(error, JavaScriptError | AgentError | ValueError):
                raise ToolError(f"Python stopped: {error}") from error
            raise
        if "problem" in answer:
            raise ToolError(str(answer["problem"]))
        return answer.get("value"), returned

    async def _open(self) -> AgentError | None:
        try:
            await self._call("open")
        except (AgentError, JavaScriptError) as error:
            self.end()
            return AgentError(Code.TOOL_FAILED, f"The sandbox cannot be set up: {error}")
        return None

    async def _call(self, method: str, *arguments: Any) -> Any:
        return await self._worker.call("sandbox", method, [self._id, *arguments])


class Spare:
    """A sandbox that starts while the visitor types, and has run nothing."""

    def __init__(self, worker: Remote) -> None:
        self._worker = worker
        self.waiting: Sandbox | None = None

    def start(self) -> None:
        self.waiting = Sandbox(self._worker)

    def take(self, *, replace: bool = False) -> Sandbox:
        """Starts one if none is waiting."""
        taken, self.waiting = self.waiting, None
        if taken and replace:
            self.start()
        return taken if taken and not taken.has_ended else Sandbox(self._worker)

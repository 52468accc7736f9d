"""`@tool` functions as the tools of a run."""

import asyncio
import inspect
from collections.abc import Iterable, Iterator
from pathlib import PurePath
from traceback import walk_tb
from typing import Any

from ...errors import AgentError, Code, ConfigError, ToolError
from ...protocol.json_codec import JsonObject
from ...tasks import logger
from ..definition import ToolCallContext, ToolResult
from .attachments import deliver
from .calling_page import watching_traffic
from .declaring import Declaration, Function, declaration_of, why_no_tool
from .signature import Signature
from .upload import with_uploads
from .user import User


class InterruptedToolError(Exception):
    """Wraps a tool's BaseException, such as KeyboardInterrupt, which would stop the event loop."""


def out_of_memory(name: str) -> str:
    return f"{name} ran out of memory."


class Toolbox:
    revision = 0
    user: User | None = None
    """Whom `invoke` runs a tool for."""

    def __init__(self, functions: Iterable[Function]) -> None:
        self._tools: dict[str, tuple[Function, Declaration]] = {}
        for function in dict.fromkeys(functions):
            if not (declaration := declaration_of(function)):
                raise ConfigError(why_no_tool(function))
            if (name := declaration.definition.name) in self._tools:
                first = self._tools[name][0].__module__
                raise ConfigError(
                    f"Both {first} and {function.__module__} have a tool named {name}; rename one."
                )
            self._tools[name] = function, declaration
        self.definitions = tuple(self._tools[name][1].definition for name in sorted(self._tools))

    def __iter__(self) -> Iterator[Function]:
        return (function for function, _ in self._tools.values())

    def can_overlap(self, name: str) -> bool:
        """Whether other calls may run on the same event loop while this one waits."""
        function, declaration = self._tools[name]
        is_async = any(map(inspect.iscoroutinefunction, (function, inspect.unwrap(function))))
        return is_async and declaration.definition.read_only

    async def call(self, name: str, arguments: JsonObject, user: User | None) -> str:
        """Raises whatever Exception the tool does, and InterruptedToolError for anything else."""
        with watching_traffic() as traffic:
            outcome = await self._outcome(name, arguments, user)
        if not self._tools[name][1].definition.read_only:
            traffic.check(outcome if isinstance(outcome, Exception) else None)
        if isinstance(outcome, Exception):
            raise outcome
        return outcome

    async def _outcome(self, name: str, given: JsonObject, user: User | None) -> str | Exception:
        async def run() -> str | Exception:
            try:
                return await self._run(name, given, user)
            except Exception as error:
                return error
            except BaseException as error:
                interrupted = InterruptedToolError(_described(error))
                interrupted.__cause__ = error
                return interrupted

        # In a task of its own, so that a tool which is cancelled from within ends only itself.
        work = asyncio.ensure_future(run())
        try:
            await asyncio.wait([work])
        except asyncio.CancelledError:
            work.cancel()
            await asyncio.wait([work])
            raise
        return InterruptedToolError("CancelledError") if work.cancelled() else work.result()

    async def _run(self, name: str, arguments: JsonObject, user: User | None) -> str:
        function, declaration = self._tools[name]
        trusted = dict.fromkeys(declaration.signature.user_parameters, user)
        if trusted and user is None:
            raise ConfigError("only a server knows the user; list its file under [server] tools.")
        converted = await with_uploads(await self._convert(declaration.signature, arguments))
        value = function(**converted | trusted)
        return deliver(await value if inspect.isawaitable(value) else value)

    async def _convert(self, signature: Signature, arguments: JsonObject) -> dict[str, Any]:
        return signature.convert(arguments)

    async def invoke(
        self, name: str, arguments: JsonObject, context: ToolCallContext
    ) -> ToolResult:
        try:
            content = await self.call(name, arguments, self.user)
        except ToolError as error:
            return ToolResult(context.tool_call_id, str(error), is_error=True)
        except MemoryError:
            return ToolResult(context.tool_call_id, out_of_memory(name), is_error=True)
        except Exception as error:
            if isinstance(error, AgentError) and error.code == Code.TOOL_OUTCOME_UNKNOWN:
                raise
            logger.exception("The tool %s raised an exception", name)
            cause = error.__cause__ if isinstance(error, InterruptedToolError) else error
            reason = _described(cause) + _location(cause, self._tools[name][0]) if cause else error
            problem = f"{name} failed with {reason}"
            return ToolResult(context.tool_call_id, problem, is_error=True)
        return ToolResult(context.tool_call_id, content, is_error=False)


def _location(error: BaseException, function: Function) -> str:
    """The last line that ran in the tool's own file, which says more than one in a library."""
    for frame, line in reversed(list(walk_tb(error.__traceback__))):
        if frame.f_globals.get("__name__") == function.__module__:
            return f" ({PurePath(frame.f_code.co_filename).name}, line {line})"
    return ""


def _described(error: BaseException) -> str:
    return f"{type(error).__name__}: {error}".removesuffix(": ")

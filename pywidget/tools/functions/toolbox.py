"""`@tool` functions as the tools of a run."""

import asyncio
import inspect
from collections.abc import Iterable, Iterator
from contextvars import ContextVar
from typing import Any, Self

from ...errors import AgentError, Code, ConfigError, ToolError
from ...protocol.json_codec import JsonObject
from ...tasks import logger
from ..definition import ToolCallContext, ToolResult, Verdict
from .attachments import deliver
from .calling_page import watching_traffic
from .confirming import checked_words
from .declaring import Declaration, Function, declaration_of, why_no_tool
from .failures import described, location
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

    @classmethod
    def for_user(cls, functions: Iterable[Function], user: User | None) -> Self:
        """Without the tools that need a permission which the user lacks."""

        def may_use(function: Function) -> bool:
            needed = found.definition.permissions if (found := declaration_of(function)) else ()
            return all(user and each in user.permissions for each in needed)

        toolbox = cls(filter(may_use, functions))
        toolbox.user = user
        return toolbox

    @property
    def worded(self) -> list[str]:
        """The names of the tools that have `confirm=`."""
        return [name for name, (_, declaration) in self._tools.items() if declaration.wording]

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
                interrupted = InterruptedToolError(described(error))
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
        given = await self._parameters(name, arguments, user)
        return deliver(await self._call(self._tools[name][0], user, **given))

    async def _parameters(self, name: str, given: JsonObject, user: User | None) -> dict[str, Any]:
        signature = self._tools[name][1].signature
        trusted = dict.fromkeys(signature.user_parameters, user)
        if trusted and user is None:
            raise ConfigError("only a server knows the user; list its file under [server] tools.")
        return await with_uploads(await self._convert(signature, given)) | trusted

    async def _call(
        self, function: Function, user: User | None, /, *positional: Any, **named: Any
    ) -> Any:
        token = _caller.set((type(self), user))
        try:
            value = self._runnable(function)(*positional, **named)
            return await value if inspect.isawaitable(value) else value
        finally:
            _caller.reset(token)

    def _runnable(self, function: Function) -> Function:
        return function

    async def run_beside(self, function: Function, *arguments: Any) -> Any:
        """Runs other code of the owner's, such as a hook, in the same way as the tools."""
        return await self._call(function, self.user, *arguments)

    async def words(self, name: str, arguments: JsonObject, user: User | None) -> str:
        """Empty if the tool has no `confirm=`. Raises whatever that does."""
        if not (wording := name in self._tools and self._tools[name][1].wording):
            return ""
        given = wording.arguments(await self._parameters(name, arguments, user))
        return checked_words(await self._call(wording.function, user, **given))

    async def words_for(
        self, name: str, arguments: JsonObject, context: ToolCallContext
    ) -> Verdict:
        try:
            return Verdict(await self.words(name, arguments, self.user))
        except ToolError as error:
            return Verdict(str(error), "refuse")
        except (Exception, SystemExit) as error:
            logger.exception("The `confirm` of %s raised an exception", name)
            wording = self._tools[name][1].wording
            reason = described(error) + (location(error, wording.function) if wording else "")
            return Verdict(f"{name} did not run. Its `confirm` failed with {reason}", "refuse")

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
            reason = described(cause) + location(cause, self._tools[name][0]) if cause else error
            problem = f"{name} failed with {reason}"
            return ToolResult(context.tool_call_id, problem, is_error=True)
        return ToolResult(context.tool_call_id, content, is_error=False)


_caller: ContextVar[tuple[type[Toolbox], User | None]] = ContextVar(
    "caller", default=(Toolbox, None)
)


def sub_toolbox(functions: Iterable[Function]) -> Toolbox:
    """For a sub-agent: its tools run in the same way as the calling code, for the same user."""
    kind, user = _caller.get()
    return kind.for_user(functions, user)

"""Serves what a tool or a hook asks of its turn. That counts against the turn's limits, needs the
same approval, and ends with the call."""

import asyncio
from collections.abc import Coroutine, Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import Any, TypeVar

from ..errors import AgentError, Code, as_agent_error
from ..events import (
    Decision,
    Inquiry,
    Interrupt,
    MessagesAdded,
    MessageUnrecorded,
    Progress,
    ToolFinished,
    ToolStarted,
    Truncated,
)
from ..ports import Following, Model, RunInput, Tools
from ..protocol.json_codec import JsonObject
from ..protocol.messages import Context, RefusalMessage
from ..rules import Rules
from ..scope import Fault, Task, TaskResult
from ..tasks import spawn
from ..tools import ToolCallContext, ToolDefinition
from .asides import Asides
from .context_window import ContextWindow
from .loop import converse
from .metering import Metered
from .run import Run
from .unanswered import Unanswered

T = TypeVar("T")

# The tool may catch these and go on. Any other failure ends the turn, whatever the tool does.
_MODEL_FAULTS = (
    Code.CONTEXT_WINDOW_EXCEEDED,
    Code.MODEL_DECLINED,
    Code.MODEL_FAILED,
    Code.MODEL_INTERRUPTED,
    Code.MODEL_OUTPUT_LIMIT_EXCEEDED,
    Code.MODEL_PROTOCOL_ERROR,
    Code.MODEL_SILENT,
    Code.NETWORK_ERROR,
    Code.RATE_LIMITED,
    Code.REQUEST_TOO_LARGE,
)


@contextmanager
def lending(
    model: Model, run: Run, context: ToolCallContext, name: str, may_write: bool
) -> Iterator[None]:
    scope = _CallScope(model, run, name, may_write)
    try:
        with run.options.lend(context, scope):
            yield
    finally:
        scope.close()


class _CallScope:
    def __init__(self, model: Model, run: Run, name: str, may_write: bool) -> None:
        self._model = model
        self._run = run
        self._name = name
        self._may_write = may_write
        self._work: list[tuple[asyncio.Task[Any], _InnerSupervisor | None]] = []
        self._closed = False

    def close(self) -> None:
        self._closed = True
        for task, supervisor in self._work:
            task.cancel()
            # The tool gave up on a sub-agent, as with a timeout of its own.
            if supervisor and supervisor.writing:
                problem = f"{self._name} ended while {supervisor.writing} was running."
                self._run.fail_later(AgentError(Code.TOOL_OUTCOME_UNKNOWN, problem))

    async def ask(self, inquiry: Inquiry) -> dict[str, str] | None:
        async def ask() -> dict[str, str] | None:
            async with self._run.clock.waiting_for_user():
                return await self._run.root.supervisor.ask(inquiry)

        return await self._until_closed(ask())

    async def check(self, schema: JsonObject, values: JsonObject) -> Fault | None:
        stand_in = ToolDefinition("check", "Check.", schema)
        if not await self._run.options.check_arguments(stand_in, values):
            return None
        from ..tools.checking.validation import first_fault  # noqa: PLC0415 (it has now arrived)

        path, reason = first_fault(schema, values) or ((), "It could not be checked.")
        return Fault(tuple(map(str, path)), reason)

    async def delegate(self, task: Task, tools: Tools, rules: Rules | None) -> TaskResult:
        writes = [tool.name for tool in tools.definitions if not tool.read_only]
        if writes and not self._may_write:
            # Nothing would be on record if the page closed during the write.
            raise AgentError(
                Code.INVALID_ARGUMENT,
                f"{self._name} may only read, so its sub-agent cannot have {writes[0]}.",
            )
        supervisor = _InnerSupervisor(self._run.root, writes)
        return await self._until_closed(self._delegate(task, tools, rules, supervisor), supervisor)

    async def _delegate(
        self, task: Task, tools: Tools, rules: Rules | None, supervisor: "_InnerSupervisor"
    ) -> TaskResult:
        outer, model = self._run, Metered(self._model)
        history, ids = Context(task.messages, None), outer.input.context
        given = RunInput(history, tools, ids, task.instructions, task.context, outer.input.memory)
        options = replace(outer.options, rules=rules, asides=Asides())
        run = Run(given, supervisor, options, model, lending, outer, self._name)
        try:
            outcome = await converse(run, model, ContextWindow(), Unanswered())
        except Exception as cause:
            error = as_agent_error(cause, Code.AGENT_EXECUTION_FAILED)
            if supervisor.written:
                said = f"{error.message} By then, these had run: {', '.join(supervisor.written)}."
                error = AgentError(error.code, said, retryable=error.retryable)
            if error.code not in _MODEL_FAULTS:
                outer.fail_later(error)
            raise error from error.__cause__
        finally:
            run.over = True
        refused = type(run.added[-1]) is RefusalMessage
        return TaskResult(run.added, model.usage, refused, isinstance(outcome, Truncated))

    async def _until_closed(
        self, work: Coroutine[Any, Any, T], supervisor: "_InnerSupervisor | None" = None
    ) -> T:
        if self._closed:
            work.close()
            raise AgentError(Code.INVALID_STATE, f"The call of {self._name} has already ended.")
        self._work.append((task := spawn(work), supervisor))
        return await task


class _InnerSupervisor:
    """The user sees nothing of a sub-agent but its questions. Its messages go to the trace."""

    def __init__(self, root: Run, writes: list[str]) -> None:
        self._root = root
        self._writes = writes
        self.writing: str | None = None
        self.written: list[str] = []

    def notify(self, event: Progress) -> None:
        match event:
            case MessagesAdded([*_, message]) | MessageUnrecorded(message):
                self._root.notify(MessageUnrecorded(message))
            case ToolStarted(_, name) if name in self._writes:
                self.writing = name
            case ToolFinished() if self.writing:
                self.written.append(self.writing)
                self.writing = None

    async def confirm(self, interrupt: Interrupt, following: Following | None = None) -> Decision:
        async with self._root.clock.waiting_for_user():
            return await self._root.supervisor.confirm(interrupt)

    async def ask(self, inquiry: Inquiry) -> dict[str, str] | None:
        return await self._root.supervisor.ask(inquiry)

    async def before_write(self) -> None:
        """The call that began this run is already on record as a write."""

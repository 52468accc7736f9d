"""The guarantee that every run ends exactly once, and in time."""

import asyncio
from collections import defaultdict
from collections.abc import Awaitable, Callable

from ..errors import Code, as_agent_error
from ..events import (
    Cancelled,
    ExecutionCompleted,
    ExecutionFailed,
    ExecutionStarted,
    FinalEvent,
    Outcome,
    RunResult,
)
from ..ports import Model, RunInput, Supervisor
from ..protocol.messages import ToolCallBlock
from ..tasks import ended, spawn
from ..tools import ToolResult
from . import owner_hooks
from .call_scope import lending
from .context_window import ContextWindow
from .hooks import announce_end
from .loop import converse
from .options import RuntimeOptions
from .run import Run
from .unanswered import Unanswered

Read = Callable[[], Awaitable[str]]


class Runtime:
    """The default engine. Cancel the task that awaits `run` to stop it."""

    def __init__(self, model: Model, options: RuntimeOptions | None = None) -> None:
        self._model = model
        self._options = options or RuntimeOptions()
        self._windows: defaultdict[str | None, ContextWindow] = defaultdict(ContextWindow)
        self._unanswered = Unanswered()

    async def run(self, run: RunInput, supervisor: Supervisor) -> RunResult:
        state = Run(run, supervisor, self._options, self._model, lending)
        try:
            outcome = await self._within_deadline(state)
        except asyncio.CancelledError:
            await self._end(state, ExecutionCompleted(Cancelled(), len(state.added)))
            raise
        except Exception as cause:
            error = as_agent_error(cause, Code.AGENT_EXECUTION_FAILED)
            await self._end(state, ExecutionFailed(error.code, error.message))
            raise
        await self._end(state, ExecutionCompleted(outcome, len(state.added)))
        return RunResult(state.added, state.model_state, outcome)

    async def guarded(
        self, run: RunInput, supervisor: Supervisor, call: ToolCallBlock, read: Read
    ) -> str:
        """A read that the host makes for the model ahead of a run, under the owner's hooks."""
        state = Run(run, supervisor, self._options, self._model, lending)
        if objection := await owner_hooks.before_tool(state, call):
            return f"{call.name} did not run. {objection}"
        result = ToolResult(call.call_id, await read(), is_error=False)
        result = await owner_hooks.after_tool(state, call, result)
        state.raise_failure()
        return result.content

    async def _within_deadline(self, run: Run) -> Outcome:
        # A task of its own, so that stopping never waits for a model or a tool to give way.
        loop = spawn(self._loop(run))
        # A failure that crosses with a stop is no news, but asyncio would log it.
        loop.add_done_callback(lambda _: loop.cancelled() or loop.exception())
        try:
            while not (await asyncio.wait([loop], timeout=max(0, run.clock.seconds_left)))[0]:
                if run.clock.seconds_left <= 0:
                    raise run.timeout()
            return loop.result()
        finally:
            run.over = True
            loop.cancel()

    async def _end(self, run: Run, event: FinalEvent) -> None:
        options = self._options
        if options.hooks:
            work = announce_end(options.hooks, event, run.input.context, options.on_hook_error)
            await ended(spawn(work))

    async def _loop(self, run: Run) -> Outcome:
        await run.now()
        await run.announce(ExecutionStarted(len(run.messages), run.input.tools.revision))
        run.budget.note_history(run.messages)
        return await converse(run, self._model, self._windows[run.input.model], self._unanswered)

"""The agent loop, and the guarantee that every run ends exactly once."""

import asyncio
from itertools import count

from ..errors import AgentError, Code, as_agent_error, protocol_error
from ..events import (
    Cancelled,
    Completed,
    ExecutionCompleted,
    ExecutionFailed,
    ExecutionStarted,
    FinalEvent,
    ModelCallCompleted,
    Outcome,
    RunResult,
    Truncated,
)
from ..limits import Limits
from ..ports import Model, OpenStep, RunInput, Supervisor
from ..protocol.messages import Message, calls_in
from ..tasks import ended, spawn
from .context_window import ContextWindow
from .hooks import announce_end
from .model_call import ModelCalls
from .options import RuntimeOptions
from .run import Run
from .tool_call import call_tools
from .unanswered import Unanswered


class Runtime:
    """The default engine. Cancel the task that awaits `run` to stop it."""

    def __init__(self, model: Model, options: RuntimeOptions | None = None) -> None:
        self._model = model
        self._options = options or RuntimeOptions()
        self._window = ContextWindow()
        self._unanswered = Unanswered()

    async def run(self, run: RunInput, supervisor: Supervisor) -> RunResult:
        state = Run(run, supervisor, self._options)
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

    async def _within_deadline(self, run: Run) -> Outcome:
        # A task of its own, so that stopping never waits for a model or a tool to give way.
        loop = spawn(self._loop(run))
        # A failure that crosses with a stop is no news, but asyncio would log it.
        loop.add_done_callback(lambda _: loop.cancelled() or loop.exception())
        try:
            while not (await asyncio.wait([loop], timeout=max(0, run.seconds_left)))[0]:
                if run.seconds_left <= 0:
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
        history = run.messages
        await run.now()
        await run.announce(ExecutionStarted(len(history), run.input.tools.revision))
        used_call_ids = _call_ids(history)
        earlier_calls = len(used_call_ids) - run.input.spent.tool_calls
        model_calls = ModelCalls(run, self._model, self._window, self._unanswered)
        if run.input.open_step:
            await call_tools(run, run.input.open_step)
        for index in count(run.input.spent.model_calls + 1):
            call = await model_calls.next(index, used_call_ids)
            message, stop = call.message, call.reply.stop
            if message.calls:
                _check_budget(self._options.limits, index, len(used_call_ids) - earlier_calls)
            timings = call.first_token_latency_ms, call.output_duration_ms
            await run.announce(
                ModelCallCompleted(index, message.id, stop.stop_reason, stop.usage, *timings)
            )
            run.model_state = stop.model_state
            run.add(message, stop.usage)
            if not message.calls:
                break
            await call_tools(run, OpenStep((message,), call.reply.unreadable))
        return Truncated() if stop.stop_reason == "max-tokens" else Completed(stop.stop_reason)


def _call_ids(history: tuple[Message, ...]) -> set[str]:
    used: set[str] = set()
    for call in calls_in(history):
        if call.call_id in used:
            raise protocol_error(f"The conversation uses the call id {call.call_id!r} twice.")
        used.add(call.call_id)
    return used


def _check_budget(limits: Limits, model_calls: int, tool_calls: int) -> None:
    """A batch runs whole or not at all, and only if the model can still read its results."""
    if tool_calls > limits.max_tool_calls:
        raise AgentError(
            Code.AGENT_MAX_TOOL_CALLS,
            f"The turn needs more than its limit of {limits.max_tool_calls} tool calls.",
        )
    if model_calls >= limits.max_model_calls:
        raise AgentError(
            Code.AGENT_MAX_MODEL_CALLS,
            f"The turn needs more than its limit of {limits.max_model_calls} model calls.",
        )

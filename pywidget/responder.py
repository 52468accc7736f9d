"""A model and its settings, from which the browser, the terminal and tests all make a run."""

from collections.abc import Callable

from .events import RunResult
from .limits import Spent
from .memory import MemorySettings
from .ports import Engine, Model, OpenStep, RunInput, Supervisor, Tools
from .protocol.messages import Context, ToolCallBlock
from .protocol.stream import RunContext
from .runtime import Runtime, RuntimeOptions
from .runtime.runtime import Read


class Responder:
    def __init__(
        self,
        model: Model,
        *,
        model_name: str | None = None,
        instructions: str | None = None,
        memory: MemorySettings | None = None,
        options: RuntimeOptions | None = None,
        engine: Engine | None = None,
    ) -> None:
        """`model_name` is stored with each answer; a server that picks the model does not give one.
        `engine` is a host's own loop, which then brings its own model and options."""
        self.model_name = model_name
        self._instructions = instructions
        self._memory = memory
        self._engine = engine or Runtime(model, options)

    async def respond(
        self,
        history: Context,
        tools: Tools,
        ids: RunContext,
        supervisor: Supervisor,
        *,
        host_context: str | None = None,
        spent: Spent | None = None,
        open_step: OpenStep | None = None,
        model: str | None = None,
        has_new_question: Callable[[], bool] = lambda: False,
        reply_id: str | None = None,
    ) -> RunResult:
        """One run. Cancel the task that awaits it to stop it."""
        run = RunInput(
            history,
            tools,
            ids,
            self._instructions,
            host_context,
            self._memory,
            spent or Spent(),
            open_step,
            model,
            has_new_question,
            reply_id,
        )
        return await self._engine.run(run, supervisor)

    async def guarded(
        self, run: RunInput, supervisor: Supervisor, call: ToolCallBlock, read: Read
    ) -> str:
        """A host's own engine has no hooks of the owner's."""
        if isinstance(self._engine, Runtime):
            return await self._engine.guarded(run, supervisor, call, read)
        return await read()

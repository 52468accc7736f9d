"""What the steps of one run share: its messages, its limits and its way of reporting."""

import asyncio
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager

from ..errors import AgentError, Code
from ..events import LifecycleEvent, MemoryStrained, MessagesAdded, Progress
from ..memory import Summary
from ..ports import ApprovalExpiredError, Model, OpenStep, RunInput, Supervisor
from ..protocol.messages import Message, ToolCallBlock
from ..protocol.stream import Usage
from ..rules import Call, HookKind
from ..tools import ToolCallContext, ToolResult
from .budget import Budget, Clock
from .options import RuntimeOptions
from .run_tools import RunTools

Lending = Callable[[Model, "Run", ToolCallContext, str, bool], AbstractContextManager[None]]
"""Passed in, because what it lends can begin another run."""


class Run:
    def __init__(
        self,
        run: RunInput,
        supervisor: Supervisor,
        options: RuntimeOptions,
        model: Model,
        lending: Lending,
        outer: "Run | None" = None,
        within: str | None = None,
    ) -> None:
        """If a tool or a hook began it, `within` is its name and `outer` its run."""
        self.input = run
        self.supervisor = supervisor
        self.options = options
        self.within = within
        self.budget: Budget = outer.budget if outer else Budget(options, run.spent)
        self.clock: Clock = outer.clock if outer else Clock(options, run.spent)
        self.tools = RunTools(run.tools)
        self.added = run.open_step.messages if run.open_step else ()
        self.messages = run.conversation.messages + self.added
        """The history for the model, with any new summary in its place."""
        self.model_state = run.conversation.model_state
        self.calls: dict[str, Call] = {}
        """By id: this run's, and those of its sub-agents."""
        self.sent_back: list[tuple[str, Message, Message]] = []
        """For each rejected answer: the id of the message before it, itself, and the reason."""
        self.over = False
        self.awaiting_approval: OpenStep | None = None
        self._model, self._lending, self._outer = model, lending, outer
        self._is_writing = False
        self._failure: AgentError | None = None
        self._caller = asyncio.current_task()
        self._earlier_cancels = self._cancels()

    @property
    def root(self) -> "Run":
        return self._outer.root if self._outer else self

    def and_outer(self) -> Iterator["Run"]:
        yield self
        if self._outer:
            yield from self._outer.and_outer()

    def has_hook(self, kind: HookKind) -> bool:
        return bool(self.options.rules and kind in self.options.rules.kinds)

    def note_call(self, call: ToolCallBlock, result: ToolResult | None = None) -> None:
        outcome = (result.content, result.is_error) if result else (None, False)
        for run in self.and_outer():
            run.calls[call.call_id] = Call(call.name, call.input, *outcome)

    @contextmanager
    def writing(self) -> Iterator[None]:
        """The write may end after the deadline. A sub-agent of its takes no further step then."""
        self._is_writing = True
        try:
            with self.clock.writing():
                yield
        finally:
            self._is_writing = False

    def context_of(self, call_id: str) -> ToolCallContext:
        ids = self.input.context
        return ToolCallContext(ids.trace_id, ids.conversation_id, call_id)

    def lending(
        self, context: ToolCallContext, name: str, *, may_write: bool
    ) -> AbstractContextManager[None]:
        """Lets the owner's code that runs inside it ask the user and the model."""
        return self._lending(self._model, self, context, name, may_write)

    def fail_later(self, error: AgentError) -> None:
        """Once the result of the call that is under way has been added."""
        self._failure = self._failure or error

    def raise_failure(self) -> None:
        if self._failure:
            raise self._failure

    def notify(self, event: Progress) -> None:
        self._stop_if_over()
        self.supervisor.notify(event)
        self._stop_if_over()

    def add(self, message: Message, usage: Usage | None = None) -> None:
        self._stop_if_over()
        self.messages += (message,)
        self.added += (message,)
        self.notify(MessagesAdded(self.added, self.model_state, usage))

    def remember(self, summary: Summary) -> None:
        self.notify(summary)
        self.messages = summary.placed_in(self.messages)

    def warn(self, message: str) -> None:
        self.notify(MemoryStrained(message))

    async def announce(self, event: LifecycleEvent) -> float:
        """Tell the hooks, any of which can fail the run, and return the time afterwards."""
        for hook in self.options.hooks:
            self._stop_if_over()
            await hook.on_event(event, self.input.context)
        return await self.now()

    async def now(self) -> float:
        """Read the clock and enforce the deadline, which a timer alone cannot: it never fires
        while a model keeps the event loop busy."""
        now_ms = await self.clock.now()
        self._stop_if_over()
        if self.clock.is_up and not self._is_writing:
            raise self.timeout()
        return now_ms

    async def new_id(self, kind: str) -> str:
        created = await self.options.create_id(kind)
        if not (isinstance(created, str) and created.strip()):
            raise ValueError(f"createId({kind!r}) returned {created!r}; it must return some text.")
        return created

    def timeout(self) -> AgentError:
        seconds = self.options.limits.max_duration_ms / 1000
        problem = f"The turn passed its time limit of {seconds:g} seconds"
        if self.awaiting_approval and not self._outer:
            problem += " while a call waited for approval. That call did not run."
            return ApprovalExpiredError(problem, self.awaiting_approval)
        return AgentError(Code.AGENT_EXECUTION_TIMEOUT, f"{problem}.")

    def _cancels(self) -> int:
        return self._caller.cancelling() if self._caller else 0

    def _stop_if_over(self) -> None:
        # A model or a tool can swallow the cancellation and return as if nothing had happened.
        # And a cancelled caller sets `over` only when it next runs, which may be a step too late.
        if self.over or self._cancels() > self._earlier_cancels:
            raise asyncio.CancelledError
        if self._outer:
            self._outer._stop_if_over()

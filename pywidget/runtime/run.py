"""What the steps of one run share: its messages, its clock and its way of reporting."""

import asyncio
import math
import time
from collections.abc import Iterator
from contextlib import contextmanager

from ..errors import AgentError, Code
from ..events import LifecycleEvent, MemoryStrained, MessagesAdded, Progress
from ..memory import Summary
from ..ports import ApprovalExpiredError, OpenStep, RunInput, Supervisor
from ..protocol.messages import Message
from ..protocol.stream import Usage
from .options import RuntimeOptions
from .run_tools import RunTools

MIN_WRITE_SECONDS = 60


class Run:
    def __init__(self, run: RunInput, supervisor: Supervisor, options: RuntimeOptions) -> None:
        self.input = run
        self.supervisor = supervisor
        self.options = options
        self.tools = RunTools(run.tools)
        self.added = run.open_step.messages if run.open_step else ()
        self.messages = run.conversation.messages + self.added
        """The history for the model, with any new summary in its place."""
        self.model_state = run.conversation.model_state
        self.over = False
        self.awaiting_approval: OpenStep | None = None
        self._allowed_ms = options.limits.max_duration_ms - run.spent.duration_ms
        self._started = time.monotonic()
        self._write_started: float | None = None
        self._caller = asyncio.current_task()
        self._earlier_cancels = self._cancels()
        self._deadline_ms: float | None = None
        self._last_ms = -math.inf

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

    @property
    def seconds_left(self) -> float:
        """Until the run is to be cut off, wherever it stands."""
        end = self._started + self._allowed_ms / 1000
        if self._write_started is not None:
            end = max(end, self._write_started + MIN_WRITE_SECONDS)
        return end - time.monotonic()

    @contextmanager
    def writing(self) -> Iterator[None]:
        """A write that is cut off may be left half done, so it has time of its own."""
        self._write_started = time.monotonic()
        try:
            yield
        finally:
            self._write_started = None

    async def now(self) -> float:
        """Read the clock and enforce the deadline, which a timer alone cannot: it never fires
        while a model keeps the event loop busy."""
        now_ms = await self.options.now()
        self._stop_if_over()
        if type(now_ms) not in (int, float) or not math.isfinite(now_ms) or now_ms < self._last_ms:
            raise ValueError(f"now() returned {now_ms!r}; it must be finite and never go back.")
        self._last_ms = now_ms
        if self._deadline_ms is None:
            self._deadline_ms = now_ms + self._allowed_ms
        elif now_ms >= self._deadline_ms and self._write_started is None:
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
        if self.awaiting_approval:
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

"""What a run shares with the runs that its tools begin: the count of calls, and the clock."""

import asyncio
import math
import time
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, contextmanager

from ..errors import AgentError, Code, protocol_error
from ..limits import Spent
from ..protocol.messages import Message, calls_in
from .options import RuntimeOptions

MIN_WRITE_SECONDS = 60


class Budget:
    def __init__(self, options: RuntimeOptions, spent: Spent) -> None:
        self._limits = options.limits
        self._model_calls = spent.model_calls
        self._uncounted_ids = -spent.tool_calls
        self.call_ids: set[str] = set()
        """All that the conversation has used."""

    def note_history(self, history: tuple[Message, ...]) -> None:
        for call in calls_in(history):
            if call.call_id in self.call_ids:
                raise protocol_error(f"The conversation uses the call id {call.call_id!r} twice.")
            self.call_ids.add(call.call_id)
        self._uncounted_ids += len(self.call_ids)

    def take_model_call(self) -> int:
        """Gives its number in the turn."""
        self.require_model_call()
        self._model_calls += 1
        return self._model_calls

    def require_model_call(self, reason: str = "") -> None:
        if self._model_calls >= (most := self._limits.max_model_calls):
            problem = f"The turn needs more than its limit of {most} model calls. {reason}"
            raise AgentError(Code.AGENT_MAX_MODEL_CALLS, problem.rstrip())

    def require_tool_calls(self) -> None:
        """A batch runs whole or not at all, and only if the model can still read its results."""
        if len(self.call_ids) - self._uncounted_ids > (most := self._limits.max_tool_calls):
            problem = f"The turn needs more than its limit of {most} tool calls."
            raise AgentError(Code.AGENT_MAX_TOOL_CALLS, problem)
        self.require_model_call()


class Clock:
    """There are two: the host's, which is read at each step, and a timer's for the time between."""

    def __init__(self, options: RuntimeOptions, spent: Spent) -> None:
        self._read = options.now
        self._allowed_ms = options.limits.max_duration_ms - spent.duration_ms
        self._end = time.monotonic() + self._allowed_ms / 1000
        self._deadline_ms: float | None = None
        self._last_ms = -math.inf
        self._write_ends: list[float] = []
        self._user = asyncio.Lock()

    @property
    def seconds_left(self) -> float:
        """Until the run is to be cut off, wherever it stands. Ask again when they have passed."""
        if self._user.locked():
            return 1
        return max([self._end, *self._write_ends]) - time.monotonic()

    @property
    def is_up(self) -> bool:
        """By the host's clock, as it was last read."""
        deadline = None if self._user.locked() else self._deadline_ms
        return deadline is not None and self._last_ms >= deadline

    async def now(self) -> float:
        now_ms = await self._read()
        if type(now_ms) not in (int, float) or not math.isfinite(now_ms) or now_ms < self._last_ms:
            raise ValueError(f"now() returned {now_ms!r}; it must be finite and never go back.")
        self._last_ms = now_ms
        if self._deadline_ms is None:
            self._deadline_ms = now_ms + self._allowed_ms
        return now_ms

    @contextmanager
    def writing(self) -> Iterator[None]:
        """A write that is cut off may be left half done, so it has time of its own."""
        self._write_ends.append(time.monotonic() + MIN_WRITE_SECONDS)
        try:
            yield
        finally:
            self._write_ends.pop()

    @asynccontextmanager
    async def waiting_for_user(self) -> AsyncIterator[None]:
        """For a question in the middle of a tool, which a timeout would leave half done. The
        clock stands still, and the user is asked one thing at a time."""
        async with self._user:
            began, began_ms = time.monotonic(), await self.now()
            try:
                yield
            finally:
                waited = time.monotonic() - began
                self._end += waited
                self._write_ends[:] = [end + waited for end in self._write_ends]
                self._deadline_ms = await self.now() - began_ms + (self._deadline_ms or 0)

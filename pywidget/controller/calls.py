"""Which of a turn's calls have begun, for their cards and for what a save says of them."""

import time
from collections import defaultdict
from dataclasses import replace

from ..events import ToolStarted
from ..protocol.messages import Message, new_id
from ..tools import ToolDefinition
from .history import close_open_calls
from .state import StateStore, ToolRun


class Calls:
    def __init__(self, state: StateStore) -> None:
        self._state = state
        self.tools: dict[str, ToolDefinition] = {}
        self.last: ToolStarted | None = None
        self._started: set[str] = set()
        self._began = 0.0
        self._closing_ids: dict[str, str] = defaultdict(lambda: new_id("message"))

    @property
    def last_tool(self) -> ToolDefinition | None:
        return self.tools.get(self.last.tool_name) if self.last else None

    def start(self, event: ToolStarted) -> None:
        self.last, self._began, call_id = event, time.monotonic(), event.tool_call_id
        self._started.add(call_id)
        # An id is free again once its call has been regenerated away.
        others = (run for run in self._state.value.tool_runs if run.call_id != call_id)
        read_only = bool(self.last_tool and self.last_tool.read_only)
        self._state.update(tool_runs=(*others, ToolRun(call_id, read_only)))

    def finish(self, call_id: str) -> None:
        runs = self._state.value.tool_runs
        if call_id in self._started and runs and runs[-1].call_id == call_id:
            duration_ms = round((time.monotonic() - self._began) * 1000)
            run = replace(runs[-1], duration_ms=duration_ms, progress=None)
            self._state.update(tool_runs=(*runs[:-1], run))

    def take_back_last(self) -> None:
        """It was about to run, but did not."""
        if self.last:
            self._started.discard(self.last.tool_call_id)

    def closed(self, messages: tuple[Message, ...]) -> tuple[Message, ...]:
        return close_open_calls(
            messages, lambda call: call.call_id in self._started, self._closing_ids.__getitem__
        )

"""Collects traces as a hook, and publishes those of the conversation on screen."""

import asyncio
import time
from collections.abc import Callable, Coroutine, Hashable
from dataclasses import dataclass, replace
from typing import Any

from ..events import Cancelled, ExecutionStarted, LifecycleEvent
from ..observable import Observable
from ..protocol.messages import Message, ToolResultBlock, last_question_index
from ..protocol.stream import RunContext
from ..tasks import ended, spawn
from . import records
from .records import Trace
from .storage import MAX_TRACES, TraceStorage

Owner = Hashable
"""A conversation's id or, until it has one, any other object that stands for it."""


@dataclass(frozen=True, slots=True)
class TraceSnapshot:
    conversation_id: str | None = None
    traces: tuple[Trace, ...] = ()
    persistence_error: str | None = None


class TraceLog(Observable[TraceSnapshot]):
    """Storage is used in the background, so its delays and failures never reach a run."""

    def __init__(self, storage: TraceStorage | None = None) -> None:
        super().__init__(TraceSnapshot())
        self._storage = storage
        self._traces: dict[str, Trace] = {}
        self._owners: dict[str, Owner] = {}
        self._expected: Trace | None = None
        self._shown: Owner = None
        self._error: str | None = None
        self._storing: asyncio.Task[None] | None = None
        # The wall clock can be set back, and a stored trace whose times run backwards is refused.
        self._epoch = time.time() - time.monotonic()

    def expect(self, trace_id: str, owner: Owner, messages: tuple[Message, ...]) -> None:
        """Name the run that is about to start. It is traced only if its hooks report it."""
        question = messages[last_question_index(messages)]
        if self._expected:
            del self._owners[self._expected.trace_id]
        self._expected = records.begin(trace_id, _id_of(owner), question, self._now())
        self._owners[trace_id] = owner

    async def keep_so_far(self, trace_id: str) -> None:
        """Store a run as stopped, which it will have been if its next step leaves the page."""
        if (trace := self._traces.get(trace_id)) and (owner := trace.conversation_id):
            stopped = replace(trace, ended_at=self._now(), outcome=Cancelled())
            kept = (*self._finished(owner), stopped)[-MAX_TRACES:]
            self._store(lambda storage: storage.save(owner, kept))
            await self.settled()

    async def resume(self, result: ToolResultBlock) -> None:
        """The expected run goes on from the call that loaded this page, and takes its run over."""
        await self.settled()
        earlier = [each for each in self._traces.values() if records.has_call(each, result.call_id)]
        if earlier and self._expected:
            self._forget(earlier)
            # Each page reads the wall clock anew.
            self._epoch += max((earlier[0].ended_at or 0) + 1 - self._now(), 0) / 1000
            begun = replace(self._expected, started_at=self._now())
            self._expected = records.resumed(begun, earlier[0], result)

    async def on_event(self, event: LifecycleEvent, context: RunContext) -> None:
        if isinstance(event, ExecutionStarted) and self._expected:
            self._traces[self._expected.trace_id], self._expected = self._expected, None
        self._change(context.trace_id, lambda trace: records.with_event(trace, event, self._now()))

    def note_messages(self, trace_id: str, added: tuple[Message, ...]) -> None:
        self._change(trace_id, lambda trace: records.with_message(trace, added[-1]))

    def attach(self, owner: Owner, conversation_id: str) -> None:
        """File the first turns under the conversation that they have become."""
        moved = [trace_id for trace_id, each in self._owners.items() if each == owner]
        self._owners |= dict.fromkeys(moved, conversation_id)
        if self._shown == owner:
            self._shown = conversation_id
        for trace_id in moved:
            self._change(trace_id, lambda trace: trace)
        self._publish()

    def show(self, owner: Owner) -> None:
        if isinstance(owner, str) and owner != self._shown:
            self._store(lambda storage: self._restore(storage, owner))
        self._shown = owner
        self._publish()

    async def clear(self) -> None:
        await self.remove(self._shown)

    async def remove(self, owner: Owner) -> None:
        await self.settled()
        self._forget(self._of(owner))
        self._publish()
        if isinstance(owner, str):
            self._store(lambda storage: storage.save(owner, ()))
        await self.settled()

    async def reset(self) -> None:
        """Forget what is in memory, so that it cannot be written back to an erased store."""
        await self.settled()
        self._forget(list(self._traces.values()))
        self._publish()

    async def settled(self) -> None:
        await ended(self._storing)

    def _now(self) -> int:
        return round((self._epoch + time.monotonic()) * 1000)

    def _of(self, owner: Owner) -> list[Trace]:
        traces = (trace for trace in self._traces.values() if self._owners[trace.trace_id] == owner)
        return sorted(traces, key=lambda trace: trace.started_at)

    def _finished(self, owner: Owner) -> list[Trace]:
        return [trace for trace in self._of(owner) if trace.ended_at is not None]

    def _forget(self, traces: list[Trace]) -> None:
        for trace in traces:
            del self._traces[trace.trace_id], self._owners[trace.trace_id]

    def _change(self, trace_id: str, change: Callable[[Trace], Trace]) -> None:
        # The user can clear the traces while a run goes on.
        if trace_id not in self._traces:
            return
        owner = self._owners[trace_id]
        trace = replace(change(self._traces[trace_id]), conversation_id=_id_of(owner))
        self._traces[trace_id] = trace
        if trace.ended_at is not None:
            self._forget(self._finished(owner)[:-MAX_TRACES])
            if isinstance(owner, str):
                self._store(lambda storage: storage.save(owner, tuple(self._finished(owner))))
        self._publish()

    def _publish(self) -> None:
        snapshot = TraceSnapshot(_id_of(self._shown), tuple(self._of(self._shown)), self._error)
        if snapshot != self.value:
            self.publish(snapshot)

    def _store(self, work: Callable[[TraceStorage], Coroutine[Any, Any, None]]) -> None:
        async def after(previous: asyncio.Task[None] | None, storage: TraceStorage) -> None:
            await ended(previous)
            try:
                await work(storage)
                self._error = None
            except Exception as error:
                self._error = str(error)
            self._publish()

        if self._storage:
            self._storing = spawn(after(self._storing, self._storage))

    async def _restore(self, storage: TraceStorage, conversation_id: str) -> None:
        for trace in await storage.load(conversation_id):
            self._traces.setdefault(trace.trace_id, trace)
            self._owners[trace.trace_id] = conversation_id
        self._forget(self._finished(conversation_id)[:-MAX_TRACES])


def _id_of(owner: Owner) -> str | None:
    return owner if isinstance(owner, str) else None

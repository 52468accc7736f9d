"""The owner's `on_feedback` and `on_usage`, for which no visitor waits."""

import asyncio
import inspect
from collections.abc import Callable
from typing import Generic, TypeVar

from ..errors import ConfigError
from ..hosts.cpython.threads import awaitable
from ..tasks import spawn
from ..tools import User
from .audit import logger
from .limits import GatewayLimits

T = TypeVar("T")

_MAX_RUNNING = 1_000
_MAX_TURN_SECONDS = 5


class Hook(Generic[T]):
    def __init__(
        self, name: str, function: Callable[[User, T], object] | None, limits: GatewayLimits
    ) -> None:
        if function is not None and not callable(function):
            raise ConfigError(f"`{name}` must be a function, not {type(function).__name__}.")
        self._name = name
        self._function = None if function is None else awaitable(function)
        # A thread cannot be ended, so one that is stuck has to go on counting as running.
        self._max_seconds = (
            limits.max_call_seconds if inspect.iscoroutinefunction(function) else None
        )
        self._shutdown_seconds = limits.shutdown_seconds
        self._running: set[asyncio.Task[None]] = set()
        self._latest: dict[str, asyncio.Task[None]] = {}

    def start(self, user: User, value: T) -> None:
        """A user's calls take turns, so that a rating does not overtake the one it replaces."""
        if not (function := self._function):
            return
        if len(self._running) >= _MAX_RUNNING:
            logger.error(
                "`%s` is skipped: %d of its calls have not ended", self._name, _MAX_RUNNING
            )
            return

        async def run(earlier: asyncio.Task[None] | None) -> None:
            if earlier:
                await asyncio.wait([earlier], timeout=_MAX_TURN_SECONDS)
            try:
                async with asyncio.timeout(self._max_seconds):
                    await function(user, value)
            # Out of a task, the last two would stop the whole server.
            except (Exception, SystemExit, KeyboardInterrupt):
                logger.exception("The function `%s` failed", self._name)

        def forget(task: asyncio.Task[None]) -> None:
            self._running.remove(task)
            if self._latest.get(user.id) is task:
                del self._latest[user.id]

        task = self._latest[user.id] = spawn(run(self._latest.get(user.id)))
        self._running.add(task)
        task.add_done_callback(forget)

    async def aclose(self) -> None:
        if self._running:
            _, late = await asyncio.wait(self._running, timeout=self._shutdown_seconds)
            if late:
                logger.error("The server stops before %d calls of `%s` end", len(late), self._name)
            for task in late:
                task.cancel()

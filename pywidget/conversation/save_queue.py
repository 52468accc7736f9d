"""Saves that run one at a time. All who ask while one is under way share the next."""

import asyncio
from collections.abc import Awaitable, Callable

from ..errors import AgentError, as_agent_error
from ..tasks import ended, spawn

Save = asyncio.Future[AgentError | None]
"""Resolves to what went wrong, if anything. Most saves have nobody waiting to catch it."""


class SaveQueue:
    def __init__(self, save: Callable[[], Awaitable[None]]) -> None:
        self._save = save
        self._waiting: Save | None = None
        self.last: Save | None = None

    def request(self) -> Save:
        if self._waiting is None:
            self._waiting = self.last = spawn(self._run_after(self.last))
        return self._waiting

    async def _run_after(self, previous: Save | None) -> AgentError | None:
        if previous and not previous.done():
            await ended(previous)
        self._waiting = None
        try:
            await self._save()
        except Exception as error:
            return as_agent_error(error)
        return None

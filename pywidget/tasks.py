"""Background work on the running event loop."""

import asyncio
import logging
from collections.abc import Coroutine
from typing import Any, TypeVar

T = TypeVar("T")

logger = logging.getLogger("pywidget")

# The loop holds tasks weakly, and nobody awaits some of ours.
_running: set[asyncio.Task[Any]] = set()


def spawn(work: Coroutine[Any, Any, T]) -> asyncio.Task[T]:
    task = asyncio.ensure_future(work)
    _running.add(task)
    task.add_done_callback(_running.discard)
    return task


def ended(*work: asyncio.Future[Any] | None) -> asyncio.Future[None]:
    """Resolves when all have ended, however they did. Cancelling it leaves them running."""

    async def wait() -> None:
        if pending := [item for item in work if item is not None]:
            await asyncio.wait(pending)

    return spawn(wait())

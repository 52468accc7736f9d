"""Tells hooks how a run ended. By then the outcome is settled, and no hook can change it."""

from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass

from ..events import FinalEvent
from ..ports import Hook
from ..protocol.stream import RunContext
from ..tasks import logger


@dataclass(frozen=True, slots=True)
class HookFailure:
    hook_index: int
    event: FinalEvent
    context: RunContext
    cause: Exception


async def announce_end(
    hooks: Sequence[Hook],
    event: FinalEvent,
    context: RunContext,
    on_error: Callable[[HookFailure], Awaitable[None]] | None,
) -> None:
    for index, hook in enumerate(hooks):
        try:
            await hook.on_event(event, context)
        except Exception as cause:
            if on_error is None:
                logger.exception("Hook %d failed on %s", index, event.type)
                continue
            try:
                await on_error(HookFailure(index, event, context, cause))
            except Exception:
                logger.exception("Hook %d failed on %s, and so did its handler", index, event.type)

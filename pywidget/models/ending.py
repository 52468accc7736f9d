"""The last events of a reply, which are the same in every dialect."""

from collections.abc import Iterable
from typing import Any

from ..messages import ModelState
from ..shapes import read
from ..stream import (
    ArgumentsDelta,
    BlockDelta,
    BlockStop,
    MessageStop,
    ModelEvent,
    StopReason,
    Usage,
)


def read_usage(taken: Any, written: Any, total: Any = None) -> Usage:
    total = total or taken + written
    return read(Usage, {"inputTokens": taken, "outputTokens": written, "totalTokens": total})


def end_reply(
    open_blocks: Iterable[int],
    calls: dict[int, bool],
    reason: StopReason,
    usage: Usage | None,
    state: ModelState | None,
) -> list[ModelEvent]:
    """`calls` says, by block, whether each tool call got any arguments."""
    events: list[ModelEvent] = []
    # A provider's reason is not to be trusted about calls, in either direction.
    if calls:
        if reason == "max-tokens" and not calls[last := max(calls)]:
            # No arguments would mean {}, but these were cut off, and must not parse.
            events.append(BlockDelta(last, ArgumentsDelta("{")))
        reason = "tool-use"
    return [*events, *map(BlockStop, sorted(open_blocks)), MessageStop(reason, usage, state)]

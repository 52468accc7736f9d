"""The last events of a reply, which are the same in every dialect."""

from collections.abc import Iterable, Iterator
from typing import Any

from ..errors import AgentError, Code
from ..protocol.json_codec import read
from ..protocol.messages import ModelState
from ..protocol.stream import (
    ArgumentsDelta,
    BlockDelta,
    BlockStop,
    MessageStop,
    ModelEvent,
    StopReason,
    Usage,
)

_MAX_REASON_CHARACTERS = 100
_REASONS: dict[StopReason, str] = {
    "end-turn": "stop end_turn completed complete eos eos_token end finish finished done normal",
    "stop-sequence": "stop_sequence",
    "max-tokens": "length max_tokens max_output_tokens model_length model_context_window_exceeded",
    "other": "tool_calls tool_call tool_use function_call unknown null none",
}
_STOP_REASONS = {word: ours for ours, words in _REASONS.items() for word in words.split()}
_DECLINED = ("filter", "refusal", "safety", "recitation", "prohibited", "sensitive", "guardrail")


def read_usage(taken: Any, written: Any, total: Any = None, cached: Any = None) -> Usage:
    """`taken` includes the tokens that came from the provider's cache."""
    taken, written = taken or 0, written or 0
    counts = {"inputTokens": taken, "outputTokens": written, "cachedInputTokens": cached or None}
    return read(Usage, counts | {"totalTokens": total or taken + written})


def end_reply(
    open_blocks: Iterable[int],
    calls: dict[int, bool],
    why: str | None,
    usage: Usage | None,
    state: ModelState | None,
) -> Iterator[ModelEvent]:
    """`calls` says, by block, whether each tool call got any arguments, and `why` is the
    provider's own word for the ending. Raises if that is not an ending of the model's choice."""
    why = (why or "stop").lower()[:_MAX_REASON_CHARACTERS]
    # Gemini puts a call that it could not parse down to a "function_call_filter".
    if "malformed" not in why and any(word in why for word in _DECLINED):
        problem = f"The model's provider declined to go on ({why})."
        raise AgentError(Code.MODEL_DECLINED, problem)
    reason = _STOP_REASONS.get(why)
    # A provider's reason is not to be trusted about calls, in either direction.
    if calls:
        if reason in ("max-tokens", None) and not calls[last := max(calls)]:
            # No arguments would mean {}, but these were cut off, and must not parse.
            yield BlockDelta(last, ArgumentsDelta("{"))
        reason = "tool-use"
    if reason is None:
        problem = f"The model's provider ended the answer early ({why})."
        raise AgentError(Code.MODEL_INTERRUPTED, problem, retryable=True)
    yield from map(BlockStop, sorted(open_blocks))
    yield MessageStop(reason, usage, state)

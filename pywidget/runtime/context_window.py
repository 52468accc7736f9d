"""Learns how much a model can read, from its refusals and from the usage that it reports."""

from collections.abc import Iterable
from contextlib import aclosing
from dataclasses import dataclass

from ..errors import AgentError, Code
from ..memory.overflow import SMALLEST_WINDOW_TOKENS, is_overflow, window_in
from ..memory.tokens import estimate_request, fewest_tokens
from ..messages import Message, TextBlock, ToolResultBlock
from ..ports import Model, ModelStream
from ..stream import MessageStop, ModelRequest, RunContext, Usage

# Some servers report a placeholder, or only the tokens that were not in their cache.
_MIN_BELIEVABLE_TOKENS = 200
_TOLERANCE_TOKENS = 50


@dataclass(frozen=True, slots=True)
class _Reading:
    """A request, and how many of its tokens the server says that it read."""

    request: ModelRequest
    tokens: float
    thought_tokens: float
    """How many of them may be reasoning of this turn, which a server drops at the next question."""
    written_tokens: float


class ContextWindow:
    """It belongs to one client. In a gateway, one visitor's odd text could mislead it for all."""

    def __init__(self) -> None:
        self.tokens: int | None = None
        self._last: _Reading | None = None

    def forget(self) -> None:
        """For when the user has been told to enlarge it."""
        self.tokens = self._last = None

    async def stream(self, model: Model, request: ModelRequest, context: RunContext) -> ModelStream:
        """A reply to a request that the server has cut ends as an overflow."""
        try:
            async with aclosing(model.stream(request, context)) as events:
                async for event in events:
                    if isinstance(event, MessageStop) and event.usage:
                        self._check(request, event.usage)
                    yield event
        except AgentError as error:
            if is_overflow(error):
                self.tokens = error.context_tokens or window_in(error.message) or self.tokens
            raise

    def _check(self, request: ModelRequest, usage: Usage) -> None:
        last, self._last, read = self._last, None, usage.input_tokens
        if read < _MIN_BELIEVABLE_TOKENS:
            return
        thought, before = 0.0, 0.0
        if last and (added := _added(last.request, request)) is not None:
            # A request that has only grown cannot have fewer tokens than it had.
            before = last.tokens
            if any(message.role == "user" for message in added):
                fewest = before - last.thought_tokens + _fewest(added)
            else:
                fewest, thought = before + _fewest(added), last.thought_tokens + last.written_tokens
        else:
            fewest = _fewest(request.messages)
            fewest += sum(fewest_tokens(tool.description) for tool in request.tools)
        # A server that cuts within a message fills its window, which is mostly a power of two.
        full = read >= SMALLEST_WINDOW_TOKENS and round(read).bit_count() == 1
        if read < fewest - _TOLERANCE_TOKENS or (full and estimate_request(request) > read * 1.2):
            sent = max(estimate_request(request), round(fewest))
            if sent > SMALLEST_WINDOW_TOKENS:
                raise AgentError(
                    Code.CONTEXT_WINDOW_EXCEEDED,
                    f"The model's server read only {read:.0f} of about {sent} tokens.",
                    context_tokens=round(max(read, before, SMALLEST_WINDOW_TOKENS)),
                )
        self._last = _Reading(request, read, thought, usage.output_tokens)


def _added(old: ModelRequest, new: ModelRequest) -> tuple[Message, ...] | None:
    """The messages that the new request has more, or None if it differs in any other way."""
    count = len(old.messages)
    same = (old.model, old.tools, old.messages) == (new.model, new.tools, new.messages[:count])
    return new.messages[count:] if same else None


def _fewest(messages: Iterable[Message]) -> int:
    blocks = (block for message in messages for block in message.blocks)
    return sum(fewest_tokens(b.text) for b in blocks if isinstance(b, TextBlock | ToolResultBlock))

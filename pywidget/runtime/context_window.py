"""Learns how much a model can read, from its refusals and from the usage that it reports."""

from collections.abc import Iterable
from contextlib import aclosing
from dataclasses import dataclass

from ..errors import AgentError, Code
from ..memory.overflow import SMALLEST_WINDOW_TOKENS, is_overflow, window_in
from ..memory.tokens import estimate_message, estimate_request, fewest_tokens
from ..ports import Model, ModelStream
from ..protocol.messages import Message, TextBlock, ToolResultBlock
from ..protocol.stream import MessageStop, ModelRequest, RunContext, Usage

# Some servers report a placeholder.
_MIN_BELIEVABLE_TOKENS = 200
# The providers behind one router count a little differently.
_SHORTFALL = 0.1
# Real tokens for each estimated one, at the very most.
_ESTIMATE_MARGIN = 3


@dataclass(frozen=True, slots=True)
class _Reading:
    """A request, and how many tokens it has by the server's counts."""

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
        self._most_read: dict[str | None, float] = {}
        self._counts_all = True

    def forget(self) -> None:
        """For when the user has been told to enlarge it."""
        self.tokens = self._last = None

    async def stream(self, model: Model, request: ModelRequest, context: RunContext) -> ModelStream:
        """A reply to a request that the server has cut ends as an overflow."""
        try:
            async with aclosing(model.stream(request, context)) as events:
                async for event in events:
                    if isinstance(event, MessageStop) and event.usage and self._counts_all:
                        self._check(request, event.usage)
                    yield event
        except AgentError as error:
            if is_overflow(error):
                self.tokens = error.context_tokens or window_in(error.message) or self.tokens
            raise

    def _check(self, request: ModelRequest, usage: Usage) -> None:
        read = usage.input_tokens
        fewest, thought = self._expected(request, read)
        most = self._most_read[request.model] = max(read, self._most_read.get(request.model, 0))
        self._last = _Reading(request, max(read, fewest), thought, usage.output_tokens)
        # A server that cuts within a message fills its window, which is mostly a power of two.
        full = read >= SMALLEST_WINDOW_TOKENS and round(read).bit_count() == 1
        if read >= fewest * (1 - _SHORTFALL) and not (
            full and estimate_request(request) > read * 1.2
        ):
            return
        sent = max(estimate_request(request), round(fewest))
        if not _could_be_cut(request, read, most):
            # It counts only what was not in its cache, or nothing at all.
            self._counts_all = False
        elif read >= _MIN_BELIEVABLE_TOKENS and sent > SMALLEST_WINDOW_TOKENS:
            self._last = None
            raise AgentError(
                Code.CONTEXT_WINDOW_EXCEEDED,
                f"The model's server read only {read:.0f} of about {sent} tokens.",
                context_tokens=round(max(most, SMALLEST_WINDOW_TOKENS)),
            )

    def _expected(self, request: ModelRequest, read: float) -> tuple[float, float]:
        """The fewest tokens that a request can have, and how many may be this turn's reasoning."""
        last = self._last
        if not last or (added := _added(last.request, request)) is None:
            fewest = _fewest(request, request.messages)
            return fewest, max(read - fewest, 0) if request.messages[-1].role == "tool" else 0
        # A request that has only grown cannot have fewer tokens than it had.
        grown = last.tokens + _fewest_in(added)
        if any(message.role == "user" for message in added):
            return grown - last.thought_tokens, 0
        return grown, last.thought_tokens + last.written_tokens


def _could_be_cut(request: ModelRequest, read: float, most_read: float) -> bool:
    """A server that cuts drops messages only until the rest fits, and the instructions last."""
    instructions = [message for message in request.messages if message.role == "system"]
    sizes = (estimate_message(each) for each in request.messages if each.role != "system")
    least = min(_fewest(request, instructions), SMALLEST_WINDOW_TOKENS // 2)
    return read >= max(least, most_read - max(sizes, default=0) * _ESTIMATE_MARGIN)


def _added(old: ModelRequest, new: ModelRequest) -> tuple[Message, ...] | None:
    """The messages that the new request has more, or None if it differs in any other way."""
    count = len(old.messages)
    same = (old.model, old.tools, old.messages) == (new.model, new.tools, new.messages[:count])
    return new.messages[count:] if same else None


def _fewest(request: ModelRequest, messages: Iterable[Message]) -> int:
    return _fewest_in(messages) + sum(fewest_tokens(tool.description) for tool in request.tools)


def _fewest_in(messages: Iterable[Message]) -> int:
    blocks = (block for message in messages for block in message.blocks)
    return sum(fewest_tokens(b.text) for b in blocks if isinstance(b, TextBlock | ToolResultBlock))

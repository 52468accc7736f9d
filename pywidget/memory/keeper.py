"""Decides, before each model call of a run, whether to summarise first."""

import re
from collections.abc import Awaitable, Callable, Sequence
from itertools import accumulate
from typing import Protocol

from ..errors import AgentError, Code
from ..messages import Message, TextBlock, new_id
from .prompt import summary_request
from .settings import MemorySettings
from .summary import SUMMARY_ID_KIND, Summary
from .tokens import clip
from .window import Sizes, Window

_NEAR = 0.9
# A summary costs a model call. Unless it leaves room under the threshold, or at least replaces a
# good share of the request, the next step would need another, and so would every step after that.
_ROOMY = 0.85
_WORTHWHILE = 0.25
_MIN_PART_TOKENS = 300

# Providers, and the servers that pass their errors on, have no common code for it.
_OVERFLOW = re.compile(
    r"context[ _](length|size|window|limit)|prompt is too long|input is too long"
    r"|input token count|maximum prompt length|exceeded model token limit",
    re.IGNORECASE,
)


def is_overflow(error: AgentError) -> bool:
    return error.code == Code.CONTEXT_WINDOW_EXCEEDED or (
        error.code == Code.MODEL_FAILED and bool(_OVERFLOW.search(error.message))
    )


class History(Protocol):
    @property
    def messages(self) -> tuple[Message, ...]: ...

    def remember(self, summary: Summary) -> None: ...

    def warn(self, message: str) -> None: ...


class Keeper:
    def __init__(
        self,
        settings: MemorySettings,
        history: History,
        ask: Callable[[tuple[Message, ...], str | None], Awaitable[str]],
        fixed_tokens: int,
    ) -> None:
        """`fixed_tokens` is for what every request holds: instructions and tool definitions."""
        self._settings = settings
        self._history = history
        self._ask = ask
        self._fixed_tokens = fixed_tokens
        self._sizes = Sizes(settings.max_tool_result_tokens)
        self._threshold = settings.summary_trigger_tokens * _NEAR
        self._explained = False

    def messages(self) -> tuple[Message, ...]:
        return tuple(map(self._sizes.clipped, Window(self._history.messages).messages()))

    async def compact_if_due(self) -> None:
        settings, window = self._settings, Window(self._history.messages)
        if (total := self._total(window)) < self._threshold:
            return
        cuts = window.cuts(settings.max_context_messages)
        older = self._replaceable(window, cuts)
        if total - older > settings.summary_trigger_tokens and not self._explained:
            self._explained = True
            self._history.warn(
                f"No summary can bring this conversation under {settings.summary_trigger_tokens} "
                f"tokens: the instructions, the tools and the last "
                f"{settings.max_context_messages} messages alone come to about {total - older}."
            )
        if older < total * _WORTHWHILE and total - older > self._threshold * _ROOMY:
            return
        try:
            await self._summarise(window, cuts, settings.summary_trigger_tokens)
        except Exception as error:
            self._threshold = total / (1 - _WORTHWHILE)
            self._history.warn(f"The summary failed, so the model gets the messages whole. {error}")

    async def compact_after(self, overflow: AgentError) -> None:
        """The provider has refused the request, so keep only what the next step needs."""
        window = Window(self._history.messages)
        cuts = window.cuts(keep=1)
        if not self._replaceable(window, cuts):
            raise self.too_long(overflow, "there is nothing left to summarise")
        # The summary model may have the same window, which the whole request did not fit.
        room = min(self._total(window) // 3, self._settings.summary_trigger_tokens)
        try:
            await self._summarise(window, cuts, max(room, _MIN_PART_TOKENS))
        except AgentError as error:
            raise self.too_long(overflow, f"summarising it failed ({error})") from error

    def too_long(self, overflow: AgentError, why: str) -> AgentError:
        total = self._total(Window(self._history.messages))
        return AgentError(
            Code.CONTEXT_WINDOW_EXCEEDED,
            f"The conversation is too long for the model, and {why}. It is about {total} tokens, "
            f"{self._fixed_tokens} of them instructions and tools. Start a new conversation, send "
            f"less at once, or use a model with a larger context. ({overflow})",
        )

    def _total(self, window: Window) -> int:
        return self._fixed_tokens + self._sizes.tokens(window.messages())

    def _replaceable(self, window: Window, cuts: Sequence[int]) -> int:
        older = window.recent[: cuts[-1]] if cuts else ()
        return self._sizes.tokens([message for message in older if not window.is_pinned(message)])

    async def _summarise(self, window: Window, cuts: Sequence[int], room: int) -> None:
        """In parts that fit `room`, each kept as soon as it is done."""
        limit = self._settings.max_memory_tokens
        notes, start = window.summary.text if window.summary else "", 0
        up_to = [0, *accumulate(self._sizes.tokens([message]) for message in window.recent)]
        for cut, following in zip(cuts, [*cuts[1:], None], strict=True):
            if following and up_to[following] - up_to[start] <= room:
                continue
            # Pinned questions go in too: the current one stops being pinned with the next turn.
            part = [self._sizes.clipped(m) for m in window.recent[start:cut] if m.role != "system"]
            request = summary_request(notes, part, limit, room)
            notes = clip((await self._ask(request, self._settings.summary_model)).strip(), limit)
            if not notes:
                raise AgentError(Code.MODEL_FAILED, "The summary model wrote no text.")
            message = Message(new_id(SUMMARY_ID_KIND), "system", (TextBlock(notes),))
            self._history.remember(Summary(message, window.recent[cut].id))
            start = cut

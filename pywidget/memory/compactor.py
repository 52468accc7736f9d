"""Decides, before each model call of a run, whether to summarise first."""

from collections.abc import Awaitable, Callable, Sequence
from dataclasses import replace
from itertools import accumulate
from typing import Protocol

from ..errors import AgentError, Code
from ..protocol.messages import Message, SummaryMessage, TextBlock, new_id
from .overflow import input_room, larger_context
from .prompt import summary_request
from .settings import MemorySettings
from .summary import InterimSummary, Summary
from .tokens import clip
from .window import Sent, Sizes, Window

_NEAR = 0.9
# A summary costs a model call. Unless it leaves room under the threshold, or at least replaces a
# good share of the request, the next step would need another, and so would every step after that.
_ROOMY = 0.85
_WORTHWHILE = 0.25
_MIN_PART_TOKENS = 300
_MIN_RESULT_TOKENS = 100
_NOTHING_LEFT = "there is nothing left to summarise"


class History(Protocol):
    @property
    def messages(self) -> tuple[Message, ...]: ...

    def remember(self, summary: Summary) -> None: ...

    def warn(self, message: str) -> None: ...


class Asides(Protocol):
    """What is sent along with the messages."""

    def sizes(self, history: tuple[Message, ...]) -> Callable[[str], int]: ...

    def forget_earlier(self, history: tuple[Message, ...]) -> None: ...


class Compactor:
    _threshold: float

    def __init__(
        self,
        settings: MemorySettings,
        history: History,
        ask: Callable[[tuple[Message, ...], str | None], Awaitable[str]],
        fixed_tokens: int,
        asides: Asides,
        context_tokens: int | None,
    ) -> None:
        """`fixed_tokens` is for what every request holds: instructions and tool definitions.
        `context_tokens` is the model's window, if known."""
        self._given = settings
        self._history = history
        self._ask = ask
        self._fixed_tokens = fixed_tokens
        self._asides = asides
        self._explained = False
        self._follow(context_tokens)

    def messages(self) -> tuple[Message, ...]:
        return self._sent.follow(self._history.messages).messages

    async def compact_if_due(self) -> None:
        if self._fixed_tokens + self._sent.follow(self._history.messages).tokens < self._threshold:
            return
        settings, window = self._settings, Window(self._history.messages)
        if (total := self._total_without_old_asides(window)) < self._threshold * _ROOMY:
            return
        cuts = window.cuts(keep := self._messages_to_keep(window))
        older = self._replaceable(window, cuts)
        if total - older > self._given.summary_trigger_tokens and not self._explained:
            self._explained = True
            self._history.warn(
                f"No summary can bring this conversation under {self._given.summary_trigger_tokens}"
                f" tokens: the instructions, the tools and the last {keep} messages alone come to "
                f"about {total - older}."
            )
        if older < total * _WORTHWHILE and total - older > self._threshold * _ROOMY:
            return
        try:
            await self._summarise(window, cuts, settings.summary_trigger_tokens)
        except Exception as error:
            self._threshold = total / (1 - _WORTHWHILE)
            self._history.warn(f"The summary failed, so the model gets the messages whole. {error}")

    async def compact_after(self, overflow: AgentError, context_tokens: int | None) -> None:
        """The request did not fit, so keep only what the next step needs. Raises unless that
        makes it smaller."""
        window = Window(self._history.messages)
        refused = self._total(window)
        if context_tokens != self._context_tokens:
            self._follow(context_tokens)
        if context_tokens and self._fixed_tokens >= context_tokens:
            raise self.too_long(overflow, "no summary can help")
        goal = min(refused * (1 - _WORTHWHILE), self._threshold)
        if self._total_without_old_asides(window) <= goal:
            return
        if self._replaceable(window, cuts := window.cuts(keep=1)):
            # The summary model may have the same window, which the whole request did not fit.
            room = min(refused // 3, self._settings.summary_trigger_tokens)
            try:
                await self._summarise(window, cuts, max(room, _MIN_PART_TOKENS))
            except AgentError as error:
                raise self.too_long(overflow, f"summarising it failed ({error})") from error
        else:
            self._clip_results(window, goal)
            if self._total(window) >= refused:
                why = "summarising it did not help" if window.summary else _NOTHING_LEFT
                raise self.too_long(overflow, why)

    def too_long(self, overflow: AgentError, why: str) -> AgentError:
        total, fixed = self._total(Window(self._history.messages)), self._fixed_tokens
        context = self._context_tokens
        larger = larger_context(total)
        if context and fixed > input_room(context):
            problem = (
                f"The instructions and tools alone take about {fixed} tokens, and the model's "
                f"context has {context}. {larger}"
            )
        else:
            problem = (
                f"The conversation is too long for the model, and {why}. It is about {total} "
                f"tokens, {fixed} of them instructions and tools. Start a new conversation, or "
                f"send less at once. {larger}"
            )
        return AgentError(Code.CONTEXT_WINDOW_EXCEEDED, f"{problem} ({overflow})")

    def _follow(self, context_tokens: int | None) -> None:
        """A small window lowers the settings. A large one does not raise them, since they also
        bound the bill."""
        self._context_tokens, settings = context_tokens, self._given
        if (
            context_tokens
            and (room := input_room(context_tokens)) < settings.summary_trigger_tokens
        ):
            free = max(room - self._fixed_tokens, 2 * _MIN_RESULT_TOKENS)
            settings = replace(
                settings,
                summary_trigger_tokens=room,
                max_memory_tokens=min(settings.max_memory_tokens, free // 4),
                max_tool_result_tokens=min(settings.max_tool_result_tokens, free // 2),
            )
        self._settings = settings
        self._measure(settings.max_tool_result_tokens)
        self._threshold = settings.summary_trigger_tokens * _NEAR

    def _messages_to_keep(self, window: Window) -> int:
        """In a small window, the usual number could fill it by themselves."""
        wanted = self._settings.max_context_messages
        if self._settings.summary_trigger_tokens == self._given.summary_trigger_tokens:
            return wanted
        room = (self._settings.summary_trigger_tokens - self._fixed_tokens) // 3
        sizes = accumulate(self._sizes.tokens([each]) for each in window.recent[::-1][:wanted])
        return max(sum(size <= room for size in sizes), 1)

    def _clip_results(self, window: Window, goal: float) -> None:
        """The results of one step can be too much together."""
        limit = self._sizes.max_tool_result_tokens
        while self._total(window) > goal and (limit := limit // 2) >= _MIN_RESULT_TOKENS:
            self._measure(limit)

    def _measure(self, max_tool_result_tokens: int) -> None:
        self._sizes = Sizes(max_tool_result_tokens, self._asides.sizes(self._history.messages))
        self._sent = Sent(self._sizes)

    def _total_without_old_asides(self, window: Window) -> int:
        """They were kept only for the provider's cache, so they are the first to go."""
        self._asides.forget_earlier(self._history.messages)
        self._measure(self._sizes.max_tool_result_tokens)
        return self._total(window)

    def _total(self, window: Window) -> int:
        return self._fixed_tokens + self._sizes.tokens(window.messages())

    def _replaceable(self, window: Window, cuts: Sequence[int]) -> int:
        older = window.recent[: cuts[-1]] if cuts else ()
        return self._sizes.tokens([message for message in older if not window.is_pinned(message)])

    async def _summarise(self, window: Window, cuts: Sequence[int], room: int) -> None:
        """In parts that fit `room`, each kept as soon as it is done."""
        limit = self._settings.max_memory_tokens
        if self._context_tokens:
            # The notes so far go in too, and quoting a part as JSON makes it longer.
            room = min(room, input_room(self._context_tokens) // 2)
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
            message = SummaryMessage(new_id(SummaryMessage.ID_KIND), "system", (TextBlock(notes),))
            kind = InterimSummary if following else Summary
            self._history.remember(kind(message, window.recent[cut].id))
            start = cut

"""The reply that the model is writing: shown as it grows, and saved as it does."""

import asyncio
from collections.abc import Callable

from ..protocol.messages import ReasoningBlock, TextBlock
from .state import StateStore, StreamingAssistant

SAVE_SECONDS = 0.5
"""A page can close at any time, and then this much of the reply is lost."""


class PartialReply:
    def __init__(self, state: StateStore, save: Callable[[], object]) -> None:
        self._state = state
        self._save = save
        self._shown: StreamingAssistant | None = None
        self._new: list[tuple[str, str, str]] = []
        self._timer: asyncio.TimerHandle | None = None

    @property
    def value(self) -> StreamingAssistant | None:
        if not self._new:
            return self._shown
        old = self._shown or StreamingAssistant()
        content, reasoning, code = map("".join, zip(*self._new, strict=True))
        code = (old.code_arguments or "") + code
        return StreamingAssistant(old.content + content, old.reasoning + reasoning, code or None)

    @property
    def blocks(self) -> tuple[ReasoningBlock | TextBlock, ...]:
        so_far = self.value or StreamingAssistant()
        written = ReasoningBlock(so_far.reasoning), TextBlock(so_far.content)
        return tuple(block for block in written if block.text)

    def add(self, content: str = "", reasoning: str = "", code: str = "") -> None:
        """Pieces that arrive together are shown together, since showing copies all the text."""
        loop = asyncio.get_running_loop()
        self._timer = self._timer or loop.call_later(SAVE_SECONDS, self._save_now)
        self._new.append((content, reasoning, code))
        if not self._shown:
            self.show()
        elif len(self._new) == 1:
            loop.call_soon(self.show)

    def show(self) -> None:
        if self._new:
            self._shown, self._new = self.value, []
            self._state.update(streaming_assistant=self._shown)

    def clear(self) -> None:
        self._shown, self._new = None, []
        if self._timer:
            self._timer.cancel()
            self._timer = None

    def _save_now(self) -> None:
        self._timer = None
        self._save()

"""When a turn saves."""

import asyncio
from collections.abc import Callable

from ..conversation.save_queue import Save
from ..conversation.writer import ConversationWriter
from .partial import SAVE_SECONDS

STEP_SECONDS = 0.1
FIRST_REQUEST_SECONDS = 2.0
_LONGEST_REQUEST_SECONDS = 16.0


class TurnSaves:
    def __init__(
        self,
        writer: ConversationWriter,
        on_question_kept: Callable[[], object],
    ) -> None:
        self._writer = writer
        self._on_question_kept: Callable[[], object] | None = on_question_kept
        self._timer: asyncio.TimerHandle | None = None
        self._due = 0.0
        self._steps: list[float] = []
        """When those that are unsaved were made."""
        self._request_delay = FIRST_REQUEST_SECONDS

    def now(self) -> Save:
        if self._timer:
            self._timer.cancel()
            self._timer = None
        self._steps = []
        save = self._writer.save()
        save.add_done_callback(self._after_save)
        self._writer.save_on_device().add_done_callback(self._after_save)
        return save

    def after_step(self) -> None:
        """For a step that changed nothing elsewhere. Quick ones then share a save, which waits
        for a pause, but no longer than that of a reply's text does."""
        self._steps.append(asyncio.get_running_loop().time())
        self._within(STEP_SECONDS)

    def after_more_text(self) -> None:
        """A request sends the whole reply again, so those grow further apart."""
        self._writer.save_on_device()
        if not self._timer:
            self._within(self._request_delay)
            self._request_delay = min(2 * self._request_delay, _LONGEST_REQUEST_SECONDS)

    def _within(self, seconds: float) -> None:
        loop = asyncio.get_running_loop()
        if self._timer:
            if self._due <= loop.time() + seconds:
                return
            self._timer.cancel()
        self._timer, self._due = loop.call_later(seconds, self._on_timer), loop.time() + seconds

    def _on_timer(self) -> None:
        self._timer, steps = None, self._steps
        due = min(steps[-1] + STEP_SECONDS, steps[0] + SAVE_SECONDS) if steps else 0
        if due > self._due:
            self._within(due - asyncio.get_running_loop().time())
        else:
            self.now()

    def _after_save(self, save: Save) -> None:
        if not (save.cancelled() or save.result()) and (tell := self._on_question_kept):
            self._on_question_kept = None
            tell()

"""How the tabs of one browser follow each other's changes to a conversation."""

import asyncio
from collections.abc import Callable
from dataclasses import dataclass

from ..protocol.messages import Conversation
from .changes import Change

HEARTBEAT_SECONDS = 2.0
# A tab that has crashed says nothing more, and its running calls then have an unknown outcome.
_SILENCE_SECONDS = 2.5 * HEARTBEAT_SECONDS


@dataclass(frozen=True, slots=True)
class News:
    """It is sent only once its change is stored, so a tab that opens later misses nothing."""

    conversation: Conversation
    change: Change
    previous_tip: str | None = None
    """A tab that shows this branch moves along to the change's."""
    running: bool = False
    """Whether the sender has a turn under way."""
    all_saved: bool = False
    """Whether the store has all that the sender has added. If not, some is only in the outbox."""
    deleted: bool = False
    asks: bool = False
    """The sender has just opened the conversation, and asks whether a turn is under way."""


class Presence:
    """Whether a conversation has a turn under way, in this tab or in another."""

    def __init__(self, announce: Callable[[], object], on_silence: Callable[[], object]) -> None:
        self._announce = announce
        self._on_silence = on_silence
        self._turns = 0
        self._heartbeat: asyncio.TimerHandle | None = None
        self._silence: asyncio.TimerHandle | None = None

    @property
    def here(self) -> bool:
        return self._turns > 0

    @property
    def elsewhere(self) -> bool:
        return self._silence is not None

    def begin_turn(self) -> None:
        self._turns += 1
        self._heartbeat = self._heartbeat or self._next_beat()

    def end_turn(self) -> None:
        """A stopped turn can still be saving when the next begins, so they are counted."""
        self._turns -= 1
        if self._heartbeat and not self._turns:
            self._heartbeat.cancel()
            self._heartbeat = None
            self._announce()

    def hear(self, running: bool) -> None:
        if self._silence:
            self._silence.cancel()
        later = asyncio.get_running_loop().call_later
        self._silence = later(_SILENCE_SECONDS, self._fall_silent) if running else None

    def _next_beat(self) -> asyncio.TimerHandle:
        return asyncio.get_running_loop().call_later(HEARTBEAT_SECONDS, self._beat)

    def _beat(self) -> None:
        self._heartbeat = self._next_beat()
        self._announce()

    def _fall_silent(self) -> None:
        self._silence = None
        self._on_silence()

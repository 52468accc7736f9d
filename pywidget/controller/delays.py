"""Says in the state why nothing arrives from the model."""

import asyncio
import time

from .state import Delay, StateStore, Status

SLOW_SECONDS = 5.0


class Delays:
    def __init__(self, state: StateStore) -> None:
        self._state = state
        self._heard_at = time.monotonic()
        self._timer = asyncio.get_running_loop().call_later(SLOW_SECONDS, self._check)

    def note_progress(self) -> None:
        """It runs for each word of an answer, so it leaves the timer alone."""
        self._heard_at = time.monotonic()
        if self._state.value.delay:
            self._state.update(delay=None)

    def note_pause(self, reason: Delay, seconds: float) -> None:
        """The reason stays on screen until the next request has had its usual time."""
        self._heard_at = time.monotonic() + seconds
        self._state.update(delay=reason)

    def close(self) -> None:
        self._timer.cancel()

    def _check(self) -> None:
        left = self._heard_at + SLOW_SECONDS - time.monotonic()
        if left <= 0 and self._state.value.status is Status.STREAMING:
            self._state.update(delay="model-slow")
        wait = left if left > 0 else SLOW_SECONDS
        self._timer = asyncio.get_running_loop().call_later(wait, self._check)

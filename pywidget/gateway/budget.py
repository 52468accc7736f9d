"""The memory that the bodies of requests and responses share in one process.

A request holds only the bytes that have arrived. When memory runs out, transfers that have lasted
more than a few seconds are ended to make room, oldest first. So slow clients cannot keep the
budget full: that takes sending all of it anew every few seconds.
"""

import time
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from ..errors import Code
from .limits import GatewayLimits
from .refusal import RefusedError

SLOW_AFTER_SECONDS = 5

_USERS_TO_FILL_THE_SMALL_POOL = 256


class _Pool:
    def __init__(self, size: int, share: int) -> None:
        self.share = share
        """The most that one user can hold."""
        self.free = size
        self._held: Counter[str] = Counter()

    def share_left(self, user_id: str) -> int:
        return self.share - self._held[user_id]

    def add(self, user_id: str, size: int) -> None:
        self.free -= size
        self._held[user_id] += size
        if not self._held[user_id]:
            del self._held[user_id]


class BodyBudget:
    """Ordinary requests have a pool of their own, which large ones cannot fill."""

    def __init__(self, limits: GatewayLimits) -> None:
        size = limits.max_buffered_bytes
        self.small = _Pool(size // 2, size // 2 // _USERS_TO_FILL_THE_SMALL_POOL)
        # Twice, because the widget saves a question while it sends it to the model.
        self.large = _Pool(size, min(2 * limits.max_body_bytes, size * 4 // 5))
        self.transfers: dict[Hold, tuple[float, Callable[[], None]]] = {}
        """Oldest first, each with the time from which it counts as slow, and how to end it."""

    @contextmanager
    def hold(self, user_id: str) -> Iterator["Hold"]:
        hold = Hold(self, user_id)
        try:
            yield hold
        finally:
            hold.release()


class Hold:
    """One request's part of the budget."""

    def __init__(self, budget: BodyBudget, user_id: str) -> None:
        self._budget = budget
        self._user_id = user_id
        self._pool = budget.small
        self.size = 0

    def check_room(self, size: int) -> None:
        """Refuses the request if it could not hold that much now. It reserves nothing."""
        self._find_room(size)

    def resize(self, size: int) -> None:
        """Refuses the request if there is no room."""
        pool, size, displaced = self._find_room(size)
        for other in displaced:
            _, end = self._budget.transfers.pop(other)
            other.release()
            end()
        self.release()
        self._pool, self.size = pool, size
        pool.add(self._user_id, size)

    def release(self) -> None:
        self._pool.add(self._user_id, -self.size)
        self.size = 0

    @contextmanager
    def waiting_for_client(self, end: Callable[[], None]) -> Iterator[None]:
        """Meanwhile, `end` is called if the transfer is slow and its memory is needed."""
        budget = self._budget
        budget.transfers[self] = time.monotonic() + SLOW_AFTER_SECONDS, end
        try:
            yield
        finally:
            budget.transfers.pop(self, None)

    def _find_room(self, size: int) -> tuple[_Pool, int, list["Hold"]]:
        """The pool, how much of it to take, and the slow transfers that have to end for that."""
        small, large = self._budget.small, self._budget.large
        if size - self._held_in(small) <= min(small.free, small.share_left(self._user_id)):
            return small, size, []
        # A body that the other limits allow can always be served, though perhaps only alone.
        size = min(size, large.share)
        growth = size - self._held_in(large)
        if growth <= large.share_left(self._user_id):
            lacking, displaced = growth - large.free, []
            for other in self._older_slow_transfers():
                if lacking <= 0:
                    break
                if held := other._held_in(large):
                    displaced.append(other)
                    lacking -= held
            if lacking <= 0:
                return large, size, displaced
        message = "The server is busy with other large requests. Ask again in a moment."
        raise RefusedError(429, Code.RATE_LIMITED, message, {"Retry-After": "5"})

    def _held_in(self, pool: _Pool) -> int:
        return self.size if pool is self._pool else 0

    def _older_slow_transfers(self) -> Iterator["Hold"]:
        now = time.monotonic()
        for other, (slow_from, _) in self._budget.transfers.items():
            if other is self or slow_from > now:
                return
            yield other

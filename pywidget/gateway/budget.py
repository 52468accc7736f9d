"""The memory that the bodies of requests and responses share in one process."""

from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from ..errors import Code
from .limits import GatewayLimits
from .refusal import RefusedError

_USERS_TO_FILL_THE_SMALL_POOL = 256

Hold = Callable[[int], None]
"""Sets how many bytes a request holds, or refuses it."""


class _Pool:
    def __init__(self, size: int, share: int) -> None:
        self.share = share
        self._free = size
        self._held: Counter[str] = Counter()

    def has_room(self, user_id: str, size: int) -> bool:
        return size <= min(self._free, self.share - self._held[user_id])

    def add(self, user_id: str, size: int) -> None:
        self._free -= size
        self._held[user_id] += size
        if not self._held[user_id]:
            del self._held[user_id]


class BodyBudget:
    """Ordinary requests have a pool of their own, which large ones cannot fill."""

    def __init__(self, limits: GatewayLimits) -> None:
        size = limits.max_buffered_bytes
        self._small = _Pool(size // 2, size // 2 // _USERS_TO_FILL_THE_SMALL_POOL)
        # The widget saves a conversation while it sends it to the model.
        self._large = _Pool(size, min(2 * limits.max_body_bytes, size * 4 // 5))

    @contextmanager
    def hold(self, user_id: str) -> Iterator[Hold]:
        pool, held = self._small, 0

        def resize(size: int) -> None:
            nonlocal pool, held
            pool.add(user_id, -held)
            held = 0
            if self._small.has_room(user_id, size):
                pool = self._small
            else:
                # Whatever the other limits allow can be served, if only on its own.
                pool, size = self._large, min(size, self._large.share)
            if not pool.has_room(user_id, size):
                message = "The server is busy with other large requests. Ask again in a moment."
                raise RefusedError(429, Code.RATE_LIMITED, message, {"Retry-After": "5"})
            pool.add(user_id, held := size)

        try:
            yield resize
        finally:
            pool.add(user_id, -held)

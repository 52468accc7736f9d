"""How many requests each user has made to this process in the current minute."""

import math
import time
from collections import Counter

from ..errors import Code
from .refusal import RefusedError


class RequestRate:
    def __init__(self, per_minute: int) -> None:
        self._per_minute = per_minute
        self._counts: Counter[str] = Counter()
        self._renews_at = -math.inf

    def count(self, user_id: str) -> None:
        if (now := time.monotonic()) >= self._renews_at:
            self._counts.clear()
            self._renews_at = now + 60
        self._counts[user_id] += 1
        if self._counts[user_id] > self._per_minute:
            seconds = math.ceil(self._renews_at - now)
            message = f"The limit is {self._per_minute} requests a minute. Wait {seconds} seconds."
            raise RefusedError(429, Code.RATE_LIMITED, message, {"Retry-After": str(seconds)})

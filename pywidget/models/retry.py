"""When to ask a busy provider again."""

import math
import time
from collections.abc import Mapping
from contextlib import suppress
from email.utils import parsedate_to_datetime
from typing import Any

from ..errors import AgentError

_BACKOFF_SECONDS = (0.5, 1.0, 2.0)
_MAX_WAIT_SECONDS = 60
_BUSY_TYPES = ("overloaded_error", "rate_limit_error", "api_error")


class Busy(Exception):  # noqa: N818 (never leaves this package)
    """A failure that another attempt may not meet."""

    def __init__(self, error: AgentError, headers: Mapping[str, str]) -> None:
        self.error = error
        self.retry_after = headers.get("retry-after", "")

    @staticmethod
    def is_reported_in(failure: Any) -> bool:
        """A provider that has already sent status 200 can only say so in the stream."""
        match failure:
            case {"error": {"type": kind}} if kind in _BUSY_TYPES:
                return True
            case {"error": {"code": int(status)}}:
                return status == 429 or 500 <= status < 600
        return False


def delay_before_retry(busy: Busy, retries: int) -> float:
    """Raises the provider's error when there is no point in waiting."""
    error, asked = busy.error, _seconds(busy.retry_after)
    if asked is not None and asked > _MAX_WAIT_SECONDS:
        message = f"{error.message} It asks to be left for {asked:.0f} seconds."
        raise AgentError(error.code, message, status=error.status) from None
    if retries == len(_BACKOFF_SECONDS):
        raise error from None
    return _BACKOFF_SECONDS[retries] if asked is None else max(asked, 0)


def _seconds(retry_after: str) -> float | None:
    """The header is a number of seconds, or a date."""
    with suppress(ValueError):
        return seconds if math.isfinite(seconds := float(retry_after)) else None
    with suppress(ValueError, OverflowError):
        return parsedate_to_datetime(retry_after).timestamp() - time.time()
    return None

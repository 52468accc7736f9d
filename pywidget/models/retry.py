"""When to ask a busy provider again."""

import math
import time
from contextlib import suppress
from email.utils import parsedate_to_datetime

from ..errors import AgentError

_BACKOFF_SECONDS = (0.5, 1.0, 2.0)
_MAX_WAIT_SECONDS = 60


def delay_before_retry(error: AgentError, retry_after: str, retries: int) -> float:
    """Raises the provider's error when there is no point in waiting."""
    asked = _seconds(retry_after)
    if error.retryable and asked is not None and asked > _MAX_WAIT_SECONDS:
        message = f"{error.message} It asks to be left for {asked:.0f} seconds."
        raise AgentError(error.code, message, status=error.status) from None
    if not error.retryable or retries == len(_BACKOFF_SECONDS):
        raise error from None
    return _BACKOFF_SECONDS[retries] if asked is None else max(asked, 0)


def _seconds(retry_after: str) -> float | None:
    """The header is a number of seconds, or a date."""
    with suppress(ValueError):
        return seconds if math.isfinite(seconds := float(retry_after)) else None
    with suppress(ValueError, OverflowError):
        return parsedate_to_datetime(retry_after).timestamp() - time.time()
    return None

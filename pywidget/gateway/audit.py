"""One line of JSON for each model call and tool call. It holds no message, argument or result."""

import logging
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any
from uuid import uuid4

from ..errors import AgentError, Code
from ..protocol.json_codec import dumps
from ..tools import User
from .bodies import CallBody, StreamBody

logger = logging.getLogger("pywidget.gateway")

_MAX_VALUE_CHARACTERS = 128


@contextmanager
def audited(event: str, user: User, body: CallBody | StreamBody) -> Iterator[dict[str, Any]]:
    """Gives the line's fields, to add to. Its `outcome` is "cancelled" until it is set."""
    line: dict[str, Any] = {
        "event": event,
        "user": user.id,
        "trace_id": (body.trace_id or "").strip() or f"server-{uuid4().hex}",
        "conversation_id": body.conversation_id,
        "outcome": "cancelled",
    }
    # A model call frees its request long before it ends.
    del body
    started = time.monotonic()
    try:
        yield line
    except Exception as error:
        line["outcome"] = error.code if isinstance(error, AgentError) else Code.SERVER_FAILED
        raise
    finally:
        line["duration_ms"] = round((time.monotonic() - started) * 1000)
        # The client chooses the ids, and could fill a disk with them.
        short = {k: v[:_MAX_VALUE_CHARACTERS] if type(v) is str else v for k, v in line.items()}
        failed = isinstance(line["outcome"], Code)
        logger.log(logging.WARNING if failed else logging.INFO, "%s", dumps(short))

"""What bounds a request, a user and the bill."""

from dataclasses import dataclass

from ..limits import check_counts
from ..wire import LISTED_CONVERSATIONS


@dataclass(frozen=True, slots=True)
class GatewayLimits:
    max_body_bytes: int = 64 * 2**20
    """Above the widget's largest message: four images of 8 MiB, in base64."""
    max_requests_per_minute: int = 600
    """Of one user, in one process."""
    max_output_tokens: int = 8_192
    max_streams_per_user: int = 8
    max_streams: int = 500
    max_daily_tokens_per_user: int = 2_000_000
    max_daily_tokens: int = 20_000_000
    max_call_seconds: int = 600
    """Of one call to the model or to a tool."""
    max_conversations_per_user: int = 10_000
    max_listed_conversations: int = LISTED_CONVERSATIONS
    heartbeat_seconds: int = 15
    shutdown_seconds: int = 20
    """How long answers may go on once the server has been told to stop."""

    def __post_init__(self) -> None:
        check_counts(self)

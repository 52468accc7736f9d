"""What bounds a request, a user and the bill."""

from dataclasses import dataclass, fields, replace

from ..limits import check_counts
from ..protocol.silence import MIN_SILENCE_SECONDS
from ..protocol.wire import LISTED_CONVERSATIONS

_ADDRESSES_TO_DRAIN = 200
# Less than this would not cover a short conversation.
_MIN_TOKENS_PER_ADDRESS = 10_000


class _Unset(int):
    """Marks a value that the host did not set, so that `for_mode` can put in its own default."""


@dataclass(frozen=True, slots=True)
class GatewayLimits:
    max_body_bytes: int = _Unset(64 * 2**20)
    """Above the largest message: four images of 8 MiB, in base64."""
    max_requests_per_minute: int = 600
    """Of one user, in one process."""
    max_output_tokens: int = _Unset(8_192)
    max_streams_per_user: int = _Unset(8)
    max_streams: int = 500
    max_daily_tokens_per_user: int = _Unset(2_000_000)
    max_daily_tokens: int = 20_000_000
    max_call_seconds: int = 600
    """Of one call to the model or to a tool, and of the transfer of one body."""
    max_conversations_per_user: int = 10_000
    max_listed_conversations: int = LISTED_CONVERSATIONS
    heartbeat_seconds: int = 15
    shutdown_seconds: int = 20
    """How long answers and writing tools may go on once the server has been told to stop."""
    max_images: int = _Unset(100)
    """In one request to the model."""
    max_buffered_bytes: int = 128 * 2**20
    """Of the large bodies that one process holds at once."""
    max_stall_seconds: int = 15
    """For each further piece of a body to arrive, or to be taken."""
    max_stored_bytes_per_user: int = 2**30
    max_database_seconds: int = 10
    max_conversation_bytes: int = 64 * 2**20
    """Of one conversation's entries, which are in memory together when it is opened."""
    max_silence_seconds: int = MIN_SILENCE_SECONDS
    """For how long nothing at all may come from the model's server."""
    max_ratings_per_user: int = _Unset(1_000)
    max_ratings: int = 20_000
    """Past either number, the oldest ratings are deleted."""

    def __post_init__(self) -> None:
        if self._unset():
            self.for_mode(public=False)  # The copy has plain numbers, and checks them.
        else:
            check_counts(self)

    def for_mode(self, *, public: bool, output_tokens: int | None = None) -> "GatewayLimits":
        """A copy with the mode's defaults, and the model's own limit on output, in the fields
        that the host did not set."""
        defaults = self._public_defaults() if public else {}
        defaults |= {"max_output_tokens": output_tokens} if output_tokens else {}
        unset = self._unset()
        return replace(self, **{name: defaults.get(name, unset[name]) for name in unset})

    def _unset(self) -> dict[str, int]:
        values = {field.name: getattr(self, field.name) for field in fields(self)}
        return {name: int(value) for name, value in values.items() if isinstance(value, _Unset)}

    def _public_defaults(self) -> dict[str, int]:
        """Addresses are cheaper than logins, so it must take hundreds to use anything up."""
        share = max(self.max_daily_tokens // _ADDRESSES_TO_DRAIN, _MIN_TOKENS_PER_ADDRESS)
        return {
            # The widget scales each of a message's four images down to 1 MiB.
            "max_body_bytes": 6 * 2**20,
            "max_images": 8,
            "max_streams_per_user": 2,
            "max_daily_tokens_per_user": share,
            "max_ratings_per_user": max(self.max_ratings // _ADDRESSES_TO_DRAIN, 1),
        }

"""What is read from a store and what is written to one, as the gateway's extension sends them."""

from dataclasses import dataclass, field

from ..protocol.json_codec import OMIT_NONE, Text
from ..protocol.messages import Conversation
from .entries import Entry


@dataclass(frozen=True, slots=True)
class Change:
    """One save: only what is new. Making the same change twice does no harm."""

    entries: tuple[Entry, ...]
    tip: Text | None = field(default=None, metadata=OMIT_NONE)
    """None leaves the active branch as it is."""
    title: str | None = field(default=None, metadata=OMIT_NONE)
    """None leaves the title as it is."""


@dataclass(frozen=True, slots=True)
class Head:
    """All that is stored of a conversation, apart from its entries and blobs."""

    conversation: Conversation
    tip: Text | None

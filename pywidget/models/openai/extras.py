"""What a Chat Completions reply holds beyond its message."""

from dataclasses import dataclass
from typing import Any

from ...shapes import JsonObject


@dataclass(frozen=True, slots=True)
class Extras:
    reasoning_field: str | None = None
    """The name under which the reasoning came. The text itself is in the message."""
    reasoning_details: tuple[Any, ...] = ()
    calls: tuple[JsonObject, ...] = ()
    """Unknown keys of each tool call, such as a thought signature, in the calls' order."""

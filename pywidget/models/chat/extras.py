"""What a Chat Completions reply holds beyond its message."""

from dataclasses import dataclass

from ...protocol.json_codec import JsonObject, read
from ...protocol.stream import check_block_count

_STREAMED = {"reasoning.text": "text", "reasoning.summary": "summary"}


@dataclass(frozen=True, slots=True)
class Extras:
    reasoning_field: str | None = None
    """The name under which the reasoning came. The text itself is in the message."""
    reasoning_details: tuple[JsonObject, ...] = ()
    calls: tuple[JsonObject, ...] = ()
    """Unknown keys of each tool call, such as a thought signature, in the calls' order."""

    @property
    def signed_by_claude(self) -> bool:
        """Other models' signatures hold whatever comes before them, and must always go back."""
        return any(
            detail.get("format", "").startswith("anthropic") for detail in self.reasoning_details
        )


def add_detail(details: list[JsonObject], piece: JsonObject) -> None:
    """A router streams each entry of `reasoning_details` in pieces, with the signature last."""
    piece = {key: value for key, value in piece.items() if value is not None}
    read(str, piece.get("format", ""))
    text_key = _STREAMED.get(piece.get("type", ""))
    place = piece.get("type"), piece.get("index")
    entry = next((e for e in reversed(details) if (e.get("type"), e.get("index")) == place), None)
    # An entry that has its signature is whole, and some routers number every entry 0.
    if entry and text_key and not (entry.get("signature") and piece.get(text_key)):
        text = entry.get(text_key, "") + piece.get(text_key, "")
        entry |= {key: value for key, value in piece.items() if value} | {text_key: text}
    else:
        details.append(piece)
        check_block_count(len(details))

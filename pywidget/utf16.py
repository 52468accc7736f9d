"""Text lengths as JavaScript and the wire count them: in UTF-16 code units."""

_BOM_BYTES = 2


def length(text: str) -> int:
    if text.isascii():
        return len(text)
    return (len(text.encode("utf-16", "surrogatepass")) - _BOM_BYTES) // 2


def join(pieces: list[str]) -> str:
    """Makes one character again of a surrogate pair that was split between two pieces."""
    return "".join(pieces).encode("utf-16", "surrogatepass").decode("utf-16", "surrogatepass")


def prefix(text: str, units: int) -> str:
    """The start of `text`, at most `units` long, without half a character at the end."""
    encoded = text[:units].encode("utf-16", "surrogatepass")
    return encoded[: _BOM_BYTES + 2 * units].decode("utf-16", "ignore")

"""Keeps text from models and tools from being taken as commands by a terminal."""

import json
import re

# Control characters but for tab and newline, and the halves of pairs, which cannot be encoded.
_CONTROLS = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff]")


def harmless(text: str) -> str:
    return _CONTROLS.sub(lambda found: ascii(found[0])[1:-1], text.replace("\r\n", "\n"))


def exact_json(value: object) -> str:
    """JSON in which nothing is invisible, and nothing changes the order of what is around it."""
    text = json.dumps(value, ensure_ascii=False, indent=2)
    return "".join(c if c.isprintable() or c == "\n" else json.dumps(c)[1:-1] for c in text)

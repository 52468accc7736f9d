"""TeX as MathML nodes. In the browser this module arrives in a pack of its own."""

import re
from functools import lru_cache
from html import unescape
from itertools import accumulate
from xml.etree.ElementTree import Element

from latex2mathml.converter import convert_to_element

from ..nodes import Node

# The converter passes on links, styles and colours, with which a formula could load or hide things.
_TAGS = re.compile(
    "m(ath|row|i|n|o|text|space|frac|sqrt|root|style|padded|phantom|sub|sup|subsup"
    "|under|over|underover|table|tr|td)"
)
_ATTRIBUTES = re.compile(
    "accent|accentunder|columnalign|display|displaystyle|fence|form|largeop|linethickness|lspace"
    "|mathvariant|maxsize|minsize|movablelimits|rspace|separator|stretchy|width"
)
_VALUE = re.compile(r"[a-z -]+|\d(\.\d+)?(em|ex|pt|px)?")

_MAX_CHARACTERS = 2000
_MAX_DEPTH = 40
_MAX_BRACES = 12
# Macros, and counts of columns, let a few characters expand without bound.
_EXPANDING = re.compile(
    r"\\((re)?new|provide|[egx]?def(?![a-z])|let(?![a-z])|Declare)|(\*|at\*?\}|column)\s*\{\s*\d{3}"
)


@lru_cache(maxsize=256)
def to_mathml(tex: str, display: str) -> "Node | None":
    """None for what cannot be converted, which is better shown as it was written."""
    braces = accumulate((character == "{") - (character == "}") for character in tex)
    if len(tex) > _MAX_CHARACTERS or max(braces) > _MAX_BRACES or _EXPANDING.search(tex):
        return None
    try:
        # The converter lays out only the starred form as a table without numbers.
        aligned = re.sub(r"\{align(ed)?\}", "{align*}", tex)
        # To TeX a bare % starts a comment, but a model means per cent.
        return _node(convert_to_element(re.sub(r"(?<!\\)%", r"\\%", aligned), display=display), 0)
    except Exception:  # The library's errors have no common base.
        return None


def _node(source: Element, depth: int) -> Node:
    text = unescape(source.text or "")
    if depth > _MAX_DEPTH or re.match(r"\\[a-zA-Z]", text):
        raise ValueError("The formula is too deep, or has an unknown command.")
    attributes = {
        name: value
        for name, value in source.attrib.items()
        if _ATTRIBUTES.fullmatch(name) and _VALUE.fullmatch(value)
    }
    if source.tag == "menclose":
        if source.get("notation") != "box":
            raise ValueError("Browsers do not draw a strike, and without it the meaning changes.")
        attributes["class"] = "boxed"
    elif source.tag == "mi" and len(text) > 1:
        attributes["class"] = "function"
    children = [text] if text else [_node(child, depth + 1) for child in source]
    return source.tag if _TAGS.fullmatch(source.tag) else "mrow", attributes, tuple(children)

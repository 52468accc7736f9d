"""Code in blocks of lines, so that the page lays out only the last while more is written."""

import re
from collections.abc import Iterator
from itertools import zip_longest
from typing import TypeAlias

from ..nodes import Node, Nodes, element

Spans: TypeAlias = "tuple[Nodes, int]"
"""The coloured start of a block, and how many characters that is."""

_BLOCK = re.compile(r"(?=.|\n)(?:.*+\n?){1,40}+")


def split_code(code: str) -> list[str]:
    return _BLOCK.findall(code)


def code_blocks(code: str, coloured: tuple[Spans, ...]) -> Iterator[Node]:
    for text, start in zip_longest(split_code(code), coloured):
        spans, length = start or ((), 0)
        yield element("div", *spans, *filter(None, [text[length:]]))

"""The text within blocks that are still being written. A long text is settled in runs."""

import re
from collections.abc import Callable

from ..nodes import Nodes
from .tex import MAX_FORMULA_CHARACTERS

LOOKAHEAD_CHARACTERS = MAX_FORMULA_CHARACTERS
MIN_RUN_CHARACTERS = 500
MAX_OPEN_CHARACTERS = 10_000
"""Markup that stays open for longer takes effect only when its block is finished."""

_OPENER = re.compile(r"(?<![A-Za-z0-9])_+([^\s_]|\Z)|(\*|~~)([^\s*]|\Z)|`|\[[^\]]*$|\]\(")


class InlineStream:
    def __init__(self, render: Callable[[str], Nodes]) -> None:
        self._render = render
        self._earlier: dict[str, Nodes] = {}
        self._recent: dict[str, Nodes] = {}
        self._settled_text = ""
        self._settled: Nodes = ()

    def next_frame(self) -> None:
        """Forgets the texts that the last frame did not have."""
        self._earlier, self._recent = self._recent, {}

    def render(self, text: str) -> Nodes:
        nodes = self._recent.get(text) or self._earlier.get(text) or self._grown(text)
        self._recent[text] = nodes
        return nodes

    def _grown(self, text: str) -> Nodes:
        if len(text) < LOOKAHEAD_CHARACTERS + MIN_RUN_CHARACTERS:
            return self._render(text)
        if not text.startswith(self._settled_text):
            self._settled_text, self._settled = "", ()
        tail = text[len(self._settled_text) :]
        nodes = self._render(tail)
        whole = _joined(self._settled, nodes)
        if (cut := len(tail) - LOOKAHEAD_CHARACTERS) >= MIN_RUN_CHARACTERS:
            run = self._render(tail[:cut])
            closed = not any(isinstance(node, str) and _OPENER.search(node) for node in run)
            due = closed or cut > MAX_OPEN_CHARACTERS
            if due and _joined(run, self._render(tail[cut:])) == nodes:
                self._settled_text += tail[:cut]
                self._settled = _joined(self._settled, run)
        return whole


def _joined(left: Nodes, right: Nodes) -> Nodes:
    if left and right and isinstance(left[-1], str) and isinstance(right[0], str):
        return (*left[:-1], left[-1] + right[0], *right[1:])
    return left + right

"""Markdown that is still being written. Only the blocks that can still change are parsed again."""

from itertools import chain
from typing import Any

from markdown_it.common.utils import normalizeReference
from markdown_it.token import Token

from .markdown import HasPack, Renderer, every_pack, normalised
from .nodes import Nodes
from .syntax import parse_blocks

# It takes two lines to know that a table has begun, and one for any other block.
_DECIDING_LINES = 2


class MarkdownStream:
    def __init__(self, has_pack: HasPack = every_pack) -> None:
        self._has_pack = has_pack
        self._restart()

    def _restart(self) -> None:
        self._settled_text = ""
        self._settled_sources: list[str] = []
        self._settled_nodes: list[Nodes] = []
        self._settled_links: dict[str, Any] = {}
        self._links: dict[str, Any] = {}
        self._inlines: dict[str, Nodes] = {}

    def render(self, text: str) -> Nodes:
        """`text` is all that has been written so far."""
        if not (text := normalised(text)).startswith(self._settled_text):
            self._restart()
        tail = text[len(self._settled_text) :]
        tokens, links = self._parse(tail)
        self._relink(links)
        if lines := _settled_lines(tokens, tail.count("\n")):
            rest = tail.split("\n", lines)[-1]
            self._settle(tail[: len(tail) - len(rest)])
            tokens, _ = self._parse(rest)
        renderer = Renderer(self._has_pack, {"references": self._links}, self._inlines)
        nodes = renderer.nodes(tokens)
        self._inlines = renderer.inlines
        return (*chain.from_iterable(self._settled_nodes), *nodes)

    def _parse(self, source: str) -> tuple[list[Token], dict[str, Any]]:
        links = dict(self._settled_links)
        tokens = parse_blocks(source, {"references": links})
        # Without their line numbers, which change whenever the tail gets shorter.
        return tokens, {name: link and {**link, "map": None} for name, link in links.items()}

    def _render(self, tokens: list[Token]) -> Nodes:
        return Renderer(self._has_pack, {"references": self._links}).nodes(tokens)

    def _settle(self, source: str) -> None:
        tokens, self._settled_links = self._parse(source)
        self._settled_text += source
        self._settled_sources.append(source)
        self._settled_nodes.append(self._render(tokens))

    def _relink(self, links: dict[str, Any]) -> None:
        """A link's definition can come after its use."""
        old, self._links = self._links, links
        words = [name.split()[0] for name in old | links if old.get(name) != links.get(name)]
        if not words:
            return
        self._inlines = {}
        for index, source in enumerate(self._settled_sources):
            if "]" in source and any(word in normalizeReference(source) for word in words):
                self._settled_nodes[index] = self._render(self._parse(source)[0])


def _settled_lines(tokens: list[Token], whole_lines: int) -> int:
    """Where the last block ends whose successor has certainly begun."""
    blocks = [token.map for token in tokens if token.level == 0 and token.map]
    begun = [lines for lines in blocks if lines[0] + _DECIDING_LINES <= whole_lines]
    return begun[-2][1] if len(begun) > 1 else 0

"""Markdown that is still being written. Only what can still change is parsed again."""

from itertools import chain
from typing import Any

from markdown_it.common.utils import normalizeReference
from markdown_it.token import Token

from ..nodes import Nodes
from .inline_stream import InlineStream
from .lazy import HasPack, every_pack
from .open_block_cache import OpenBlockCache
from .renderer import Renderer, normalised
from .syntax import DECIDING_LINES, parse_blocks


class MarkdownStream:
    def __init__(self, has_pack: HasPack = every_pack) -> None:
        self._has_pack = has_pack
        self._restart()

    def _restart(self) -> None:
        self._text = ""
        self._settled_length = 0
        self._settled_sources: list[str] = []
        self._settled_nodes: list[Nodes] = []
        self._settled_links: dict[str, Any] = {}
        self._links: dict[str, Any] = {}
        self._inlines = InlineStream(self._render_inline)
        self._open = self._unabridged()

    def render(self, text: str) -> Nodes:
        """`text` is all that has been written so far."""
        if not (text := normalised(text)).startswith(self._text):
            self._restart()
        self._text = text
        self._inlines.next_frame()
        nodes = self._render_tail()
        return (*chain.from_iterable(self._settled_nodes), *nodes)

    def _render_tail(self) -> Nodes:
        tail = self._text[self._settled_length :]
        source = self._open.of(tail)
        tokens, links = self._parse(source)
        lines = _settled_lines(tokens, source.count("\n"))
        restored = self._open.restore(tokens)
        if restored is None or (len(source) < len(tail) and (lines or links != self._links)):
            self._open = self._unabridged()
            return self._render_tail()
        self._relink(links)
        if lines:
            self._settle(tail[: len(tail) - len(tail.split("\n", lines)[-1])])
            self._open = self._unabridged()
            return self._render_open(self._parse(self._text[self._settled_length :])[0])
        nodes = self._render_open(restored)
        # A link's definition leaves no token, so it could be left out unseen.
        if links == self._settled_links:
            self._open.extend(tail, tokens)
        return nodes

    def _unabridged(self) -> OpenBlockCache:
        return OpenBlockCache(lambda source: self._parse(source)[0], self._render_open)

    def _parse(self, source: str) -> tuple[list[Token], dict[str, Any]]:
        links = dict(self._settled_links)
        tokens = parse_blocks(source, {"references": links})
        # Without their line numbers, which change whenever the tail gets shorter.
        return tokens, {name: link and {**link, "map": None} for name, link in links.items()}

    def _render(self, tokens: list[Token]) -> Nodes:
        return Renderer(self._has_pack, {"references": self._links}).nodes(tokens)

    def _render_open(self, tokens: list[Token]) -> Nodes:
        return Renderer(self._has_pack, {}, self._inlines.render).nodes(tokens)

    def _render_inline(self, text: str) -> Nodes:
        return Renderer(self._has_pack, {"references": self._links}).inline(text)

    def _settle(self, source: str) -> None:
        tokens, self._settled_links = self._parse(source)
        self._settled_length += len(source)
        self._settled_sources.append(source)
        self._settled_nodes.append(self._render(tokens))

    def _relink(self, links: dict[str, Any]) -> None:
        """A link's definition can come after its use."""
        old, self._links = self._links, links
        words = [name.split()[0] for name in old | links if old.get(name) != links.get(name)]
        if not words:
            return
        self._inlines = InlineStream(self._render_inline)
        for index, source in enumerate(self._settled_sources):
            if "]" in source and any(word in normalizeReference(source) for word in words):
                self._settled_nodes[index] = self._render(self._parse(source)[0])


def _settled_lines(tokens: list[Token], whole_lines: int) -> int:
    """Where the last block ends whose successor has certainly begun."""
    blocks = [token.map for token in tokens if token.level == 0 and token.map]
    begun = [lines for lines in blocks if lines[0] + DECIDING_LINES <= whole_lines]
    return begun[-2][1] if len(begun) > 1 else 0

"""A long block that is still being written, without the parts that are finished.

The parser is given the block's start and its end. The items, rows or lines between them are put
back into its tokens. A part is left out only if the result is seen to be the same without it.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import accumulate

from markdown_it.token import Token

from ..nodes import Nodes
from .renderer import rendered
from .syntax import DECIDING_LINES

MIN_GAP_CHARACTERS = 400

_Outline = list[tuple[str, bool, int]]


@dataclass(frozen=True, slots=True)
class _Gap:
    line: int
    """The one that follows it."""
    outline: _Outline
    """Of the tokens up to the one that it precedes or lies in. It holds while they are the same."""
    filling: "Nodes | str"


class OpenBlockCache:
    def __init__(
        self, parse: Callable[[str], list[Token]], render: Callable[[list[Token]], Nodes]
    ) -> None:
        self._parse = parse
        self._render = render
        self._head = ""
        self._replaced = 0
        self._gaps: list[_Gap] = []
        # Lines that begin a part that must stay, such as the item that makes its list loose.
        self._needed: set[int] = set()

    def of(self, source: str) -> str:
        return self._head + source[self._replaced :]

    def restore(self, tokens: list[Token]) -> list[Token] | None:
        """None if later text has changed the meaning of what was left out."""
        return _restore(tokens, self._gaps)

    def extend(self, source: str, tokens: list[Token]) -> None:
        """Leaves out one more part, if there is one. The tokens are those of `self.of(source)`."""
        text = self.of(source)
        offsets = [0, *accumulate(len(line) + 1 for line in text.split("\n")[:-1])]
        after = self._gaps[-1].line if self._gaps else 0
        for places in self._candidates(tokens, len(offsets) - 1):
            start, end = places[0][1], places[-1][1]
            if end <= after or offsets[end] - offsets[start] < MIN_GAP_CHARACTERS:
                continue
            while len(places) > 1 and (end := places[-1][1]) > after:
                head = text[: offsets[start]]
                if gaps := self._try(tokens, head + text[offsets[end] :], places[0], places[-1]):
                    self._replaced = len(source) - (len(text) - offsets[end])
                    self._head, self._gaps = head, gaps
                    self._needed = {line for line in self._needed if line < start}
                    return
                places = places[: (len(places) + 1) // 2]  # noqa: PLW2901
            self._needed.add(start)

    def _candidates(self, tokens: list[Token], whole_lines: int) -> Iterator[list[tuple[int, int]]]:
        """For each block, the places where a gap in it can start or end: a token and its line."""
        children: dict[int, list[tuple[int, int]]] = {}
        parents: dict[int, int] = {}
        leaves = []
        for index, token in enumerate(tokens):
            parents[token.level + 1] = index
            if not token.map:
                continue
            first, last = token.map[0], min(token.map[1], whole_lines) - DECIDING_LINES
            if token.level and first + DECIDING_LINES <= whole_lines:
                children.setdefault(parents[token.level], []).append((index, first))
            if token.type in ("inline", "fence", "code_block") and first + 1 < last:
                leaves.append([(index, first + 1), (index, last)])
        for places in children.values():
            # The first child stays, since its line also opens the parent.
            kept = max(n for n, (_, line) in enumerate(places) if not n or line in self._needed)
            if len(places) > kept + 2:
                yield places[kept + 1 :]
        yield from leaves

    def _try(
        self, tokens: list[Token], shorter: str, start: tuple[int, int], end: tuple[int, int]
    ) -> list[_Gap] | None:
        (first, line), (last, _) = start, end
        fewer, whole = self._parse(shorter), self.restore(tokens)
        if whole is None or len(fewer) <= first:
            return None
        gaps = [gap for gap in self._gaps if gap.line < line]
        # Each gap between blocks has added a token.
        before = first + sum(not isinstance(gap.filling, str) for gap in gaps)
        filling: Nodes | str
        if first == last:
            content, (head, rest) = whole[before].content, _split(fewer[first], line)
            filling = content[len(head) : len(content) - len(rest)]
        elif _shows_tightness(tokens, first, last):
            filling = self._render(whole[before : len(whole) - len(tokens) + last])
        else:
            return None
        gaps.append(_Gap(line, _outline(fewer[: first + 1]), filling))
        restored = _restore(fewer, gaps)
        return gaps if restored and self._render(restored) == self._render(whole) else None


def _restore(tokens: list[Token], gaps: list[_Gap]) -> list[Token] | None:
    restored, outline = list(tokens), _outline(tokens) if gaps else []
    for gap in reversed(gaps):
        index = len(gap.outline) - 1
        if outline[: index + 1] != gap.outline:
            return None
        if not isinstance(gap.filling, str):
            restored.insert(index, rendered(gap.filling))
            continue
        first, last = (token := tokens[index]).map or (0, 0)
        if last <= gap.line:
            return None
        content = gap.filling.join(_split(token, gap.line))
        restored[index] = token.copy(content=content, map=[first, last + gap.filling.count("\n")])
    return restored


def _outline(tokens: list[Token]) -> _Outline:
    return [(token.type, token.hidden, token.map[0] if token.map else -1) for token in tokens]


def _split(token: Token, line: int) -> tuple[str, str]:
    """Its content before a line of the source, and from there on."""
    first = (token.map or [0])[0] + (token.type == "fence")
    rest = token.content.split("\n", line - first)[-1]
    return token.content[: len(token.content) - len(rest)], rest


def _shows_tightness(tokens: list[Token], first: int, last: int) -> bool:
    """A list can become loose at any time, which shows only in a paragraph that has stayed."""
    level = tokens[first].level
    parent = next(index for index in range(first, -1, -1) if tokens[index].level < level)
    depth = level + (tokens[first].type == "list_item_open")

    def has_paragraph(part: list[Token]) -> bool:
        return any(token.type == "paragraph_open" and token.level == depth for token in part)

    return has_paragraph(tokens[parent:first]) or not has_paragraph(tokens[first:last])

"""Reads a schema's `pattern`, in JavaScript's syntax or Python's, into an automaton."""

import re
from collections.abc import Callable
from functools import lru_cache, partial

from .automaton import (
    Automaton,
    Backreference,
    Boundary,
    Character,
    Fork,
    GroupEdge,
    Lookaround,
    Node,
    Repeat,
    RepeatEnd,
    TextEdge,
)
from .characters import CHARACTER, character_test

Piece = Callable[[Node, bool], Node]
"""Makes its nodes, given the node that follows and whether the text is read backward."""

_TOKEN = re.compile(
    r"""(?P<flags>\(\?[aimsux]+\))
    | (?P<look>\(\?<?[=!])
    | \(\?(?P<scoped>[aimsux]*(?:-[imsx]+)?)[:>]
    | (?P<group>\((?:\?P?<(?P<name>\w+)>|(?!\?)))
    | (?P<backreference>\\[1-9]\d?(?!\d)|\\k<\w+>|\(\?P=\w+\))
    | (?P<anchor>[$^]|\\[AZzbB])
    | """
    f"(?P<character>{CHARACTER})",
    re.VERBOSE | re.DOTALL,
)
# Whether a repeat is lazy changes which match is found, but not whether there is one.
_REPEAT = re.compile(r"(?:([*+?])|\{(?!\})([0-9]*)(,?)([0-9]*)\})[?+]?")
_SIGNS = {"*": (0, None), "+": (1, None), "?": (0, 1)}
_SPACING = re.compile(r"(?:\s|#.*)*")


def search(pattern: str, text: str) -> bool:
    return next(compile_pattern(pattern).matches(text), None) is not None


@lru_cache(maxsize=128)
def compile_pattern(pattern: str) -> Automaton:
    """Raises `re.error` if it is malformed, or has a form that is not known here."""
    anywhere = _repeated(lambda then, _: Character(bool, then), 0, None)
    return Automaton(anywhere(_Parser(pattern).whole()(None, False), False))


class _Parser:
    def __init__(self, pattern: str) -> None:
        self._pattern = pattern
        self._at = 0
        self._flags = ""
        self._groups: dict[str, int] = {}
        """By name, and by number."""
        self._count = 0
        self._in_looks: set[int] = set()
        self._referenced: set[str] = set()

    def whole(self) -> Piece:
        piece = self._choice()
        if self._at < len(self._pattern):
            raise re.error("a parenthesis was never opened")
        if any(self._groups.get(key, 0) in {0, *self._in_looks} for key in self._referenced):
            raise re.error("it refers to a group that is missing, or inside a lookaround")
        return piece

    def _read(self, token: re.Pattern[str]) -> re.Match[str] | None:
        if found := token.match(self._pattern, self._at):
            self._at = found.end()
        return found

    def _peek(self) -> str:
        if "x" in self._flags:
            self._read(_SPACING)
        return self._pattern[self._at : self._at + 1]

    def _choice(self) -> Piece:
        ways = [self._sequence()]
        while self._peek() == "|":
            self._at += 1
            ways.append(self._sequence())
        return lambda then, backward: Fork([way(then, backward) for way in ways])

    def _sequence(self) -> Piece:
        pieces = []
        while self._peek() not in ("", "|", ")"):
            piece = self._atom()
            if self._peek() and (repeat := self._read(_REPEAT)):
                piece = _repeated(piece, *_bounds(*repeat.groups()))
            pieces.append(piece)
        return _joined(pieces)

    def _atom(self) -> Piece:
        if not (token := self._read(_TOKEN)):
            raise re.error(f"it cannot be read at position {self._at}")
        if token["character"]:
            test = character_test(token[0], self._flags)
            return lambda then, _: Character(test, then)
        if token["flags"]:
            self._flags += token[0][2:-1]
            return _joined([])
        if token["anchor"]:
            return _anchor(token[0], self._flags)
        if token["backreference"]:
            self._referenced.add(key := re.findall(r"\w+", token[0])[-1])
            fold = str.lower if "i" in self._flags else str
            return lambda then, _: Backreference(self._groups[key], fold, then)
        if token["look"]:
            return self._look(behind="<" in token[0], negated="!" in token[0])
        return self._group(token["name"]) if token["group"] else self._inner(token["scoped"])

    def _inner(self, scoped_flags: str = "") -> Piece:
        outer, (added, _, removed) = self._flags, scoped_flags.partition("-")
        self._flags = "".join(flag for flag in outer + added if flag not in removed)
        piece = self._choice()
        if self._peek() != ")":
            raise re.error("a parenthesis is never closed")
        self._at, self._flags = self._at + 1, outer
        return piece

    def _look(self, *, behind: bool, negated: bool) -> Piece:
        before, body = self._count, self._inner()
        self._in_looks.update(range(before + 1, self._count + 1))
        return lambda then, _: Lookaround(
            Automaton(body(None, behind), backward=behind), negated, then
        )

    def _group(self, name: str | None) -> Piece:
        number = self._count = self._count + 1
        keys = {str(number), name or str(number)}
        self._groups |= dict.fromkeys(keys, number)
        body = self._inner()

        def marked(then: Node, backward: bool) -> Node:
            if not keys & self._referenced:
                return body(then, backward)
            return GroupEdge(number, True, body(GroupEdge(number, False, then), backward))

        return marked


def _bounds(sign: str | None, least: str, comma: str, most: str) -> tuple[int, int | None]:
    if sign:
        return _SIGNS[sign]
    return int(least or 0), (int(most) if most else None) if comma else int(least)


def _joined(pieces: list[Piece]) -> Piece:
    def nodes(then: Node, backward: bool) -> Node:
        for piece in pieces if backward else reversed(pieces):
            then = piece(then, backward)
        return then

    return nodes


def _repeated(piece: Piece, least: int, most: int | None) -> Piece:
    def nodes(then: Node, backward: bool) -> Node:
        repeat = Repeat(least, most, then)
        repeat.body = piece(RepeatEnd(repeat), backward)
        return repeat

    return nodes


def _anchor(sign: str, flags: str) -> Piece:
    node: Callable[[Node], Node]
    if sign in (r"\b", r"\B") or (sign in "^$" and "m" in flags):
        node = partial(Boundary, re.compile(f"(?m{'a' * ('a' in flags)}){sign}").match)
    else:
        # As in JavaScript. Python's `$` lets a line break through at the end.
        node = partial(TextEdge, sign in ("^", r"\A"))
    return lambda then, _: node(then)

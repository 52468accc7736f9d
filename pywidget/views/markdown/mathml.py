r"""TeX as nodes of MathML Core. In the browser this module arrives in a pack of its own.

latex2mathml supplies the symbols, but not the parser. Its converter writes MathML 3, of which
Chrome ignores fonts, rules and line breaks, and it misreads `\text{5\%}`, `2 in` and `\sqrt23`.
"""

import re
import unicodedata
from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache
from typing import Literal, NamedTuple

from ..nodes import Node, element
from . import tex_commands as tex
from .tex import MAX_FORMULA_CHARACTERS

_MAX_DEPTH = 32
_MAX_SPACE_EM = 10

_TOKEN = re.compile(r"\s*+(\\[a-zA-Z]+|\\.|.|$)", re.DOTALL)
_DIGITS = re.compile(r"[0-9]*(?:(?:\.|\{,\}|,(?=[0-9]{3}\b))[0-9]+)*")
_LENGTH = re.compile(r"\s*\{?\s*(-?[0-9.]+)\s*([a-z]{2})(?:\s*\})?")
_ROW_GAP = re.compile(r"\*?(?:\[-?[0-9.]+\s*[a-z]{2}\])?")
_NAME = re.compile(r"\s*\{([^{}]*)\}")
_TEXT = re.compile(r"\\[a-zA-Z]+\s*|\\.|[^\\{}$]+|.", re.DOTALL)
_BIG = re.compile(r"\\([bB]igg?)([lrm]?)")
_ROW_ENDS = ("", "}", "&", "$", r"\)", r"\\", r"\cr", r"\newline", r"\right", r"\middle", r"\end")
_INFIX_FRACTIONS = {r"\over": r"\frac", r"\choose": r"\binom", r"\atop": r"\atop"}
_FRACTION = re.compile(r"\\([cdt]?)(frac|binom)")
_ALIGNMENTS = {"l": "left", "c": "center", "r": "right"}
_TIGHT = {"lspace": "0", "rspace": "0"}


class _UnreadableError(Exception):
    pass


class _Atom(NamedTuple):
    node: Node
    kind: Literal["ordinary", "function", "operator", "opening", "closing", "space"] = "ordinary"
    limits: Literal["beside", "in a display", "always"] = "beside"
    """Whether scripts go above and below it."""


@lru_cache(maxsize=256)
def to_mathml(source: str) -> "Node | None":
    """What goes in a `math` element. None for what is better shown as it was written."""
    if len(source) > MAX_FORMULA_CHARACTERS:
        return None
    try:
        return _Parser(source).formula()
    except _UnreadableError:
        return None


class _Parser:
    def __init__(self, source: str) -> None:
        self._source = source
        self._position = 0
        self._depth = 0
        self._font = ""
        self._tag: list[Node] = []

    def formula(self) -> Node:
        rows = self._rows()
        self._expect("")
        if len(rows) == 1 and len(rows[0].cells) == 1:
            return element("mrow", *rows[0].cells, *rows[0].tag)
        return _table(rows, "rl" if any(len(row.cells) > 1 for row in rows) else "c", "equations")

    def _peek(self) -> str:
        found = _TOKEN.match(self._source, self._position)
        return found[1] if found else ""

    def _read(self, pattern: re.Pattern[str]) -> re.Match[str]:
        if not (found := pattern.match(self._source, self._position)):
            raise _UnreadableError
        self._position = found.end()
        return found

    def _next(self) -> str:
        return self._read(_TOKEN)[1]

    def _accept(self, *tokens: str) -> str:
        return self._next() if self._peek() in tokens else ""

    def _expect(self, token: str) -> None:
        if self._next() != token:
            raise _UnreadableError

    @contextmanager
    def _nested(self, levels: int = 1) -> Iterator[None]:
        self._depth += levels
        if self._depth > _MAX_DEPTH:
            raise _UnreadableError
        yield
        self._depth -= levels

    def _row(self, closer: str = "", font: str | None = None) -> Node:
        outer, self._font = self._font, self._font if font is None else font
        node = self._sequence(closer)
        if infix := self._accept(*_INFIX_FRACTIONS):
            node = _fraction(_INFIX_FRACTIONS[infix], node, self._sequence(closer))
        self._font = outer
        return node

    def _sequence(self, closer: str) -> Node:
        atoms = []
        while (token := self._peek()) not in (closer, *_ROW_ENDS, *_INFIX_FRACTIONS):
            if token in tex.FONT_SWITCHES:
                self._font = tex.FONT_SWITCHES[self._next()]
            elif token in tex.IGNORED_WITH_ARGUMENT:
                self._next()
                self._read(_NAME)
            elif token in tex.STYLES:
                self._next()
                with self._nested(2):
                    atoms.append(_Atom(element("mstyle", self._row(closer), **tex.STYLES[token])))
            elif self._accept(r"\tag"):
                left, right = ("", "") if self._accept("*") else "()"
                self._tag = [_space(2), self._text("plain", left, right)]
            elif not self._accept(*tex.IGNORED):
                atoms.append(self._scripted())
        return _grouped(list(_spaced(atoms)))

    def _scripted(self) -> _Atom:
        base = _Atom(element("mrow")) if self._peek() in "^_'" else self._atom(whole_number=True)
        if placing := self._accept(r"\limits", r"\nolimits"):
            base = base._replace(limits="always" if placing == r"\limits" else "beside")
        scripts: dict[str, Node] = {}
        primes = ""
        while mark := self._accept("^", "_", "'"):
            if mark in scripts:
                raise _UnreadableError
            if mark == "'":
                primes += "′"
            else:
                scripts[mark] = self._argument()
        if primes:
            raised = [scripts["^"]] if "^" in scripts else []
            scripts["^"] = _grouped([element("mo", primes, class_="prime", **_TIGHT), *raised])
        if not scripts:
            return base
        below, above = ("sub", "sup") if base.limits == "beside" else ("under", "over")
        tag = "m" + below * ("_" in scripts) + above * ("^" in scripts)
        node = base.node
        if base.limits == "always" and not isinstance(node, str) and node[0] == "mo":
            node = "mo", {**node[1], "movablelimits": "false"}, node[2]
        return _Atom(element(tag, node, *(scripts[m] for m in "_^" if m in scripts)), base.kind)

    def _argument(self, font: str | None = None) -> Node:
        outer, self._font = self._font, self._font if font is None else font
        node = self._atom().node
        self._font = outer
        return node

    def _optional(self) -> "Node | None":
        if not self._accept("["):
            return None
        node = self._row("]")
        self._expect("]")
        return node

    def _atom(self, *, whole_number: bool = False) -> _Atom:
        with self._nested():
            token = self._next()
            if token in (*_ROW_ENDS, "^", "_"):
                raise _UnreadableError
            if token == "{":
                node = self._row()
                self._expect("}")
                return _Atom(_unspaced(node))
            if "0" <= token <= "9":
                digits = token + (self._read(_DIGITS)[0] if whole_number else "")
                return _Atom(element("mn", self._styled(digits.replace("{,}", ","))))
            if token == ":" and self._accept("="):
                return self._symbol("≔")
            return self._word(token) or self._construct(token) or self._symbol(token)

    def _styled(self, text: str) -> str:
        return "".join(tex.in_font(each, self._font) for each in text) if self._font else text

    def _symbol(self, token: str) -> _Atom:
        text = tex.SYMBOLS.get(token, token)
        if len(text) != 1 or token == "\\":
            raise _UnreadableError
        if text in tex.SUMS + tex.INTEGRALS:
            limits: Literal["in a display", "beside"]
            limits = "in a display" if text in tex.SUMS else "beside"
            return _Atom(element("mo", text), "operator", limits)
        if text in tex.OPENING + tex.CLOSING:
            fence = element("mo", text, stretchy="false", **_TIGHT)
            return _Atom(fence, "opening" if text in tex.OPENING else "closing")
        if token == ":":
            return _Atom(element("mo", text, lspace="0.278em", rspace="0.278em"), "operator")
        category = unicodedata.category(text)
        if text not in tex.ORDINARY and (category == "Sm" or category[0] == "P"):
            return _Atom(element("mo", text, stretchy="false"), "operator")
        # A browser slants every lone letter, and TeX no Greek capital.
        if self._font == "UPRIGHT" or (not self._font and ("Α" <= text <= "Ω" or text == "∇")):
            return _Atom(element("mi", text, mathvariant="normal"))
        return _Atom(element("mi", self._styled(text)))

    def _word(self, command: str) -> _Atom | None:
        """A command that stands for words or space."""
        if command in tex.FUNCTIONS:
            return _Atom(element("mi", tex.FUNCTIONS[command]), "function")
        if name := tex.FUNCTIONS_WITH_LIMITS.get(command):
            node = element("mo", name, movablelimits="true", **_TIGHT)
            return _Atom(node, "function", "in a display")
        if command in tex.SPACES_EM:
            return _Atom(_space(float(tex.SPACES_EM[command])), "space")
        if command in tex.TEXTS:
            return _Atom(self._text(tex.TEXTS[command]))
        match command:
            case r"\operatorname" | r"\mathop":
                limits = self._accept("*") or command == r"\mathop"
                node = self._argument("UPRIGHT" if command == r"\operatorname" else None)
                return _Atom(node, "function", "always" if limits else "beside")
            case r"\hspace" | r"\kern" | r"\mkern" | r"\hskip" | r"\mskip" | r"\mspace":
                self._accept("*")
                amount, unit = self._read(_LENGTH).groups()
                try:
                    return _Atom(_space(float(amount) * tex.UNITS_EM[unit]), "space")
                except (KeyError, ValueError):
                    raise _UnreadableError from None
            case r"\bmod" | r"\mod":
                before = "0.222em" if command == r"\bmod" else "0.667em"
                return _Atom(element("mo", "mod", lspace=before, rspace="0.222em"), "operator")
            case r"\pmod" | r"\pod":
                start = element("mtext", "(mod\xa0" if command == r"\pmod" else "(")
                return _Atom(element("mrow", _space(0.5), start, self._argument(), _plain(")")))
            case r"\LaTeX" | r"\TeX":
                return _Atom(_plain(command[1:]))
        return None

    def _construct(self, command: str) -> _Atom | None:
        """A command that arranges what follows it."""
        if command in tex.TRANSPARENT:
            return _Atom(self._argument())
        if command in tex.FONTS:
            return _Atom(self._argument(tex.FONTS[command]))
        if command in tex.DECORATIONS:
            node = element("mrow", self._argument(), class_=tex.DECORATIONS[command])
            return _Atom(node, limits="always" if "brac" in command else "beside")
        if command in tex.ACCENTS:
            accent = element("mo", tex.ACCENTS[command], stretchy="false")
            # As an accent, an arrow would keep its full size.
            is_accent = str(command != r"\vec").lower()
            return _Atom(element("mover", self._argument(), accent, accent=is_accent))
        if command in tex.WIDE_ACCENTS:
            accent = element("mo", tex.WIDE_ACCENTS[command], stretchy="true")
            tag, flag = ("munder", "accentunder") if "under" in command else ("mover", "accent")
            return _Atom(element(tag, self._argument(), accent, **{flag: "true"}))
        if command in tex.ARROWS:
            below, above = self._optional() or element("mrow"), self._argument()
            labels = (element("mrow", _space(0.5), each, _space(0.5)) for each in (below, above))
            arrow = element("mo", tex.ARROWS[command], stretchy="true")
            return _Atom(element("munderover", arrow, *labels), "operator")
        if _FRACTION.fullmatch(command):
            return _Atom(_fraction(command, self._argument(), self._argument()))
        if big := _BIG.fullmatch(command):
            size = f"{tex.SIZES_EM[big[1]]}em"
            text = self._delimiter()
            fence = _fence(text, minsize=size, maxsize=size)
            return _Atom(element("mrow", fence), "opening" if text in tex.OPENING else "closing")
        return self._special(command)

    def _special(self, command: str) -> _Atom | None:
        match command:
            case r"\sqrt":
                index, base = self._optional(), self._argument()
                return _Atom(element("mroot", base, index) if index else element("msqrt", base))
            case r"\left":
                parts = [_fence(self._delimiter()), self._row()]
                while self._accept(r"\middle"):
                    parts += _space(0.2), _fence(self._delimiter()), _space(0.2), self._row()
                self._expect(r"\right")
                return _Atom(element("mrow", *parts, _fence(self._delimiter())))
            case r"\overset" | r"\stackrel" | r"\underset":
                script, base = self._argument(), self._argument()
                tag = "munder" if command == r"\underset" else "mover"
                if not isinstance(base, str) and base[0] == "mo":
                    node = element(tag, element("mo", *base[2], stretchy="false"), script)
                    return _Atom(node, "operator")
                return _Atom(element(tag, base, script))
            case r"\not":
                if len(text := tex.SYMBOLS.get(token := self._next(), token)) != 1:
                    raise _UnreadableError
                struck = unicodedata.normalize("NFC", f"{text}\u0338")
                if len(struck) > 1:
                    return _Atom(element("mrow", self._symbol(text).node, class_="cancelled"))
                return self._symbol(struck)
            case r"\phantom" | r"\hphantom":
                return _Atom(element("mphantom", self._argument()))
            case r"\vphantom":
                return _Atom(element("mpadded", element("mphantom", self._argument()), width="0"))
            case r"\mathbin" | r"\mathrel":
                return _Atom(element("mrow", _space(0.25), self._argument(), _space(0.25)))
            case r"\bra" | r"\ket" | r"\braket":
                left, right = "|" if command == r"\ket" else "⟨", "|" if command == r"\bra" else "⟩"
                return _Atom(element("mrow", _fence(left), self._argument(), _fence(right)))
            case r"\substack":
                self._expect("{")
                rows = self._rows()
                self._expect("}")
                return _Atom(_table(rows, "c", "stack"))
            case r"\begin":
                return _Atom(self._environment())
        return None

    def _delimiter(self) -> str:
        token = self._next()
        text = {"<": "⟨", ">": "⟩"}.get(token) or tex.SYMBOLS.get(token, token)
        if len(text) != 1 or text not in tex.DELIMITERS + ".":
            raise _UnreadableError
        return text

    def _text(self, style: str, before: str = "", after: str = "") -> Node:
        self._expect("{")
        parts: list[Node] = []
        words, braces = before, 1
        with self._nested(2):
            while braces:
                piece = self._read(_TEXT)[0]
                command = piece.rstrip() if piece[1:].strip() else piece
                if piece in "{}":
                    braces += 1 if piece == "{" else -1
                elif piece in ("$", r"\("):
                    parts += _plain(words), self._row(font="")
                    self._expect("$" if piece == "$" else r"\)")
                    words = ""
                elif piece[0] != "\\":
                    words += re.sub(r"[\s~]+", " ", piece.replace("---", "—").replace("--", "–"))
                elif command in tex.TEXTS:
                    parts += _plain(words), self._text(tex.TEXTS[command])
                    words = ""
                elif command in tex.SPACES_EM:
                    words += " "
                elif command in tex.SYMBOLS:
                    words += tex.SYMBOLS[command]
                else:
                    raise _UnreadableError
        parts.append(_plain(words + after))
        return _grouped(parts) if style == "plain" else element("mrow", *parts, class_=style)

    def _environment(self) -> Node:
        written = self._read(_NAME)[1]
        name = written.removesuffix("*")
        if name not in tex.MATRICES and name not in tex.EQUATIONS:
            raise _UnreadableError
        columns = tex.EQUATIONS.get(name) or ("l" if "cases" in name else "c")
        if name in ("array", "subarray"):
            columns = "".join(self._read(_NAME)[1].split())
        elif name in ("alignat", "alignedat"):
            self._read(_NAME)
        elif name != written and "matrix" in name and self._accept("["):
            columns = self._next()
            self._expect("]")
        if not re.fullmatch(r"[|:]*(?:[lcr][|:]*)+", columns):
            raise _UnreadableError
        with self._nested(3):
            rows = self._rows()
        self._expect(r"\end")
        if self._read(_NAME)[1] != written:
            raise _UnreadableError
        if name in tex.EQUATIONS:
            return _table(rows, columns, "equations")
        left, right = tuple(tex.MATRICES[name])
        grid = _table(rows, columns, "stack" if name in ("smallmatrix", "subarray") else "matrix")
        return element("mrow", _fence(left), grid, _fence(right))

    def _rows(self) -> "list[_Row]":
        outer, self._tag = self._tag, []
        rows = []
        while True:
            ruled = False
            while self._accept(r"\hline", r"\hdashline"):
                ruled = True
            cells = [self._row()]
            while self._accept("&"):
                cells.append(self._row())
            rows.append(_Row(ruled, cells, self._tag))
            self._tag = []
            if not self._accept(r"\\", r"\cr", r"\newline"):
                self._tag = outer
                return rows
            self._read(_ROW_GAP)


class _Row(NamedTuple):
    ruled: bool
    """Whether a line is drawn above it."""
    cells: "list[Node]"
    tag: "list[Node]"


def _table(rows: list[_Row], columns: str, kind: str) -> Node:
    """`columns` is as `array` takes it, and repeats."""
    closed = False
    if len(rows) > 1 and rows[-1].cells == [element("mrow")] and not rows[-1].tag:
        closed, rows = rows[-1].ruled, rows[:-1]
    specs = re.findall(r"([|:]*)([lcr])([|:]*$)?", columns)
    drawn = []
    for row in rows:
        cells = []
        for index, content in enumerate(row.cells):
            before, letter, after = specs[index % len(specs)]
            edges = {"rule-left": before, "rule-right": after, "rule-above": row.ruled}
            edges["rule-below"] = closed and row is rows[-1]
            classes = " ".join([_ALIGNMENTS[letter], *filter(edges.get, edges)])
            continues = kind == "equations" and index > 0 and letter == "l"
            cells.append(element("mtd", _infix(content) if continues else content, class_=classes))
        if row.tag:
            cells.append(element("mtd", *row.tag))
        drawn.append(element("mtr", *cells))
    style = {"displaystyle": "true"} if kind == "equations" else {}
    return element("mtable", *drawn, class_=kind, **style)


def _infix(cell: Node) -> Node:
    """In `a &= b` and `&+ c`, the operator continues what is to its left."""
    if isinstance(cell, str):
        return cell
    parts: list[Node] = list(cell[2]) if cell[0] == "mrow" and not cell[1] else [cell]
    for index, (tag, attributes, children) in enumerate(p for p in parts if not isinstance(p, str)):
        if tag == "mo" and attributes == {"form": "prefix"}:
            parts[index] = element("mo", *children)
        if tag != "mspace":
            break
    return element("mrow", element("mi"), *parts)


def _spaced(atoms: list[_Atom]) -> Iterator[Node]:
    """A browser knows no function's name, and sees a sign only at the start of a row."""
    previous = "opening"
    for node, kind, _ in atoms:
        if not isinstance(node, str) and node[0] == "mo" and node[2][0] in tuple("+−±∓"):
            is_sign = previous in ("opening", "operator", "function")
            yield element("mo", *node[2], form="prefix" if is_sign else "infix")
        else:
            after_function = previous == "function" and kind in ("ordinary", "function")
            if after_function or (kind == "function" and previous in ("ordinary", "closing")):
                yield _space(0.167)
            yield node
        previous = previous if kind == "space" else kind


def _unspaced(node: Node) -> Node:
    """Braces make an operator ordinary, as in `1{,}5` and `a{=}b`."""
    if isinstance(node, str) or node[0] != "mo":
        return node
    return "mo", node[1] | _TIGHT, node[2]


def _fraction(command: str, above: Node, below: Node) -> Node:
    rule = {} if command.endswith("frac") else {"linethickness": "0"}
    node = element("mfrac", above, below, **rule)
    if command.endswith("binom"):
        node = element("mrow", _fence("("), node, _fence(")"))
    if command[1] in "cdt":
        return element("mstyle", node, displaystyle=str(command[1] != "t").lower(), scriptlevel="0")
    return node


def _fence(text: str, **size: str) -> Node:
    if text == ".":
        return element("mrow")
    return element("mo", text, stretchy="true", symmetric="true", form="prefix", **_TIGHT, **size)


def _grouped(nodes: list[Node]) -> Node:
    return nodes[0] if len(nodes) == 1 else element("mrow", *nodes)


def _plain(words: str) -> Node:
    # MathML trims ordinary spaces.
    return element("mtext", words.replace(" ", "\xa0"))


def _space(width_em: float) -> Node:
    return element("mspace", width=f"{min(max(width_em, 0), _MAX_SPACE_EM):.3g}em")

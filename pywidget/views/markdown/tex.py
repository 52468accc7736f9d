r"""Finds formulas in markdown: `$…$`, `$$…$$`, `\(…\)`, `\[…\]` and `\begin{align}…\end{align}`.

The ready-made plugins know either dollars or brackets, take `$HOME/$USER` for a formula, and
parse a display that is still being written as ordinary markdown.
"""

import re

from markdown_it import MarkdownIt
from markdown_it.rules_block import StateBlock
from markdown_it.rules_inline import StateInline

MAX_FORMULA_CHARACTERS = 2000

_ENVIRONMENT = (
    r"\\begin\{(?P<name>(?:equation|align|gather|multline|[pbv]?matrix|cases)[a-z]*\*?)\}"
)
_WORDS = r"\\text[a-z]*\{(?:[^{}`\n]|\{[^{}`\n]*+\})*+\}"
"""These can hold a formula of their own."""
_FORMULA = re.compile(
    rf"""
      \$\$ (?P<display> (?: {_WORDS} | [^$\\`] | \\. )++ ) \$\$
    # Without a space or an operator, these are escaped brackets, as in \[1\].
    | \\\[ (?= \s | [^\]]{{0,200}} (?: [=^_+] | \\[a-z] ) )
      (?P<bracketed> (?: [^\\`] | \\[^][] )++ ) \\\]
    | \\\( (?P<parenthesised> (?: [^\\`] | \\[^()] ){{1,500}}+ ) \\\)
    | (?P<environment> {_ENVIRONMENT} [^`]*? \\end\{{ (?P=name) \}} )
    | \$ (?P<inline> (?: {_WORDS} | [^$\\`] | \\. ){{1,500}}+ ) \$
    """,
    re.VERBOSE | re.DOTALL,
)
_TEX = re.compile(r"\\[a-zA-Z]|\^|_\{|^_\w$")
_EQUATION = re.compile(r"(?!.*[a-zA-Z]{3}).*[a-zA-Z].*[=<>]")
_NOT_A_START = re.compile(r"[),/;:\]]|[0-9][0-9.,]*(?:\*\*|[^\x00-\x7f])")
_WORD_BETWEEN_AMOUNTS = re.compile(r"[\w,] [a-z]{2,} \w")
_JOINED_BEFORE = re.compile(r"(?<=[0-9A-Za-z$])")
_JOINED_AFTER = re.compile(r"(?!(?:th|st|nd|rd|s)\b)[0-9A-Za-z{]")

_OPENER = re.compile(rf"(?P<opener>(?<!\$)\$\$(?!\$)|\\[\[(]|{_ENVIRONMENT})|(`++).*?\3|\\.")
_CLOSERS = {"$$": "$$", r"\[": r"\]", r"\(": r"\)"}
_MATHEMATICAL = re.compile(rf"=|{_TEX.pattern}")
_BLOCK_START = re.compile(r"(?:[-+*]|\d+[.)]|#+)(?:\s|$)|>")


def tex_plugin(parser: MarkdownIt) -> None:
    parser.inline.ruler.before("escape", "formula", _formula)
    parser.block.ruler.before("lheading", "display", _display, {"alt": ["paragraph"]})


def line_text(state: StateBlock, line: int) -> str:
    return state.src[state.bMarks[line] + state.tShift[line] : state.eMarks[line]].strip()


def formula_at(text: str, start: int, end: int) -> re.Match[str] | None:
    """The last group of the match is the TeX."""
    found = _FORMULA.match(text, start, min(end, start + MAX_FORMULA_CHARACTERS))
    return None if found and found["inline"] and _is_prose(found) else found


def _formula(state: StateInline, silent: bool) -> bool:
    found = state.src[state.pos] in "$\\" and formula_at(state.src, state.pos, state.posMax)
    if not found:
        return False
    if not silent:
        token = state.push("formula", "math", 0)
        token.content = found[found.lastgroup or 0]
        token.info = "inline" if found.lastgroup in ("inline", "parenthesised") else "block"
        token.markup = found[0]
    state.pos = found.end()
    return True


def _is_prose(found: re.Match[str]) -> bool:
    """As between the signs of "$5 to $10", "$5 a month (US$)" and "$HOME/$USER"."""
    text, source = found["inline"], found.string
    if text[0].isspace() or text[-1].isspace():
        return not (text[0] == text[-1] == " " and (_TEX.search(text) or _EQUATION.match(text)))
    if _NOT_A_START.match(text) or source.endswith("$", 0, found.start()):
        return True
    joined = _JOINED_BEFORE.match(source, found.start()) or _JOINED_AFTER.match(source, found.end())
    if joined or "\n" in text:
        return not _TEX.search(text) or (text[0].isdigit() and " " in text)
    if "\\" in text:
        return False
    unbalanced = sum(map(text.count, "([")) != sum(map(text.count, ")]"))
    return unbalanced or (text[0].isdigit() and bool(_WORD_BETWEEN_AMOUNTS.search(text)))


def _display(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    """A line that leaves a formula open, up to its closer or, as in TeX, to a blank line.

    In between, `- b` starts no list and `=` underlines no heading.
    """
    first = line_text(state, start)
    opened = ("$$" in first or "\\" in first) and _left_open(first)
    if not opened or state.is_code_block(start):
        return False
    opener, closer = opened
    rest = first[opener.end() :]
    if first != opener[0] and not _MATHEMATICAL.search(rest):
        # A stream can look only one line ahead.
        second = line_text(state, start + 1) if _continues(state, start + 1, end) else ""
        if not _begins_a_formula(rest, second, closer):
            return False
    if silent:
        return True
    source, closed, state.line = first, False, start + 1
    while not closed and _continues(state, state.line, end):
        source += "\n" + (line := line_text(state, state.line))
        closed = closer in line
        # The same line can open the next formula.
        if closed and (again := _left_open(line.partition(closer)[2])):
            closed, closer = False, again[1]
        state.line += 1
    whole = formula_at(source, 0, len(source))
    if opener.start() or opener[0] == r"\(" or (whole and whole.end() < len(source)):
        # Unlike a paragraph, this is neither abridged by a stream nor run together in a tight list.
        state.push("passage_open", "p", 1).map = [start, state.line]
        state.push("inline", "", 0).content = source
        state.push("passage_close", "p", -1)
        return True
    token = state.push("formula", "math", 0)
    token.info, token.markup, token.map = "block", source, [start, state.line]
    token.content = whole[whole.lastgroup or 0] if whole else ""
    return True


def _begins_a_formula(rest: str, next_line: str, closer: str) -> bool:
    """Unlike the signs in "Price: $$" and "$$ is moderate"."""
    if rest and closer in next_line[1:]:
        return True
    if _BLOCK_START.match(next_line) and (not rest or re.search("[a-z]{3}", rest)):
        return False
    return bool(_MATHEMATICAL.search(next_line))


def _left_open(line: str) -> tuple[re.Match[str], str] | None:
    """The opener that the line does not close, and its closer."""
    position = 0
    while found := _OPENER.search(line, position):
        position = found.end()
        if found["opener"]:
            closer = _CLOSERS.get(found[0]) or rf"\end{{{found['name']}}}"
            if (position := line.find(closer, position)) < 0:
                return found, closer
            position += len(closer)
    return None


def _continues(state: StateBlock, line: int, end: int) -> bool:
    if line >= end or state.isEmpty(line) or (text := line_text(state, line)).startswith("```"):
        return False
    return state.sCount[line] >= state.blkIndent or not _BLOCK_START.match(text)

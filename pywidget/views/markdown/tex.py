r"""Finds formulas in markdown: `$…$`, `$$…$$`, `\(…\)` and `\[…\]`.

The ready-made plugins know either dollars or brackets, take `$HOME/$USER` for a formula, and
parse a display that is still being written as ordinary markdown.
"""

import re

from markdown_it import MarkdownIt
from markdown_it.rules_block import StateBlock
from markdown_it.rules_inline import StateInline

_CLOSERS = {"$$": "$$", r"\[": r"\]"}
_FORMULA = re.compile(
    r"""
      \$\$ (?P<display> [^$`]{1,2000} ) \$\$
    # Without a space or an operator, these are escaped brackets, as in \[1\].
    | \\\[ (?= \s | [^\]]{0,200} [=^_] ) (?P<bracketed> (?: [^\\`] | \\[^][] ){1,2000}+ ) \\\]
    | \\\( (?P<parenthesised> (?: [^\\`] | \\[^()] ){1,500}+ ) \\\)
    # A price has a space before the next dollar sign, or a digit after it.
    | (?<! [0-9A-Za-z$] ) \$ (?! [\s),/;:\]] | [0-9][0-9.,]* (?: \*\* | [^\x00-\x7f] ) )
      (?P<inline> (?: [^$\\`\n] | \\. ){1,500}+ ) (?<! \s ) \$ (?! [0-9A-Za-z{] )
    """,
    re.VERBOSE,
)
_WORD_BETWEEN_AMOUNTS = re.compile(r"[\w,] [a-z]{2,} \w")


def tex_plugin(parser: MarkdownIt) -> None:
    parser.inline.ruler.before("escape", "formula", _formula)
    parser.block.ruler.before("fence", "display", _display, {"alt": ["paragraph"]})


def _formula(state: StateInline, silent: bool) -> bool:
    found = state.src[state.pos] in "$\\" and _FORMULA.match(state.src, state.pos, state.posMax)
    if not found or (found["inline"] and _is_prose(found["inline"])):
        return False
    if not silent:
        token = state.push("formula", "math", 0)
        token.content = found[found.lastgroup or 0]
        token.info = "block" if found.lastgroup in ("display", "bracketed") else "inline"
        token.markup = found[0]
    state.pos = found.end()
    return True


def _is_prose(text: str) -> bool:
    """As between the signs of "$5 a month (US$)" and of "$5, or 10$"."""
    if "\\" in text:
        return False
    unbalanced = sum(map(text.count, "([")) != sum(map(text.count, ")]"))
    return unbalanced or (text[0].isdigit() and bool(_WORD_BETWEEN_AMOUNTS.search(text)))


def _display(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    """An opener on a line of its own, up to its closer or, as in TeX, to a blank line."""

    def line(number: int) -> str:
        return state.src[state.bMarks[number] + state.tShift[number] : state.eMarks[number]].strip()

    if state.is_code_block(start) or not (closer := _CLOSERS.get(line(start))):
        return False
    if silent:
        return True
    lines, closed = [line(start)], False
    for number in range(start + 1, end):
        if closed or state.isEmpty(number) or state.sCount[number] < state.blkIndent:
            break
        lines.append(line(number))
        closed = lines[-1].endswith(closer)
    state.line = start + len(lines)
    token = state.push("formula", "math", 0)
    token.info, token.markup, token.map = "block", "\n".join(lines), [start, state.line]
    token.content = token.markup[2:-2] if closed else ""
    return True

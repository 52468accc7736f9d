"""Footnotes: `[^1]` in the text, and `[^1]: The note`.

A note keeps its label and stays where it was written, so that later text never moves or renumbers
what is on screen. The ready-made plugin does both, and drops a note that nothing refers to.
"""

import re

from markdown_it import MarkdownIt
from markdown_it.common.utils import normalizeReference
from markdown_it.rules_block import StateBlock, reference
from markdown_it.rules_inline import StateInline

_MARK = re.compile(r"\[\^([^\s\[\]]{1,50})\]")
_NOTE = re.compile(rf"{_MARK.pattern}:[ \t]*")
_NUMBER = re.compile("[1-9][0-9]{0,2}")
_WORD_FOR_A_URL = re.compile(r"\[[^\]]+\]:[ \t]*[^\s/#?:<.\\]+\.?(?:\s+\(.*\))?\s*")
_INDENT = 4


def footnote_plugin(parser: MarkdownIt) -> None:
    parser.inline.ruler.after("link", "note_mark", _mark)
    parser.block.ruler.before(
        "reference", "note", _note, {"alt": ["paragraph", "reference", "blockquote"]}
    )
    parser.block.ruler.at("reference", _link_definition)


def _mark(state: StateInline, silent: bool) -> bool:
    # The parser asks silently while it reads a link's text, which it lets hold no other link.
    if silent or not (found := _MARK.match(state.src, state.pos, state.posMax)):
        return False
    # A name needs its note, since [^a-z] is more likely a pattern.
    if not _NUMBER.fullmatch(found[1]) and _key(found[1]) not in state.env.get("references", ()):
        return False
    state.push("note_mark", "sup", 0).content = found[1]
    state.pos = found.end()
    return True


def _note(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    first, last = state.bMarks[start] + state.tShift[start], state.eMarks[start]
    found = first < last and state.src[first] == "[" and _NOTE.match(state.src, first, last)
    if not found or state.is_code_block(start):
        return False
    if silent:
        return True
    if not _NUMBER.fullmatch(found[1]):
        # As a definition without a URL, it makes no link, and a stream redraws the earlier marks.
        state.env.setdefault("references", {})[_key(found[1])] = {}
    opener = state.push("note_open", "div", 1)
    before = state.bMarks[start], state.tShift[start], state.sCount[start], state.blkIndent
    state.blkIndent += _INDENT
    state.bMarks[start], state.tShift[start], state.sCount[start] = found.end(), 0, state.blkIndent
    state.md.block.tokenize(state, start, end)
    state.bMarks[start], state.tShift[start], state.sCount[start], state.blkIndent = before
    opener.info, opener.map = found[1], [start, state.line]
    state.push("note_close", "div", -1)
    return True


def _link_definition(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    """`[1]: Timetable` is a note too, which would vanish as the definition of a relative link."""
    first, last = state.bMarks[start] + state.tShift[start], state.eMarks[start]
    if state.src[first] != "[" or _WORD_FOR_A_URL.fullmatch(state.src, first, last):
        return False
    return reference(state, start, end, silent)


def _key(label: str) -> str:
    return normalizeReference(f"^{label}")

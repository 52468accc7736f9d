"""The markdown that models write: CommonMark, GitHub's extensions, TeX, and Chinese punctuation."""

import encodings.punycode  # noqa: F401 (links need it, and the browser gets only what is imported)
import re
from functools import cache
from typing import Any
from unicodedata import east_asian_width

from linkify_it import LinkifyIt  # type: ignore[import-untyped]
from markdown_it import MarkdownIt
from markdown_it.parser_inline import ParserInline
from markdown_it.rules_block import StateBlock, paragraph
from markdown_it.rules_inline.state_inline import Scanned, StateInline
from markdown_it.token import Token
from markdown_it.utils import EnvType

from .footnotes import footnote_plugin
from .tables import table
from .tex import tex_plugin

MAX_DEPTH = 20
"""Nodes are walked recursively."""

DECIDING_LINES = 2
"""It takes two lines to know that a table has begun, and one for any other block."""

_SCHEME = re.compile(r"([a-z][a-z0-9+.-]*):", re.IGNORECASE)
_SAFE_SCHEMES = ("http", "https", "mailto", "tel")
_BREAK_TAG = re.compile(r"<br ?/?>", re.IGNORECASE)
_LINK_HINT = re.compile(r"://|www\.|\w@\w", re.IGNORECASE)
_AFTER_A_LINK = re.compile(
    "[，。、；：！？（）【】《》「」『』“”]|(?<=[A-Za-z0-9])[\u3040-\u9fff\uac00-\ud7af]"
)
# The search for bare links takes more than linear time on a long run without a space.
_MAX_BARE_LINK = 2000
_LONG_WORD = re.compile(rf"(?<!\S)[!-~]{{{_MAX_BARE_LINK}}}")
# Each use of a link definition repeats its URL, so a short text could make a huge page.
_MAX_DEFINED_URL = 512


def parse_blocks(text: str, env: EnvType) -> list[Token]:
    """Leaves the inline tokens unparsed, and collects link definitions in `env`."""
    parser = _parser(bare_links=False)
    tokens = parser.block.parse(text, parser, env, []) or []
    for name, link in (links := env.get("references", {})).items():
        if len(link.get("href", "")) > _MAX_DEFINED_URL:
            links[name] = {}
    return tokens


def parse_inline(text: str, env: EnvType) -> list[Token]:
    # Compiling the patterns for bare links would delay a first answer, which seldom has any.
    bare_links = bool(_LINK_HINT.search(text)) and not _LONG_WORD.search(text)
    return _parser(bare_links=bare_links).parseInline(text, env)[0].children or []


@cache
def _parser(*, bare_links: bool) -> MarkdownIt:
    parser = _Parser()
    parser.inline = _InlineParser()
    parser.configure("commonmark", {"html": False, "maxNesting": MAX_DEPTH, "tasklists": True})
    parser.inline.ruler.before("autolink", "line_break_tag", _line_break_tag)
    parser.block.ruler.before("blockquote", "flatten_deep_blocks", _flatten_deep_blocks)
    parser.block.ruler.at("table", table, {"alt": ["paragraph", "reference"]})
    if bare_links:
        parser.linkify = _BareLinks()
        parser.options["linkify"] = True
        parser.enable("linkify")
    return parser.enable(["table", "strikethrough"]).use(tex_plugin).use(footnote_plugin)


class _Parser(MarkdownIt):
    def validateLink(self, url: str) -> bool:  # noqa: N802 (the library's name)
        # The URL is already percent-encoded, so no space or control can hide its scheme.
        scheme = _SCHEME.match(url)
        return not scheme or scheme[1].lower() in _SAFE_SCHEMES


class _BareLinks(LinkifyIt):  # type: ignore[misc]
    def __init__(self) -> None:
        super().__init__(options={"fuzzy_link": True})

    def match(self, text: str) -> Any:
        # To the library, setup.py and README.md are sites in Paraguay and Moldova.
        found = super().match(_AFTER_A_LINK.sub(" ", text)) or ()
        return [link for link in found if link.schema or link.raw.lower().startswith("www.")]

    def match_at_start(self, text: str) -> Any:
        # Chinese has no space after a link, so the rest of the sentence would become its path.
        word = text[:_MAX_BARE_LINK].split(maxsplit=1)[0]
        return super().match_at_start(_AFTER_A_LINK.split(word, maxsplit=1)[0])


class _InlineState(StateInline):
    def scanDelims(self, start: int, canSplitWord: bool) -> Scanned:  # noqa: N802, N803
        """CommonMark wants a space beside `**` and punctuation, which CJK text never has."""
        scanned = super().scanDelims(start, canSplitWord)
        end = start + scanned.length
        before = self.src[start - 1] if start else " "
        after = self.src[end] if end < self.posMax else " "
        if canSplitWord and any(east_asian_width(each) in "WFH" for each in (before, after)):
            return Scanned(not after.isspace(), not before.isspace(), scanned.length)
        return scanned


class _InlineParser(ParserInline):
    def parse(self, src: str, md: MarkdownIt, env: EnvType, tokens: list[Token]) -> list[Token]:
        self.tokenize(state := _InlineState(src, md, env, tokens))
        for rule in self.ruler2.getRules(""):
            rule(state)
        return state.tokens


def _line_break_tag(state: StateInline, silent: bool) -> bool:
    """The one tag that is not text: a table's cell has no other way to break a line."""
    if not (found := _BREAK_TAG.match(state.src, state.pos, state.posMax)):
        return False
    if not silent:
        state.push("hardbreak", "br", 0)
    state.pos = found.end()
    return True


def _flatten_deep_blocks(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    # The parser would drop whatever lies beyond its limit, and a list takes two levels at once.
    return state.level + 2 >= MAX_DEPTH and paragraph(state, start, end, silent)

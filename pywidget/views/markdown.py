"""Markdown from a model as nodes. None of it can run code, or load anything by itself."""

import encodings.punycode  # noqa: F401 (links need it, and the browser gets only what is imported)
import re
from collections.abc import Iterable
from functools import cache

from markdown_it import MarkdownIt
from markdown_it.rules_block import StateBlock, paragraph
from markdown_it.token import Token

from .nodes import Node, element

_SCHEME = re.compile(r"([a-z][a-z0-9+.-]*):", re.IGNORECASE)
_SAFE_SCHEMES = ("http", "https", "mailto", "tel")
# Nodes are walked recursively.
_MAX_DEPTH = 20


class _Parser(MarkdownIt):
    def validateLink(self, url: str) -> bool:  # noqa: N802 (the library's name)
        # The URL is already percent-encoded, so no space or control can hide its scheme.
        scheme = _SCHEME.match(url)
        return not scheme or scheme[1].lower() in _SAFE_SCHEMES


def _flatten_deep_blocks(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    # The parser would drop whatever lies beyond its limit, and a list takes two levels at once.
    return state.level + 2 >= _MAX_DEPTH and paragraph(state, start, end, silent)


@cache
def _parser() -> MarkdownIt:
    parser = _Parser("commonmark", {"html": False, "maxNesting": _MAX_DEPTH})
    parser.block.ruler.before("blockquote", "flatten_deep_blocks", _flatten_deep_blocks)
    return parser.enable(["table", "strikethrough"])


def render_markdown(text: str) -> tuple[Node, ...]:
    return _nodes(_parser().parse(text))


def _nodes(tokens: Iterable[Token]) -> tuple[Node, ...]:
    levels: list[list[Node]] = [[]]
    openers: list[Token] = []
    for token in tokens:
        # The paragraphs of a tight list are hidden: their text goes straight into the item.
        if token.hidden:
            continue
        if token.nesting > 0:
            openers.append(token)
            levels.append([])
        elif token.nesting < 0:
            children = levels.pop()
            opener = openers.pop()
            # The parser's limit does not apply to emphasis.
            too_deep = len(openers) >= _MAX_DEPTH
            levels[-1] += children if too_deep else [_container(opener, children)]
        elif token.type == "inline":
            levels[-1] += _nodes(token.children or ())
        elif token.type == "image":
            levels[-1].append(_image(token, linked=any(each.tag == "a" for each in openers)))
        elif leaf := _leaf(token):
            levels[-1].append(leaf)
    return tuple(levels[0])


def _container(token: Token, children: list[Node]) -> Node:
    if token.tag == "a":
        return _link(token.attrs["href"], children)
    if token.tag == "table":
        return element("div", element("table", *children), class_="table", tabindex="0")
    if style := token.attrs.get("style"):
        return element(token.tag, *children, class_=str(style).removeprefix("text-align:"))
    if (start := token.attrs.get("start")) is not None:
        return element(token.tag, *children, start=str(start))
    return element(token.tag, *children)


def _leaf(token: Token) -> Node:
    match token.type:
        case "softbreak" | "hardbreak" | "hr":
            return element(token.tag)
        case "code_inline":
            return element("code", token.content)
        case "fence" | "code_block":
            return element("pre", element("code", token.content), tabindex="0")
    return token.content


def _image(token: Token, *, linked: bool) -> Node:
    """Loading it would send whatever the model put in the URL to whoever it chose."""
    text = token.content or str(token.attrs["src"])
    return text if linked else _link(token.attrs["src"], [text])


def _link(url: object, children: list[Node]) -> Node:
    return element(
        "a", *children, href=str(url), title=str(url), target="_blank", rel="noopener noreferrer"
    )

"""Finds a page's own content in its HTML, as a flat list of blocks."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

from selectolax.lexbor import LexborHTMLParser, LexborNode

_PRIVATE = "[data-agent-private]"
_NOT_INDEXED = (
    'meta[name="robots" i]:is([content*="noindex" i], [content="none" i]), '
    'head > meta[http-equiv="refresh" i][content*="url" i], '
    f"html{_PRIVATE}, body{_PRIVATE}"
)
_LANDMARKS = ("main article", '[role="main"]', "main", "article")
_NEVER_CONTENT = (
    "script, style, template, noscript, svg, iframe, button, select, textarea, dialog, nav, rt, "
    'patchbridge-agent, [role="navigation"], [role="search"], [role="banner"], '
    '[role="contentinfo"], [hidden]:not([role="tabpanel"], [hidden="until-found"]), '
    '[aria-hidden="true"]:not([role="tabpanel"]), [data-search-exclude], [data-pagefind-ignore], '
    ".linenos, .lineno, .lnt, .viewcode-link, .viewcode-back"
)
# How a page that has no landmarks names what surrounds its content.
_FURNITURE = "body > header, footer, aside, " + ", ".join(
    f"div#{name}, div.{name}"
    for name in ("sidebar", "footer", "nav", "navbar", "navheader", "navfooter", "breadcrumbs")
)
_HEADINGS = {f"h{level}": level for level in range(1, 7)}
_DEFINITION_LEVEL = 7
_INLINE = frozenset(
    re.findall(
        r"\S+",
        "-text a abbr b bdi bdo cite code del dfn em font i img ins kbd mark math q ruby s samp "
        "small span strong sub sup time tt u var wbr acronym br",
    )
)
_STRUCTURE = "h1, h2, h3, h4, h5, h6, table, pre"
_MAX_DEPTH = 200
_LETTER = re.compile(r"\w")
_ELSEWHERE = re.compile(r"[a-z][a-z0-9+.-]*:|//", re.I)


@dataclass(frozen=True, slots=True)
class Block:
    kind: Literal["text", "code", "heading", "end"]
    """An "end" closes the definition that the heading of its level began."""
    text: str = ""
    level: int = 0
    anchor: str = ""
    links: tuple[tuple[str, str], ...] = ()
    """The address and the text of each."""


@dataclass(frozen=True, slots=True)
class Content:
    title: str
    language: str
    blocks: list[Block]
    names_index_files: bool
    """Whether it links to `folder/index.html`, as it must on a host that has no `folder/`."""
    is_marked: bool
    """Whether the page says where its content is. If not, the blocks are those of its body."""


def read_content(html: bytes, selector: str | None) -> Content | None:
    """None for a page that is not to be indexed."""
    page = LexborHTMLParser(html, encoding=True, scripting=True)
    if page.body is None or page.root is None or page.css_first(_NOT_INDEXED):
        return None
    names_index = page.css_first('a[href$="index.html"]:not([href*="//"])') is not None
    _remove(page.root, _PRIVATE)
    roots = _outermost(page.css(selector)) if selector else _landmark(page)
    if not (is_marked := bool(roots)):
        if selector:
            return None
        roots = [page.body]
        _remove(page.body, _FURNITURE)
    title = page.css_first("head > title")
    attributes = page.root.attributes
    language = attributes.get("lang") or attributes.get("xml:lang") or ""
    blocks: list[Block] = []
    for root in roots:
        _remove(root, _NEVER_CONTENT)
        for line_break in root.css("br"):
            line_break.replace_with("\n")
        blocks += _blocks(root, _DEFINITION_LEVEL, 0)
    return Content(_line(title.text()) if title else "", language, blocks, names_index, is_marked)


def _landmark(page: LexborHTMLParser) -> list[LexborNode]:
    """Several articles are a list of posts or cards, and one may be a card beside the content."""
    for selector in _LANDMARKS:
        found = page.css(selector)
        if len(found) == 1 and (found[0].tag != "article" or _has_the_title(found[0], page)):
            return found
    return []


def _has_the_title(article: LexborNode, page: LexborHTMLParser) -> bool:
    return bool(article.css_first("h1") or not page.css_first("h1"))


def _outermost(nodes: list[LexborNode]) -> list[LexborNode]:
    chosen = {node.mem_id for node in nodes}
    return [node for node in nodes if chosen.isdisjoint(each.mem_id for each in _ancestors(node))]


def _ancestors(node: LexborNode) -> Iterator[LexborNode]:
    while parent := node.parent:
        yield (node := parent)


def _remove(root: LexborNode, selector: str) -> None:
    for node in _outermost([each for each in root.css(selector) if each.mem_id != root.mem_id]):
        node.decompose()


def _blocks(parent: LexborNode, level: int, depth: int) -> Iterator[Block]:
    """`level` is the one that a definition gets here."""
    run: list[LexborNode] = []
    defining = False
    for node in parent.iter(include_text=True):
        tag = node.tag or ""
        is_wrapper = tag in ("a", "span", "font") and depth < _MAX_DEPTH and _has_structure(node)
        if (tag in _INLINE and not is_wrapper) or tag == "-comment":
            run += [] if tag == "-comment" else [node]
            continue
        yield from _paragraph(run, "- " if parent.tag == "li" else "")
        run = []
        if tag in _HEADINGS:
            yield from _heading(node, _HEADINGS[tag])
        elif tag == "dt" and node.id:
            defining = True
            yield from _heading(node, level)
        elif tag == "pre":
            yield Block("code", node.text().strip("\n"))
        elif tag == "tr" and not node.css_first(_STRUCTURE):
            yield from _row(node)
        elif depth == _MAX_DEPTH:
            yield from _paragraph([node])
        else:
            yield from _blocks(node, level + defining, depth + 1)
    yield from _paragraph(run, "- " if parent.tag == "li" else "")
    if defining:
        yield Block("end", level=level)


def _has_structure(node: LexborNode) -> bool:
    return node.css_first(_STRUCTURE) is not None


def _paragraph(nodes: list[LexborNode], prefix: str = "") -> Iterator[Block]:
    if text := _line("".join(node.text() for node in nodes)):
        yield from _unless_navigation(prefix + text, nodes)


def _row(row: LexborNode) -> Iterator[Block]:
    for block in row.css("p, li, div, dt, dd"):
        block.insert_after(" ")
    yield from _unless_navigation(" | ".join(_line(cell.text()) for cell in row.iter()), [row])


def _unless_navigation(text: str, nodes: list[LexborNode]) -> Iterator[Block]:
    """A block with no words but those of links within the site is part of a menu or an index."""
    links = tuple(
        (href, _line(link.text()))
        for node in nodes
        if node.is_element_node
        for link in node.css("a[href]")
        if not _ELSEWHERE.match(href := link.attributes["href"] or "")
    )
    rest = text
    for _, words in links:
        rest = rest.replace(words, "", 1)
    if _LETTER.search(rest):
        yield Block("text", text, links=links)


def _heading(node: LexborNode, level: int) -> Iterator[Block]:
    anchor = _anchor(node)
    for link in node.css('a[href*="#"]'):
        if "headerlink" in (link.attributes.get("class") or "") or not _LETTER.search(link.text()):
            link.decompose()
    if text := _line(node.text()):
        yield Block("heading", text, level, anchor)


def _anchor(heading: LexborNode) -> str:
    if heading.id:
        return heading.id
    if permalink := heading.css_first('a.headerlink[href^="#"]'):
        return (permalink.attributes["href"] or "")[1:]
    if inner := heading.css_first("[id], a[name]"):
        return inner.id or inner.attributes.get("name") or ""
    # The id may be on an empty element before it, or on a section that it begins.
    node: LexborNode | None = heading
    while node and node.tag != "body":
        if node.prev and node.prev.text().strip():
            break
        node = node.prev or node.parent
        if node and node.is_element_node and (name := node.id or node.attributes.get("name")):
            return name
    return ""


def _line(text: str) -> str:
    return " ".join(text.replace("\u200b", "").split())

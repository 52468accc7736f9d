"""Sections of the site as nodes: an answer's sources, and search results."""

import re
from collections.abc import Sequence

from ...tools.definition import SourceSection
from ...tools.search.addresses import Addresses
from ...tools.search.excerpts import excerpt
from ...tools.search.index import Section
from ..nodes import Node, element, label

_EXCERPT_CHARACTERS = 150
_MAX_HEADING_CHARACTERS = 90
_FENCE = re.compile(r"^```$\n?", re.MULTILINE)


def render_sources(
    cited: Sequence[SourceSection], retrieved: Sequence[SourceSection], addresses: Addresses
) -> Node:
    """An answer that cites nothing may rest on nothing, so what it was given is not called that."""
    listed = element("ul", *(element("li", _link(each, addresses)) for each in cited or retrieved))
    if cited:
        heading = element("p", label("sources"), class_="caption")
        return element("div", heading, listed, class_="sections", part="sources")
    summary = element("summary", label("lookedAt"))
    return element("details", summary, listed, class_="sections", part="looked-at")


def render_searching() -> Node:
    return _results("searching")


def render_results(found: Sequence[Section], terms: set[str], addresses: Addresses) -> Node:
    items = [element("li", _link(each, addresses), _excerpt(each, terms)) for each in found]
    return _results("searchResults", element("ol", *items)) if found else _results("noResults")


def render_search_problem(reason: str) -> Node:
    return _results("searchFailed", element("p", reason, class_="excerpt", dir="ltr"))


def _results(caption: str, *below: Node) -> Node:
    """A screen reader says the caption when it changes, and leaves the list to the visitor."""
    heading = element("p", label(caption), class_="caption", role="status")
    return element("#results", heading, *below)


def _link(section: Section | SourceSection, addresses: Addresses) -> Node:
    *upper, own = map(_shortened, section.headings)
    return element(
        "#site-link",
        element("bdi", own),
        element("small", " › ".join(upper), dir="auto") if upper else "",
        href=addresses.of(section.path, section.anchor),
    )


def _shortened(heading: str) -> str:
    is_long = len(heading) > _MAX_HEADING_CHARACTERS
    return heading[:_MAX_HEADING_CHARACTERS].rstrip() + "…" if is_long else heading


def _excerpt(section: Section, terms: set[str]) -> Node:
    text = excerpt(_FENCE.sub("", section.text), terms, _EXCERPT_CHARACTERS)
    return element("p", " ".join(text.split()), class_="excerpt", dir="auto")

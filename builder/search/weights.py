"""How much each term says about each page and each section: BM25 over several fields.

The words that other pages use in their links count as a field, and a page that many others refer
to in their prose weighs more. So does a term that the site uses to name things.
"""

import math
import posixpath
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from itertools import chain
from statistics import fmean
from urllib.parse import unquote

from pywidget.tools.search.layout import canonical
from pywidget.tools.search.words import Terms, words_in

from .pages import Page

_SATURATION = 1.2
_PAGE_SATURATION = 6.0
_LENGTH_EFFECT = 0.45
_PAGE_LENGTH_EFFECT = 0.8
_HEADING = 2.0
_HEADING_IN_PAGE = 3
_UPPER_HEADING = 1.2
_TITLE = 6.0
_INTRODUCTION = 4.0
_LINK_TEXT = 1.0
_TOPIC_EFFECT = 0.1
# Below 1, because a word of a question is often rare only since the site puts it another way.
_RARITY_EFFECT = 0.7
_REFERENCES = 0.05
_SECONDARY = 0.7
# Like listings of source code, these mention everything and explain little.
_IS_HISTORY = re.compile(r"(^|/)(releases?|release.?notes|change.?log|changes|whats.?new)\b", re.I)

Weights = dict[str, float]
"""By term."""


@dataclass(slots=True)
class _Document:
    body: Counter[str]
    named: defaultdict[str, float] = field(default_factory=lambda: defaultdict(float))
    """What headings and links add to each term's count. The body's length does not lessen it."""

    def name(self, terms: Iterable[str], weight: float) -> None:
        for term in dict.fromkeys(terms):
            self.named[term] += weight


def weigh(pages: list[Page], terms: Mapping[str, Terms]) -> Iterator[tuple[Weights, list[Weights]]]:
    """For each page, its own weights and its sections'. `terms` is by the page's path."""

    def terms_in(text: str, page: Page) -> list[str]:
        return list(chain.from_iterable(map(terms[page.path], words_in(text))))

    link_texts, referrers = _links(pages)
    wholes, parts, naming = [], [], Counter[str]()
    for page in pages:
        whole, sections = _Document(Counter()), []
        whole.name(terms_in(f"{page.sections[0].headings[0]} {canonical(page.path)}", page), _TITLE)
        unclaimed = dict(link_texts[page.path])
        for text, count in sum(unclaimed.values(), Counter[str]()).items():
            whole.name(terms_in(text, page), _LINK_TEXT * math.log2(1 + count) / 2)
        names = set(whole.named)
        for section in page.sections:
            *upper, own = (terms_in(heading, page) for heading in section.headings)
            part = _Document(Counter(terms_in(section.text, page)))
            part.name(own, _HEADING / max(1, math.sqrt(len(own) / 4)))
            part.name(list(chain(*upper)), _UPPER_HEADING)
            for text, count in unclaimed.pop(section.anchor, Counter()).items():
                part.name(terms_in(text, page), _LINK_TEXT * math.log2(1 + count))
            whole.body.update(part.body)
            sections.append(part)
        # Also those with no text of their own, which are only in the trails of the ones below.
        trails = (s.headings[: n + 1] for s in page.sections for n in range(len(s.headings)))
        for trail in dict.fromkeys(trails):
            whole.body.update((heading := terms_in(trail[-1], page)) * _HEADING_IN_PAGE)
            names.update(heading)
        whole.name(sections[0].body, _INTRODUCTION)
        naming.update(names)
        wholes.append(whole)
        parts.append(sections)
    topics = _topics(naming, _holders(wholes))
    page_scorer = _Scorer(wholes, topics, _PAGE_SATURATION, _PAGE_LENGTH_EFFECT)
    section_scorer = _Scorer(list(chain(*parts)), topics, _SATURATION, _LENGTH_EFFECT)
    for page, whole, sections in zip(pages, wholes, parts, strict=True):
        standing = 1 + _REFERENCES * math.log1p(len(referrers[page.path]))
        standing *= _SECONDARY if page.is_listing or _IS_HISTORY.search(page.path) else 1
        yield page_scorer(whole, standing), [section_scorer(each, standing) for each in sections]


def _holders(documents: list[_Document]) -> Counter[str]:
    return Counter(chain.from_iterable(d.body.keys() | d.named.keys() for d in documents))


def _topics(naming: Counter[str], holding: Counter[str]) -> Weights:
    """From how many of the pages that have a term have it in a heading, or in links to them.

    Rarity alone would make as much of "huge" as of "partition". This needs no list of words, so it
    works in any language. The added counts keep a term that few pages have from either extreme.
    """
    return {t: ((naming[t] + 0.3) / (count + 3)) ** _TOPIC_EFFECT for t, count in holding.items()}


class _Scorer:
    def __init__(
        self, documents: list[_Document], topics: Weights, saturation: float, length_effect: float
    ) -> None:
        self._saturation = saturation
        self._length_effect = length_effect
        self._usual_length = fmean(each.body.total() for each in documents) or 1
        self._rarity = {
            term: topics[term] * math.log((len(documents) + 1) / (count + 0.5)) ** _RARITY_EFFECT
            for term, count in _holders(documents).items()
        }

    def __call__(self, document: _Document, standing: float) -> Weights:
        length = 1 + self._length_effect * (document.body.total() / self._usual_length - 1)
        counts = {term: count / length for term, count in document.body.items()}
        for term, count in document.named.items():
            counts[term] = counts.get(term, 0) + count
        rarity, saturation = self._rarity, self._saturation
        scale = standing * (saturation + 1)
        return {term: scale * rarity[term] * n / (n + saturation) for term, n in counts.items()}


def _links(pages: list[Page]) -> tuple[dict[str, dict[str, Counter[str]]], dict[str, set[str]]]:
    """By path: how many pages link to each anchor with each text, and which pages link there."""
    paths = {canonical(page.path): page.path for page in pages}
    texts: dict[str, dict[str, Counter[str]]] = {page.path: defaultdict(Counter) for page in pages}
    referrers: dict[str, set[str]] = {page.path: set() for page in pages}
    for page in pages:
        for href, text in dict.fromkeys(page.links):
            address, _, anchor = href.partition("#")
            if not (address := unquote(address.partition("?")[0])):
                continue
            joined = posixpath.normpath(posixpath.join("/", posixpath.dirname(page.path), address))
            name = canonical(joined)
            # A path from the host's root begins with whatever prefix the site is served under.
            while address.startswith("/") and "/" in name and name not in paths:
                name = name.partition("/")[2]
            target = paths.get(name)
            if target and target != page.path:
                texts[target][unquote(anchor)][text] += 1
                referrers[target].add(page.path)
    return texts, referrers

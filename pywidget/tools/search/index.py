"""Answers queries from an index, of which it reads only the files that they need."""

import asyncio
import json
from collections import defaultdict
from collections.abc import Awaitable, Callable, Iterator
from dataclasses import dataclass
from heapq import nlargest
from typing import Any

from . import layout
from .words import terms_for, words_in

ReadFile = Callable[[str], Awaitable[bytes]]
"""From the name of one of the index's files to its JSON."""

_MAX_QUERY_TERMS = 32
_MAX_CACHED_FILES = 300
_SECOND_SECTION_SHARE = 0.3
# A page's next section must be well ahead of another page's best to come before it.
_REPEAT_SHARE = 0.7
# People ask with these, and pages seldom have them, so they would pass for rare and telling words.
_ASKING_WORDS = frozenset(
    words_in(
        "a about am an and any are as at be but by can could d did do does don for from get has "
        "have how i if in into is isn it its let ll m me my of on or our please s should so some "
        "t that the their them there these they this to us ve want was way we what when where "
        "which who why will with would you your"
    )
)


@dataclass(frozen=True, slots=True)
class Section:
    path: str
    anchor: str
    headings: tuple[str, ...]
    text: str


class SiteIndex:
    def __init__(self, manifest: layout.Manifest, read_file: ReadFile) -> None:
        self._manifest = manifest
        self._read_file = read_file
        self._languages = [terms_for(language) for language in manifest.languages]
        self._files: dict[str, Any] = {}

    async def search(self, query: str, limit: int) -> list[Section]:
        """The best first, and no address twice."""
        wanted = self._terms(query)
        count = self._manifest.term_files
        names = {term: layout.terms_file(term, count) for forms in wanted for term in forms}
        files = await self._load(*names.values())
        postings = [[files[names[term]].get(term, []) for term in forms] for forms in wanted]
        # Some more than asked for, since two may be parts of one section.
        best = _ranked(postings, limit + 2)
        files = await self._load(*(layout.text_file(*place) for place in best))
        found: dict[tuple[str, str], Section] = {}
        for page, number in best:
            section = _section(files[layout.text_file(page, number)], number)
            found.setdefault((section.path, section.anchor), section)
        return list(found.values())[:limit]

    async def has(self, path: str) -> bool:
        """Whether the site has this file, be it indexed or not."""
        return layout.path_key(path) in await self._paths_near(path)

    async def page(self, path: str) -> list[Section]:
        """Empty unless it is indexed."""
        page, count = (await self._paths_near(path)).get(layout.path_key(path)) or (0, 0)
        names = [layout.text_file(page, number) for number in range(count)]
        files = await self._load(*names)
        return [_section(files[name], number) for number, name in enumerate(names)]

    def terms_in(self, text: str) -> set[str]:
        return {term for forms in self._terms(text) for term in forms}

    def _terms(self, query: str) -> list[tuple[str, ...]]:
        """For each term, its forms in the site's languages."""
        words = words_in(query)
        # In capitals, OR or IN is a keyword.
        telling = [w for w in words if w.lower() not in _ASKING_WORDS or (w[1:] and w.isupper())]
        terms = (
            tuple(dict.fromkeys(forms))
            for word in telling or words
            for forms in zip(*(terms_of(word) for terms_of in self._languages), strict=True)
        )
        return list(dict.fromkeys(terms))[:_MAX_QUERY_TERMS]

    async def _paths_near(self, path: str) -> dict[str, Any]:
        name = layout.paths_file(layout.path_key(path), self._manifest.path_files)
        paths: dict[str, Any] = (await self._load(name))[name]
        return paths

    async def _load(self, *names: str) -> dict[str, Any]:
        files = {name: self._files.get(name) for name in names}
        missing = [name for name, content in files.items() if content is None]
        read = await asyncio.gather(*map(self._read_file, missing))
        files |= zip(missing, map(json.loads, read), strict=True)
        if len(self._files) > _MAX_CACHED_FILES:
            self._files.clear()
        self._files |= files
        return files


def _section(file: list[Any], number: int) -> Section:
    anchor, headings, text = file[1 + number % layout.SECTIONS_PER_FILE]
    return Section(file[0], anchor, tuple(headings), text)


def _ranked(postings: list[list[list[int]]], limit: int) -> list[tuple[int, int]]:
    """Pages and sections, by number. A section gains from what the rest of its page is about."""
    pages: dict[int, int] = defaultdict(int)
    sections: dict[int, dict[int, int]] = defaultdict(lambda: defaultdict(int))
    for forms in postings:
        # A page that has two forms of a word counts it once.
        for page, (weight, places) in {p: f for each in forms for p, f in _decoded(each)}.items():
            pages[page] += weight
            own = sections[page]
            for at in range(0, len(places), 2):
                own[places[at]] += places[at + 1]
    scored = []
    for page, weight in pages.items():
        best = nlargest(limit, sections[page].items(), key=lambda each: each[1]) or [(0, 0)]
        shared = weight + _SECOND_SECTION_SHARE * sum(w for _, w in best[1:3])
        scored += [
            ((shared + own) * _REPEAT_SHARE**rank, -page, -number)
            for rank, (number, own) in enumerate(best)
        ]
    return [(-page, -number) for _, page, number in nlargest(limit, scored)]


def _decoded(numbers: list[int]) -> Iterator[tuple[int, tuple[int, list[int]]]]:
    at = page = 0
    while at < len(numbers):
        page, end = page + numbers[at], at + 3 + 2 * numbers[at + 2]
        yield page, (numbers[at + 1], numbers[at + 3 : end])
        at = end

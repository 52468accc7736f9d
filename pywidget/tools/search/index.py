"""Answers queries from an index, of which it reads only the files that they need."""

import asyncio
import json
from collections.abc import Awaitable, Callable, Iterator
from dataclasses import dataclass
from typing import Any

from . import layout
from .ranking import Match, Ranking
from .words import terms_for, words_in

ReadFile = Callable[[str], Awaitable[bytes]]
"""From the name of one of the index's files to its JSON."""

_MAX_QUERY_TERMS = 32
_MAX_CACHED_FILES = 300
# Their text may put them ahead, and two of the best may be parts of one section.
_SPARE_CANDIDATES = 4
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
        ranking = Ranking([[files[names[t]].get(t, []) for t in forms] for forms in wanted])
        best = ranking.best(limit + _SPARE_CANDIDATES)
        files = await self._load(*(layout.text_file(each.page, each.section) for each in best))
        scored = []
        for each in best:
            section = _section(files[layout.text_file(each.page, each.section)], each.section)
            closeness = ranking.closeness(self._matches(section.text, wanted))
            scored.append((each.score(closeness), section))
        found: dict[tuple[str, str], Section] = {}
        for _, section in sorted(scored, key=lambda each: -each[0]):
            found.setdefault((section.path, section.anchor), section)
        return list(found.values())[:limit]

    async def address(self, path: str) -> str | None:
        """The address that works for the file that `path` means, be it indexed or not."""
        return (await self._find(path))[0]

    async def page(self, path: str) -> list[Section]:
        """Empty unless it is indexed."""
        page, count = (await self._find(path))[1] or (0, 0)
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
        terms = (tuple(dict.fromkeys(f)) for word in telling or words for f in self._forms(word))
        return list(dict.fromkeys(terms))[:_MAX_QUERY_TERMS]

    def _matches(self, text: str, wanted: list[tuple[str, ...]]) -> Iterator[Match]:
        numbers = {term: number for number, forms in enumerate(wanted) for term in forms}
        # Stemming is slow, and leaves the start of a word as it is.
        starts = {term[:2] for term in numbers}
        for place, word in enumerate(words_in(text)):
            if word.isascii() and word.islower() and word.isalpha() and word[:2] not in starts:
                continue
            for forms in self._forms(word):
                if found := next((term for term in forms if term in numbers), None):
                    yield place, numbers[found]

    def _forms(self, word: str) -> Iterator[tuple[str, ...]]:
        return zip(*(terms_of(word) for terms_of in self._languages), strict=True)

    async def _find(self, path: str) -> tuple[str | None, list[int] | None]:
        name = layout.paths_file(path, self._manifest.path_files)
        known = (await self._load(name))[name]
        for address in layout.spellings(path):
            if (key := layout.path_key(address)) in known:
                return address, known[key]
        return None, None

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

"""Writes the files of a site's index, as `pywidget.tools.search.layout` describes them."""

import heapq
import json
from collections import Counter, defaultdict
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from pywidget.tools.search import layout
from pywidget.tools.search.words import terms_for

from ..archives import Files
from ..cache import digest
from ..errors import BuildError
from ..project.search_table import SearchTable
from .languages import stemmer_for
from .pages import Page, Track, files_in, read_pages
from .weights import weigh

# A term keeps only its best places, so that a common word costs no more on a larger site.
_MAX_PAGES_PER_TERM = 500
_MAX_SECTIONS_PER_TERM = 1500
_STEPS_PER_WEIGHT = 8
_NUMBERS_PER_FILE = 8000
_PATHS_PER_FILE = 300
_OWN_FILES = ("assets/runtime", "assets/patchbridge-agent", "assets/LICENSES.txt")


@dataclass(frozen=True)
class Index:
    manifest: layout.Manifest
    files: Files
    """By name, and not yet gzipped."""
    pages: int


def index_site(
    site: Path, table: SearchTable, track: Track = iter, out: Path | None = None
) -> Index:
    """`out` is the build's folder. With its files listed, a second build would differ."""
    if not site.is_dir():
        raise BuildError(f"`search.site` is {site}, which is not a folder. Build the site first.")
    within = out.relative_to(site) if out and out.is_relative_to(site) else None
    own = tuple((within / name).as_posix() for name in _OWN_FILES) if within else ()
    paths = [path for path in files_in(site) if not path.startswith(own)]
    if not (pages := read_pages(site, paths, table, track)):
        matching = f" that matches {table.selector!r}" if table.selector else ""
        raise BuildError(
            f"{site} has no HTML page with content{matching} to index. "
            "Name the folder that the site's generator writes, after it has run."
        )
    stemmers = _stemmers(pages)
    postings = _postings(pages, stemmers)
    term_files = 1 + sum(map(len, postings.values())) // _NUMBERS_PER_FILE
    path_files = 1 + len(paths) // _PATHS_PER_FILE
    contents: dict[str, Any] = {f"terms-{number}": {} for number in range(term_files)}
    contents |= {f"paths-{number}": {} for number in range(path_files)}
    for term in sorted(postings):
        contents[layout.terms_file(term, term_files)][term] = postings[term]
    indexed = {page.path: [number, len(page.sections)] for number, page in enumerate(pages)}
    for path in sorted(paths, key=layout.path_key):
        contents[layout.paths_file(path, path_files)][layout.path_key(path)] = indexed.get(path)
    for number, page in enumerate(pages):
        for place, section in enumerate(page.sections):
            file = contents.setdefault(layout.text_file(number, place), [page.address])
            file.append([section.anchor, section.headings, section.text])
    files = {name: _as_json(content) for name, content in contents.items()}
    languages = tuple(sorted(set(stemmers.values())))
    folder = f"search-{digest(*files, *files.values())}"
    return Index(layout.Manifest(folder, languages, term_files, path_files), files, len(pages))


def _stemmers(pages: list[Page]) -> dict[str, str]:
    """By path. A page that names no language is taken to be in the site's usual one."""
    stated = Counter(page.language for page in pages if page.language)
    usual = stated.most_common(1)[0][0] if stated else ""
    return {page.path: stemmer_for(page.language or usual) for page in pages}


def _postings(pages: list[Page], stemmers: dict[str, str]) -> dict[str, list[int]]:
    by_language = {name: terms_for(name) for name in set(stemmers.values())}
    terms = {path: by_language[name] for path, name in stemmers.items()}
    in_pages: dict[str, list[tuple[float, int]]] = defaultdict(list)
    in_sections: dict[str, list[tuple[float, int, int]]] = defaultdict(list)
    for number, (whole, sections) in enumerate(weigh(pages, terms)):
        for term, weight in whole.items():
            in_pages[term].append((weight, number))
        for place, section in enumerate(sections):
            for term, weight in section.items():
                in_sections[term].append((weight, number, place))
    return {term: _encoded(found, in_sections[term]) for term, found in in_pages.items()}


def _encoded(pages: list[tuple[float, int]], sections: list[tuple[float, int, int]]) -> list[int]:
    if len(pages) > _MAX_PAGES_PER_TERM:
        pages = heapq.nlargest(_MAX_PAGES_PER_TERM, pages)
    weights = {page: weight for weight, page in pages}
    sections = [each for each in sections if each[1] in weights]
    if len(sections) > _MAX_SECTIONS_PER_TERM:
        least = sorted(sections)[-_MAX_SECTIONS_PER_TERM]
        sections = [each for each in sections if each >= least]
    within: dict[int, list[int]] = {page: [] for page in sorted(weights)}
    for weight, page, place in sections:
        within[page] += place, _rounded(weight)
    numbers: list[int] = []
    previous = 0
    for page, places in within.items():
        numbers += page - previous, _rounded(weights[page]), len(places) // 2, *places
        previous = page
    return numbers


def _rounded(weight: float) -> int:
    return round(weight * _STEPS_PER_WEIGHT) or 1


def _as_json(content: Any) -> bytes:
    return json.dumps(content, ensure_ascii=False, separators=(",", ":")).encode(errors="replace")

"""Reads a site's folder as pages, each cut into sections at its headings."""

import os
import textwrap
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from fnmatch import fnmatchcase
from pathlib import Path

from selectolax.lexbor import LexborHTMLParser, SelectolaxError

from pywidget.tools.search.layout import HOME

from ..errors import BuildError
from ..project.search_table import SearchTable
from .content import Block, Content, read_content

MAX_SECTION_CHARACTERS = 2000
ERROR_PAGES = ("404.html", "404/index.html")
_MIN_REPEATS = 3
_LISTING_RATIO = 20

Track = Callable[[list[str]], Iterable[str]]
"""Goes through the paths, and may show how far it is."""


@dataclass(frozen=True, slots=True)
class Section:
    """A long one is cut into several, which have the same anchor and headings."""

    anchor: str
    headings: tuple[str, ...]
    text: str


@dataclass(frozen=True, slots=True)
class Page:
    path: str
    address: str
    """The path as the site's own links give it, which a site's own navigation may insist on."""
    language: str
    sections: list[Section]
    links: list[tuple[str, str]]
    is_listing: bool
    """Whether it is a file of source code, with next to no prose."""


def files_in(site: Path) -> list[str]:
    """Sorted, without hidden files. Links are not followed, since they can lead out of the site."""
    found: list[str] = []
    for folder, folders, names in os.walk(site):
        folders[:] = [name for name in folders if not name.startswith(".")]
        within = Path(folder).relative_to(site)
        found += [(within / name).as_posix() for name in names if not name.startswith(".")]
    return sorted(found)


def pages_among(site: Path, files: list[str]) -> list[str]:
    named = (path for path in files if path.lower().endswith((".html", ".htm")))
    return [path for path in named if path not in ERROR_PAGES and not (site / path).is_symlink()]


def read_pages(site: Path, files: list[str], table: SearchTable, track: Track = iter) -> list[Page]:
    _check_selector(table.selector)
    paths = [path for path in pages_among(site, files) if not _is_excluded(path, table.exclude)]
    contents = {
        path: content
        for path in track(paths)
        if (content := read_content((site / path).read_bytes(), table.selector))
    }
    repeated = _repeated([each for each in contents.values() if not each.is_marked])
    names_index = 2 * sum(each.names_index_files for each in contents.values()) >= len(contents)
    pages = [_page(path, content, repeated, names_index) for path, content in contents.items()]
    return [page for page in pages if page.sections]


def _check_selector(selector: str | None) -> None:
    try:
        LexborHTMLParser("").css("*" if selector is None else selector)
    except SelectolaxError as error:
        raise BuildError(f"`search.selector` is {selector!r}, which is no CSS selector.") from error


def _is_excluded(path: str, patterns: list[str]) -> bool:
    """A pattern that matches a folder excludes all that is in it."""
    cleaned = (each.replace("\\", "/").removeprefix("./").strip("/") for each in patterns)
    # As in .gitignore, `**/` also stands for no folder at all.
    forms = (form for each in cleaned for form in (each, each.replace("**/", "")))
    return any(fnmatchcase(path, form) or fnmatchcase(path, f"{form}/*") for form in forms)


def _repeated(contents: list[Content]) -> set[str]:
    """The texts that most pages have, which belong to the theme."""
    counts = Counter(text for each in contents for text in {block.text for block in each.blocks})
    least = max(_MIN_REPEATS, len(contents) * 0.6)
    return {text for text, count in counts.items() if text and count >= least}


def _page(path: str, content: Content, repeated: set[str], names_index: bool) -> Page:
    blocks = [b for b in content.blocks if content.is_marked or b.text not in repeated]
    links = [link for block in blocks for link in block.links]
    is_folder = not names_index and path.rpartition("/")[2] == HOME
    sections = list(_sections(blocks, content.title or path))
    address = path.removesuffix(HOME) if is_folder else path
    code, prose = (sum(len(b.text) for b in blocks if b.kind == kind) for kind in ("code", "text"))
    return Page(path, address, content.language, sections, links, code > _LISTING_RATIO * prose)


def _sections(blocks: list[Block], title: str) -> Iterator[Section]:
    trail: list[Block] = []
    texts: list[str] = []
    first = next((block for block in blocks if block.kind == "heading"), None)
    # Some themes keep the page's own heading outside its content.
    levels = [block.level for block in blocks if block.kind == "heading"]
    has_title = first and (first.level == 1 or all(first.level < each for each in levels[1:]))
    top = Block("heading", first.text if first and has_title else title)
    for block in [*blocks, Block("end")]:
        if block.kind in ("text", "code"):
            texts.append(f"```\n{block.text}\n```" if block.kind == "code" else block.text)
            continue
        if block is first and has_title:
            continue
        anchor = next((each.anchor for each in reversed(trail) if each.anchor), "")
        headings = tuple(each.text for each in [top, *trail])
        # Signatures that follow one another share a description, so each names a thing alone.
        is_bare_definition = trail and trail[-1].level == block.level > 6 and block.text
        for text in _parts(texts) if texts else [""] if is_bare_definition else []:
            yield Section(anchor, headings, text)
        texts = []
        trail = [each for each in trail if each.level < block.level]
        trail += [block] if block.kind == "heading" else []


def _parts(texts: list[str]) -> Iterator[str]:
    part = ""
    for piece in (piece for text in texts for piece in _pieces(text)):
        if part and len(part) + len(piece) >= MAX_SECTION_CHARACTERS:
            yield part
            part = ""
        part += f"\n{piece}" if part else piece
    yield part


def _pieces(text: str) -> Iterator[str]:
    if len(text) <= MAX_SECTION_CHARACTERS:
        yield text
        return
    for line in text.split("\n"):
        is_long = len(line) > MAX_SECTION_CHARACTERS
        yield from textwrap.wrap(line, MAX_SECTION_CHARACTERS) if is_long else [line]

"""Full-text search over the site's own pages, with the SQLite of the standard library."""

import re
import sqlite3
from dataclasses import dataclass
from html.parser import HTMLParser
from pathlib import Path

from pywidget import tool

_MAX_HITS = 3


@dataclass
class Section:
    url: str
    heading: str = ""
    text: str = ""


class _Sections(HTMLParser):
    """Splits a page's <main> at each heading that has an id to link to."""

    def __init__(self, page: Path) -> None:
        super().__init__()
        self.found: list[Section] = []
        self._page = page
        self._in_main = self._in_heading = False
        self.feed(page.read_text(encoding="utf-8"))

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        self._in_main |= tag == "main"
        if self._in_main and tag in ("h1", "h2", "h3") and (anchor := dict(attrs).get("id")):
            self.found.append(Section(f"{self._page.name}#{anchor}"))
            self._in_heading = True

    def handle_endtag(self, tag: str) -> None:
        self._in_main &= tag != "main"
        self._in_heading &= tag not in ("h1", "h2", "h3")

    def handle_data(self, data: str) -> None:
        if self._in_heading:
            self.found[-1].heading += data
        elif self._in_main and self.found:
            self.found[-1].text += data


# In the terminal and the gateway, each call has a thread of its own.
_index = sqlite3.connect(":memory:", check_same_thread=False)
_index.execute(
    "create virtual table docs using fts5(url unindexed, heading, text, tokenize=porter)"
)
_index.executemany(
    "insert into docs values (?, ?, ?)",
    [
        (section.url, section.heading, " ".join(section.text.split()))
        for page in sorted(Path(__file__).parent.glob("site/*.html"))
        for section in _Sections(page).found
    ],
)


@tool(read_only=True, title="Search the documentation")
def search_docs(query: str) -> list[Section]:
    """Find the sections of the documentation that best match some words.

    Args:
        query: A few keywords.
    """
    # Quoted, so that no word is taken for an operator.
    words = " OR ".join(f'"{word}"' for word in re.findall(r"\w+", query))
    ranked = "select * from docs where docs match ? order by bm25(docs, 0, 4, 1) limit ?"
    return [Section(*row) for row in _index.execute(ranked, (words, _MAX_HITS))] if words else []

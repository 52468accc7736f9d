"""The files of an index, which the build writes and a search reads. Each is gzipped JSON.

terms-N     {term: [page, its weight, how many sections, section, its weight, ...]}
text-P-N    [path, [anchor, headings, text], ...], some consecutive sections of page P
paths-N     {path_key(path): [page, how many sections]}, or null for a file not indexed

A hash says which file has a term or a path, so nothing that a search reads grows with the site.
Pages and sections are numbered from 0. In `terms-N`, a page's number is given as its distance
from the one before.
"""

from dataclasses import dataclass
from zlib import adler32, crc32

SECTIONS_PER_FILE = 16
HOME = "index.html"


@dataclass(frozen=True, slots=True)
class Manifest:
    folder: str
    """Named by the contents of all the files in it."""
    languages: tuple[str, ...]
    """The names of their stemmers."""
    term_files: int
    path_files: int


def terms_file(term: str, count: int) -> str:
    return f"terms-{crc32(term.encode()) % count}"


def text_file(page: int, section: int) -> str:
    return f"text-{page}-{section // SECTIONS_PER_FILE}"


def path_key(path: str) -> str:
    """A hash, so that the index does not list the names of files that nothing links to."""
    name = file_at(path).encode(errors="replace")
    return f"{crc32(name):08x}{adler32(name) & 0xFFFF:04x}"


def paths_file(path: str, count: int) -> str:
    """The same for all the spellings of a path."""
    return f"paths-{crc32(canonical(path).encode(errors='replace')) % count}"


def file_at(address: str) -> str:
    return address + HOME if f"/{address}".endswith("/") else address


def spellings(path: str) -> tuple[str, ...]:
    """The addresses that someone who writes `path` may mean, the likeliest first."""
    name = canonical(path)
    return (path, f"{name}/", f"{name}.html", name) if name else (path, "")


def canonical(path: str) -> str:
    """The same for `a/index.html`, `a/`, `a.html` and `a`, which hosts may take for one."""
    return f"/{path}".removesuffix(f"/{HOME}").removesuffix(".html").strip("/")

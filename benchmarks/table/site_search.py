"""A site's search beside Pagefind's, on manuals that Debian 12 has as HTML."""

import shutil
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from tests.support.builds import pywidget

from ..harness import OURS, Figure, Lab, Readings, Tab, Target, require
from ..harness.published import BENCHMARKS, bundle

_PEER = "Pagefind"
_SEARCHES = {OURS: "ours", _PEER: "pagefind"}
_BLANK = '<!doctype html><meta name="robots" content="noindex"><link rel="icon" href="data:,">'
# Sphinx's lists and copies of source code. Without them, Django's manual has 535 pages.
_NOT_PROSE = ("_modules", "genindex*.html", "py-modindex.html", "search.html", "contents.html")
# A first query needs a browser of its own.
_EVERY_NTH_QUESTION = 5
_COPIES = 10


@dataclass(frozen=True)
class _Manual:
    package: str
    folder: str
    question_sets: tuple[str, ...]


_DJANGO = _Manual("python-django-doc", "python-django-doc/html", ("django", "django-more"))
_MANUALS = (
    _DJANGO,
    _Manual("postgresql-doc-15", "postgresql-doc-15/html", ("postgresql",)),
    _Manual("python3.11-doc", "python3.11/html", ("python",)),
    _Manual("python-flask-doc", "python-flask-doc/html", ("flask",)),
    _Manual("git-doc", "git-doc", ("git",)),
)


def quality(lab: Lab) -> Readings:
    for manual in _MANUALS:
        site = _indexed(lab, manual)
        with _visit(lab, site) as tab:
            for name in manual.question_sets:
                questions = _questions(name)
                named = {page for pages in questions.values() for page in pages}
                require(all((site / page).exists() for page in named), f"{name} names a lost page")
                label = f"No right page in the first three, of {len(questions)} in `{name}`"
                figure = Figure(label, "misses", Target("5", value=5) if name == "django" else None)
                for side in _SEARCHES:
                    found = (_is_found(tab, side, site, *each) for each in questions.items())
                    yield figure.of(side, len(questions) - sum(found))


def cost(lab: Lab) -> Readings:
    site = _indexed(lab, _DJANGO)
    first = Figure("A first search of Django's manual", "KB", Target("240 KB", value=240))
    warm = Figure("A search of it, once warm", target=Target("100 ms", value=100))
    indexing = Figure("Indexing it", "s", Target("10 s", value=10))
    for side in _SEARCHES:
        yield from (first.of(side, size) for size in _first_searches(lab, site, side))
    with _visit(lab, site) as tab:
        for side, search in _SEARCHES.items():
            for question in _questions("django"):
                tab.call(search, question)
                # The same terms in another text, so that no result is remembered.
                yield warm.of(side, tab.call(search, f"{question} .")["ms"])
    for _ in lab.runs:
        copy = _copy(lab, _DJANGO, lab.new_folder() / "site")
        yield from (indexing.of(side, _index(side, copy)) for side in _SEARCHES)


def growth(lab: Lab) -> Readings:
    """In copies, each word is in ten times as many places, but their weights compress well."""

    def fill(out: Path) -> None:
        for number in range(_COPIES):
            _copy(lab, _DJANGO, out / f"copy-{number}")
        for side in _SEARCHES:
            _index(side, out)

    sites = {"535 pages": _indexed(lab, _DJANGO), "5,350": lab.published.made("ten-djangos", fill)}
    for side in _SEARCHES:
        target = Target("double", ratio=2) if side == OURS else None
        figure = Figure(f"A first search, {side}", "KB", target)
        for pages, site in sites.items():
            yield from (figure.of(pages, size) for size in _first_searches(lab, site, side))


def _questions(name: str) -> dict[str, list[str]]:
    lines = (BENCHMARKS / f"questions/{name}.tsv").read_text(encoding="utf-8").splitlines()
    rows = (line.split("\t") for line in lines if not line.startswith("#"))
    return {question: pages.split() for question, pages in rows}


def _is_found(tab: Tab, side: str, site: Path, question: str, pages: list[str]) -> bool:
    """Ours lists sections, so one page may take more than one of its three places."""
    paths = tab.call(_SEARCHES[side], question)["paths"][:3]
    files = (path + "index.html" * path.endswith("/") for path in paths)
    return any(file.removeprefix(f"/{site.name}/") in pages for file in files)


def _first_searches(lab: Lab, site: Path, side: str) -> Iterator[float]:
    """In KB. Ours has its code, which comes with the widget, but not the widget's Python."""
    [code] = site.glob("pywidget/assets/runtime/search-*.pack")
    for question in list(_questions("django"))[::_EVERY_NTH_QUESTION]:
        with _visit(lab, site) as tab:
            before = lab.host.sent_bytes - (code.stat().st_size if side == OURS else 0)
            tab.call(_SEARCHES[side], question)
            yield (lab.host.sent_bytes - before) / 1000


@contextmanager
def _visit(lab: Lab, site: Path) -> Iterator[Tab]:
    with lab.browser() as browser:
        tab = browser.open(f"/{site.name}/blank.html")
        script = bundle(BENCHMARKS / "pages/site-search.js", "--global-name=bench")
        tab.page.add_script_tag(content=script)
        tab.call("start")
        browser.settle()
        yield tab


def _indexed(lab: Lab, manual: _Manual) -> Path:
    def fill(out: Path) -> None:
        _copy(lab, manual, out)
        for side in _SEARCHES:
            _index(side, out)

    return lab.published.made(manual.package, fill)


def _index(side: str, site: Path) -> float:
    """Seconds for the whole command."""
    started = time.perf_counter()
    if side == OURS:
        (site / "blank.html").write_text(_BLANK, encoding="utf-8")
        process = pywidget("embed", site, cwd=site.parent)
        require(process.returncode == 0, process.stderr[-500:])
    else:
        _run(site, sys.executable, "-m", "pagefind", "--site", ".", "--force-language", "en")
    return time.perf_counter() - started


def _copy(lab: Lab, manual: _Manual, out: Path) -> Path:
    """The package is unpacked, and not installed."""
    unpacked = lab.published.folder / f"{manual.package}-unpacked"
    if not unpacked.exists():
        require(shutil.which("apt-get"), f"it needs apt-get, for Debian 12's {manual.package}")
        _run(folder := lab.new_folder(), "apt-get", "download", manual.package)
        _run(folder, "dpkg", "--extract", *map(str, folder.glob("*.deb")), str(unpacked))
    source = unpacked / "usr/share/doc" / manual.folder
    unwanted = {path for pattern in _NOT_PROSE for path in source.glob(pattern)}

    def left_out(folder: str, names: list[str]) -> list[str]:
        paths = (Path(folder, name) for name in names)
        return [path.name for path in paths if path in unwanted or path.is_symlink()]

    return shutil.copytree(source, out, ignore=left_out, dirs_exist_ok=True)


def _run(folder: Path, *command: str) -> None:
    process = subprocess.run(command, cwd=folder, capture_output=True, text=True, check=False)
    require(process.returncode == 0, process.stderr[-500:])

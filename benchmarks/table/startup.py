"""From navigation to the first answer, for a visitor who asks at once."""

from functools import partial
from pathlib import Path

from ..harness import OURS, Figure, Lab, Readings, Reply, Tab, Target
from ..harness.stock import stock
from ..harness.texts import answer, marker

STOCK = "stock Pyodide"

LONGEST = Figure(
    "Longest main-thread task, script tag to first answer", target=Target("under 50 ms", value=50)
)
FIRST = Figure(
    "Navigation to first model request, first visit",
    target=Target("2.5 times faster", ratio=1 / 2.5),
)
SLOW = Figure("Navigation to first model request, first visit at 20 Mbit/s")
LATER = Figure(
    "Navigation to first model request, later visit", target=Target("3 times faster", ratio=1 / 3)
)
BYTES = Figure(
    "Bytes before the first plain answer, from a host that compresses nothing",
    "MB",
    Target("half", ratio=0.5),
)
BYTES_WITH_TOOLS = Figure("The same for a project with Python tools", "MB")


def longest_task(lab: Lab) -> Readings:
    page = _page(lab, lab.published.plain())
    for _ in lab.runs:
        lab.model.will(Reply(answer(2000), chunks_per_second=200))
        with lab.browser() as browser:
            activity = browser.trace(partial(_visit, lab, browser.new_tab(), page))
        yield LONGEST.of(OURS, activity.longest_task_ms)


def first_visit(lab: Lab, figure: Figure = FIRST) -> Readings:
    pages = _pages(lab)
    for _ in lab.runs:
        for side, page in pages.items():
            with lab.browser() as browser:
                yield figure.of(side, _visit(lab, browser.new_tab(), page))


def slow_line(lab: Lab) -> Readings:
    lab.host.bits_per_second = 20_000_000
    return first_visit(lab, SLOW)


def later_visit(lab: Lab) -> Readings:
    pages = _pages(lab)
    profiles = {
        side: lab.used_profile(partial(_visit, lab, page=page)) for side, page in pages.items()
    }
    for _ in lab.runs:
        for side, page in pages.items():
            with lab.browser(profiles[side]) as browser:
                yield LATER.of(side, _visit(lab, browser.new_tab(), page))


def downloaded(lab: Lab) -> Readings:
    lab.host.compresses = False
    visits = [(BYTES, side, page) for side, page in _pages(lab).items()]
    visits.append((BYTES_WITH_TOOLS, OURS, _page(lab, lab.published.with_tools())))
    for _ in lab.runs:
        for figure, side, page in visits:
            # A real model leaves time for whatever is fetched in the background.
            lab.model.will(Reply(f"Hello {marker(0)}.", delay_seconds=1))
            with lab.browser() as browser:
                lab.host.sent_bytes = 0
                _visit(lab, browser.new_tab(), page)
                yield figure.of(side, lab.host.sent_bytes / 1e6)


def _page(lab: Lab, build: Path) -> str:
    ask = "<script>arrival = bench.arrive()</script>"
    return lab.published.page("pages/element.js", build, then=ask)


def _pages(lab: Lab) -> dict[str, str]:
    return {OURS: _page(lab, lab.published.plain()), STOCK: _page(lab, stock(lab.published))}


def _visit(lab: Lab, tab: Tab, page: str) -> float:
    """Milliseconds until the model was asked."""
    tab.page.goto(page)
    tab.ask("arrived")
    return lab.model.exchanges[-1].asked_ms - float(tab.page.evaluate("performance.timeOrigin"))

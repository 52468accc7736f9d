"""From navigation to the first answer, for a visitor who asks at once."""

from contextlib import nullcontext
from functools import partial
from pathlib import Path

from ..harness import OURS, Figure, Lab, Readings, Reply, Tab, Target
from ..harness.slowing import slowed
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
SLOW = Figure(
    "Navigation to first model request, first visit at 20 Mbit/s", target=Target("half", ratio=0.5)
)
SLOW_DEVICE = Figure("The same with 80 ms of latency, and a processor four times slower")
LATER = Figure(
    "Navigation to first model request, later visit", target=Target("3 times faster", ratio=1 / 3)
)
LATER_PLAIN = Figure(
    "Navigation to first model request, later visit to a host that compresses nothing",
    target=LATER.target,
)
_FEW_BYTES = Target("at most 4.2 MB", value=4.2)
BYTES = Figure(
    "Bytes before the first plain answer, from a host that compresses nothing", "MB", _FEW_BYTES
)
BYTES_GZIPPED = Figure(
    "Bytes before the first plain answer, from a host that gzips", "MB", _FEW_BYTES
)
BYTES_FOR_TOOLS = Figure(
    "Further bytes with the starter's Python tool", "MB", Target("at most 0.6 MB", value=0.6)
)


def longest_task(lab: Lab) -> Readings:
    page = _page(lab, lab.published.plain())
    for _ in lab.runs:
        lab.model.will(Reply(answer(2000), chunks_per_second=200))
        with lab.browser() as browser:
            activity = browser.trace(partial(_visit, lab, browser.new_tab(), page))
        yield LONGEST.of(OURS, activity.longest_task_ms)


def first_visit(lab: Lab, figure: Figure = FIRST, slowdown: int = 1) -> Readings:
    pages = _pages(lab)
    for _ in lab.runs:
        for side, page in pages.items():
            with lab.browser() as browser:
                tab = browser.new_tab()
                with slowed(slowdown) if slowdown > 1 else nullcontext():
                    milliseconds = _visit(lab, tab, page)
            yield figure.of(side, milliseconds)


def slow_line(lab: Lab) -> Readings:
    lab.host.bits_per_second = 20_000_000
    return first_visit(lab, SLOW)


def slow_device(lab: Lab) -> Readings:
    lab.host.bits_per_second, lab.host.latency_seconds = 20_000_000, 0.08
    return first_visit(lab, SLOW_DEVICE, slowdown=4)


def later_visit(lab: Lab, figure: Figure = LATER) -> Readings:
    pages = _pages(lab)
    profiles = {
        side: lab.used_profile(partial(_visit, lab, page=page)) for side, page in pages.items()
    }
    for _ in lab.runs:
        for side, page in pages.items():
            with lab.browser(profiles[side]) as browser:
                yield figure.of(side, _visit(lab, browser.new_tab(), page))


def later_visit_from_a_plain_host(lab: Lab) -> Readings:
    lab.host.compresses = False
    return later_visit(lab, LATER_PLAIN)


def downloaded(lab: Lab) -> Readings:
    def megabytes(page: str) -> float:
        # A real model leaves time for whatever is fetched in the background.
        lab.model.will(Reply(f"Hello {marker(0)}.", delay_seconds=1))
        with lab.browser() as browser:
            lab.host.sent_bytes = 0
            _visit(lab, browser.new_tab(), page)
            return lab.host.sent_bytes / 1e6

    pages, starter = _pages(lab), _page(lab, lab.published.starter())
    for _ in lab.runs:
        lab.host.compresses = True
        yield from (BYTES_GZIPPED.of(side, megabytes(page)) for side, page in pages.items())
        lab.host.compresses = False
        plain = {side: megabytes(page) for side, page in pages.items()}
        yield from (BYTES.of(side, size) for side, size in plain.items())
        yield BYTES_FOR_TOOLS.of(OURS, megabytes(starter) - plain[OURS])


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

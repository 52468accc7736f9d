"""From attaching a CSV file to a grouped total, and what a call of `run_python` costs."""

import ast
import random
import shutil
import sqlite3
import time
from collections import Counter
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from functools import partial
from pathlib import Path
from statistics import median
from threading import Event
from typing import Any

import psutil

from pywidget.files.reading import read_profile
from tests.support.builds import build

from ..harness import OURS, Call, Figure, Lab, Readings, Tab, Target, require
from ..harness.published import PACKAGES

_SQL = "select region, round(sum(units * price), 2) from orders group by 1 order by 1"
_CALLS = 21
_MEGABYTES = 5, 50
_LINEAR = Target("at most 10 times", ratio=10)

Totals = list[tuple[str, float]]


def _orders(folder: Path, megabytes: int) -> tuple[Path, Totals]:
    pick, cents = random.Random(1), Counter[str]()
    with (path := folder / "orders.csv").open("w", newline="") as file:
        size, number = file.write("order,date,region,product,units,price\n"), 0
        while size < megabytes * 10**6:
            day = f"2026-{pick.randint(1, 12):02}-{pick.randint(1, 28):02}"
            region = pick.choice(["north", "south", "east", "west"])
            units, price = pick.randint(1, 50), pick.randint(100, 50_000)
            cents[region] += units * price
            size += file.write(
                f"{(number := number + 1)},{day},{region},Product {pick.randint(1, 500)},"
                f"{units},{price / 100:.2f}\n"
            )
    return path, [(region, total / 100) for region, total in sorted(cents.items())]


def _require_totals(rows: Any, totals: Totals) -> None:
    """To a unit, since a sum of a million floats is not exact."""
    pairs = zip(rows, totals, strict=True)
    require(all(a == b and abs(x - y) < 1 for (a, x), (b, y) in pairs), f"the totals were {rows}")


def _page(lab: Lab) -> str:
    def fill(out: Path) -> None:
        (project := lab.new_folder()).joinpath("pywidget.toml").write_text("[sandbox]\n")
        build(project, out)

    return lab.published.page("pages/spreadsheet.js", lab.published.made("sandbox", fill))


def _ours(lab: Lab, tab: Tab, path: Path, totals: Totals) -> float:
    lab.model.will(Call("run_python", {"code": f"db.execute({_SQL!r}).fetchall()"}))
    tab.call("expectFile")
    tab.page.locator("input[type=file]").set_input_files(path)
    ms = float(tab.call("answer"))
    _require_totals(ast.literal_eval(lab.model.exchanges[-1].tool_results[-1]), totals)
    return ms


def _native(path: Path, totals: Totals) -> float:
    started = time.perf_counter()
    with closing(sqlite3.connect(":memory:")) as database:
        read_profile(path.name, path.read_bytes(), database, lambda _: None)
        rows = database.execute(_SQL.replace("orders", "t0")).fetchall()
    ms = (time.perf_counter() - started) * 1000
    _require_totals(rows, totals)
    return ms


def _duckdb(lab: Lab, path: Path, totals: Totals) -> float:
    def fill(out: Path) -> None:
        for name in ("duckdb-eh.wasm", "duckdb-browser-eh.worker.js"):
            shutil.copy(PACKAGES / "@duckdb/duckdb-wasm/dist" / name, out)

    lab.published.made("duckdb", fill)
    with lab.browser() as browser:
        tab = browser.open(lab.published.page("peers/duckdb.js", then='<input type="file">'))
        tab.page.locator("input").set_input_files(path)
        result = tab.call("total", _SQL)
    _require_totals(result["rows"], totals)
    return float(result["ms"])


def beside_others(lab: Lab) -> Readings:
    """Each browser is on its first visit, so its time includes fetching what reads the file."""
    label = "From attaching a 50 MB CSV file to a grouped total"
    # The report compares with the best peer, so the one that is only for reference has its own row.
    judged = Figure(label, target=Target("at most twice native", ratio=2))
    page, orders = _page(lab), _orders(lab.new_folder(), 50)
    for _ in lab.runs:
        with lab.started(page) as tab:
            ms = _ours(lab, tab, *orders)
        yield judged.of(OURS, ms)
        yield judged.of("the same code on CPython", _native(*orders))
        yield Figure(label).of(OURS, ms)
        yield Figure(label).of("DuckDB-Wasm", _duckdb(lab, *orders))


def _browser_mb() -> float:
    total = 0
    for process in psutil.Process().children(recursive=True):
        with suppress(psutil.Error):
            total += process.memory_info().rss
    return total / 1e6


def _peak_growth_mb(work: Callable[[], object]) -> float:
    before, done = _browser_mb(), Event()

    def watch() -> float:
        peak = before
        while not done.wait(0.05):
            peak = max(peak, _browser_mb())
        return peak

    with ThreadPoolExecutor() as pool:
        watching = pool.submit(watch)
        try:
            work()
        finally:
            done.set()
        return watching.result() - before


def by_size(lab: Lab) -> Readings:
    page = _page(lab)
    duration = Figure("From attaching a CSV file to a grouped total", target=_LINEAR)
    memory = Figure("The browser's peak memory, above that at rest", "MB", _LINEAR)
    longest = Figure("The page's longest task", target=Target("at most 50 ms", value=50))
    for megabytes in _MEGABYTES:
        side, orders = f"{megabytes} MB", _orders(lab.new_folder(), megabytes)
        for _ in lab.runs:
            with lab.started(page) as tab:
                yield duration.of(side, _ours(lab, tab, *orders))
            with lab.started(page) as tab:
                work = partial(_ours, lab, tab, *orders)
                yield memory.of(side, _peak_growth_mb(work))
            with lab.started(page) as tab:
                work = partial(_ours, lab, tab, *orders)
                yield longest.of(side, tab.browser.trace(work).longest_task_ms)


def warm_call(lab: Lab) -> Readings:
    own = Figure(
        'A warm run_python("1"), as its card times it', target=Target("under 20 ms", value=20)
    )
    figure = Figure("The same, from the end of the reply to the next request")

    def call(tab: Tab) -> float:
        lab.model.will(Call("run_python", {"code": "1"}))
        tab.ask()
        require(lab.model.exchanges[-1].tool_results[-1] == "1", "the code did not run")
        return lab.model.tool_ms

    page = _page(lab)
    for _ in lab.runs:
        with lab.started(page) as tab:
            call(tab)
            tab.browser.settle()
            yield figure.of(OURS, median(call(tab) for _ in range(_CALLS)))
            yield own.of(OURS, median(tab.call("durations")[1:]))

"""Tables and charts of up to a million rows, and how long they hold up the page."""

from functools import partial
from typing import Any

from ..harness import Call, Figure, Lab, Readings, Target, require
from ..harness.browser import Tab
from ..harness.texts import marker

_SIZES = (1000, 1_000_000)
_SMOOTH = Target("at most 50 ms", value=50)


def _traced(tab: Tab, label: str, *call: str, side: str) -> tuple[Any, Readings]:
    results: list[Any] = []
    activity = tab.browser.trace(lambda: results.append(tab.call(*call)))
    ms = results[0]["ms"] if isinstance(results[0], dict) else results[0]
    longest = Figure(f"{label}: the page's longest task", target=_SMOOTH)
    return results[0], iter(
        [Figure(label).of(side, ms), longest.of(side, activity.longest_task_ms)]
    )


def tables(lab: Lab) -> Readings:
    page = lab.published.page("pages/outputs.js", lab.published.with_tools())
    for _ in lab.runs:
        for rows in _SIZES:
            with lab.started(page) as tab:
                traced = partial(_traced, tab, side=f"{rows:,} rows")
                lab.model.will(Call("show_orders", {"count": rows}))
                yield from traced("A turn with a Table", "ask")[1]
                for label, button, first in [
                    ("The next page", "Next page", 50),
                    ("The last page", "Last page", rows - 50),
                    ("Sort by a number", "price", 0),
                    ("Reverse the order", "price", rows - 1),
                    ("Sort by text", "id", 0),
                ]:
                    result, readings = traced(label, "press", button)
                    require(result["row"].startswith(marker(first)), f"{label} gave {result}")
                    yield from readings


def charts(lab: Lab) -> Readings:
    page = lab.published.page("pages/outputs.js", lab.published.with_tools())
    for _ in lab.runs:
        for rows in _SIZES:
            with lab.started(page) as tab:
                for kind in ("line", "area", "bar", "scatter", "pie", "histogram"):
                    tab.call("newConversation")
                    lab.model.will(Call("draw_readings", {"kind": kind, "count": rows}))
                    label = f"A turn with a Chart: {kind}"
                    yield from _traced(tab, label, "askForChart", side=f"{rows:,} rows")[1]

"""Turns a chart's columns into its series: grouped, added up, binned and in order."""

import math
from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise, repeat
from operator import countOf
from typing import Any
from unicodedata import east_asian_width

from ...errors import ToolError
from ..layouts import ChartAxis, ChartLayout, ChartNote, ChartSeries
from .chart_columns import MAX_SERIES, UNNAMED, Column, Data, as_numbers
from .chart_scales import (
    label_of,
    number_axis,
    number_edges,
    read_axis,
    text_of,
    time_edges,
    with_time_ticks,
)
from .number_formats import names_an_identifier

MAX_BINS = 200

Columns = list[tuple[str, Column]]
"""The chart's own table."""

_COUNT = "count"
_USUAL_BINS = 40
_MAX_TEXTS_ON_A_LINE = 1000
_MAX_NAMED_BARS = 31
# How many letters fit side by side under a chart on a phone.
_AXIS_LETTERS = 48


def plot(chart: ChartLayout, data: Data, bins: int | None) -> tuple[ChartLayout, Columns]:
    """Fills in a layout that has only what the caller chose."""
    if not data.x:
        return chart, data.columns()
    total = len(data.x)
    are_names = chart.kind in ("bar", "pie") or names_an_identifier(data.x_name)
    axis, places = read_axis(data.x_name, data.x, are_names=are_names)
    if chart.kind == "histogram" and axis.scale == "category":
        places = as_numbers(f"x={data.x_name!r}", data.x)
        axis = number_axis(data.x_name, places)
    # A bar or a slice can stand for the rows that have no x. A point cannot.
    if chart.kind not in ("bar", "pie") and None in places:
        kept = [row for row, place in enumerate(places) if place is not None]
        data, places = data.take(kept), [places[row] for row in kept]
    missing = total - len(places)
    if data.ys:
        missing += countOf(zip(*data.ys.values(), strict=True), (None,) * len(data.ys))
    chart = replace(chart, notes=(ChartNote("missing", missing, total),) if missing else ())
    if missing == total:
        return chart, data.columns()
    axis = replace(axis, title="") if axis.title in UNNAMED else axis
    legend = data.color is not None or len(data.ys) > 1
    chart = replace(chart, x=axis, legend=legend, counts=not data.ys)
    if chart.kind == "histogram":
        return _histogram(chart, data, places, bins)
    y_title = next(iter(data.ys)) if len(data.ys) == 1 else ""
    repeats = len(set(places)) < len(places)
    if chart.kind != "scatter":
        chart, data, places = _one_row_for_each(chart, data, places, repeats)
    y_axis = number_axis(
        _COUNT if chart.counts else y_title,
        [value for column in data.ys.values() for value in column],
    )
    chart = replace(chart, y=replace(y_axis, title="") if y_title in UNNAMED else y_axis)
    if chart.kind == "pie":
        return _pie(chart, data, places)
    if axis.scale != "category" and (repeats or chart.kind != "bar"):
        keys = [math.inf if place is None else place for place in places]
        order = sorted(range(len(keys)), key=keys.__getitem__)
        data, places = data.take(order), [places[row] for row in order]
    chart, numbers = _along_x(chart, data.x_name, places)
    series = _series(data, numbers)
    if chart.stacked and len(series) > 1:
        series = _stacked(series, 0.0 if chart.kind == "area" else None)
    return replace(chart, series=tuple(series)), data.columns()


def _one_row_for_each(
    chart: ChartLayout, data: Data, places: Column, repeats: bool
) -> tuple[ChartLayout, Data, Column]:
    """For each x and colour."""
    if data.ys and not repeats:
        return chart, data, places
    alike: dict[Any, list[int]] = {}
    for row, key in enumerate(zip(places, data.color or repeat(None), strict=False)):
        alike.setdefault(key, []).append(row)
    if data.ys and len(alike) == len(places):
        return chart, data, places
    if data.ys and chart.kind == "line":
        rows = next(each for each in alike.values() if len(each) > 1)
        raise ToolError(
            f"A line has one value for each x, but x={data.x_name!r} is "
            f"{text_of(data.x[rows[0]])[:60]!r} in {len(rows)} rows. Add them up or average them "
            "first, name the column that tells them apart in color, or use kind='scatter'."
        )
    ys = {
        name: [_sum([column[row] for row in rows]) for rows in alike.values()]
        for name, column in data.ys.items()
    }
    if ys:
        chart = replace(chart, notes=(*chart.notes, ChartNote("summed", len(alike), len(places))))
    merged = data.take([rows[0] for rows in alike.values()])
    merged = replace(merged, ys=ys or {_COUNT: list(map(len, alike.values()))})
    return chart, merged, [place for place, _ in alike]


def _sum(values: Column) -> Any:
    if not (present := [value for value in values if value is not None]):
        return None
    return math.fsum(present) if any(isinstance(v, float) for v in present) else sum(present)


def _along_x(chart: ChartLayout, name: str, places: Column) -> tuple[ChartLayout, list[float]]:
    axis, distinct = chart.x, list(dict.fromkeys(places))
    ordered = axis.scale != "category" and (chart.kind != "bar" or _is_a_range(axis, distinct))
    if ordered and (chart.kind != "bar" or len(distinct) > _MAX_NAMED_BARS):
        numbers = list(map(float, places))
        low, high = numbers[0], numbers[-1]
        axis = with_time_ticks(axis, low, high)
        if chart.kind == "bar":
            margin = (high - low) / (len(distinct) - 1) / 2
            axis = replace(axis, limits=(low - margin, high + margin))
        elif chart.kind != "scatter" and low < high:
            axis = replace(axis, limits=(low, high))
        return replace(chart, x=axis), numbers
    if chart.kind != "bar" and len(distinct) > _MAX_TEXTS_ON_A_LINE:
        raise ToolError(
            f"x={name!r} has {len(distinct)} different texts, such as "
            f"{text_of(distinct[0])[:60]!r}, and a {chart.kind} chart takes "
            f"{_MAX_TEXTS_ON_A_LINE}. Convert it to numbers, or to dates such as 2026-01-31."
        )
    labels = tuple(label_of(axis, place) for place in distinct)
    letters = len(labels) * (1 + max(map(_width, labels[:_AXIS_LETTERS])))
    horizontal = chart.kind == "bar" and not ordered and letters > _AXIS_LETTERS
    ordered = ordered or chart.kind in ("line", "area") or len(labels) > _MAX_NAMED_BARS
    axis = ChartAxis(axis.title, "category", labels, ordered and not horizontal)
    indexes = {place: index for index, place in enumerate(distinct)}
    return replace(chart, x=axis, horizontal=horizontal), [indexes[place] for place in places]


def _is_a_range(axis: ChartAxis, places: Column) -> bool:
    """Days or ages are. Customers' numbers, or years in the order of their sales, are not."""
    if None in places or places != sorted(places):
        return False
    numbers = list(map(float, places))
    step = min((after - before for before, after in pairwise(numbers)), default=0)
    is_dense = 0 < numbers[-1] - numbers[0] <= 4 * step * len(numbers)
    return axis.scale == "time" or is_dense


def _width(text: str) -> int:
    return sum(2 if east_asian_width(letter) in "WF" else 1 for letter in text)


def _rows_by_color(data: Data) -> list[tuple[str, Sequence[int]]]:
    if data.color is None:
        return [("", range(len(data.x)))]
    groups: dict[Any, list[int]] = {}
    for row, value in enumerate(data.color):
        groups.setdefault(value, []).append(row)
    if len(groups) > MAX_SERIES:
        raise ToolError(
            f"color={data.color_name!r} has {len(groups)} different values, and a chart has "
            f"{MAX_SERIES} colours. Keep the largest groups, or leave out color."
        )
    # By name, so that a group keeps its colour from one chart to the next.
    order = sorted(groups, key=lambda value: (value is None, isinstance(value, str), value))
    return [(label_of(ChartAxis(), value), groups[value]) for value in order]


def _series(data: Data, places: list[float]) -> list[ChartSeries]:
    series = []
    for group, rows in _rows_by_color(data):
        in_order = sorted(rows, key=places.__getitem__)
        x = tuple(map(places.__getitem__, in_order))
        for name, column in data.ys.items():
            y = tuple(None if (value := column[row]) is None else float(value) for row in in_order)
            series.append(ChartSeries(group or label_of(ChartAxis(), name), x, y))
    return series


def _stacked(series: list[ChartSeries], absent: float | None) -> list[ChartSeries]:
    """Each lies on the one below it, so they need the same places."""
    layers = [dict(zip(each.x, each.y, strict=True)) for each in series]
    filled = {place for layer in layers for place, value in layer.items() if value is not None}
    x = tuple(sorted({place for layer in layers for place in layer}))

    def height(layer: dict[float, float | None], place: float) -> float | None:
        return absent if (value := layer.get(place)) is None and place in filled else value

    return [
        ChartSeries(each.name, x, tuple(height(layer, place) for place in x))
        for each, layer in zip(series, layers, strict=True)
    ]


def _pie(chart: ChartLayout, data: Data, places: Column) -> tuple[ChartLayout, Columns]:
    [(name, values)] = data.ys.items()
    order = sorted(range(len(values)), key=lambda row: values[row] or 0, reverse=True)
    if (least := min(value or 0 for value in values)) < 0:
        where = label_of(chart.x, places[values.index(least)])
        raise ToolError(
            f"A pie cannot show a negative value, and y={name!r} is {least} for {where!r}. "
            "Use kind='bar'."
        )
    rows = [row for row in order if values[row]]
    named = rows if len(rows) <= MAX_SERIES else rows[: MAX_SERIES - 1]
    labels: list[str | None] = [label_of(chart.x, places[row]) for row in named]
    sizes = [float(values[row]) for row in named]
    if rest := rows[len(named) :]:
        labels.append(None)
        sizes.append(math.fsum(values[row] for row in rest))
    series = (ChartSeries(name, tuple(range(len(sizes))), tuple(sizes)),) if sizes else ()
    axis = ChartAxis(chart.x.title, "category", tuple(labels), ordered=False)
    return replace(chart, x=axis, series=series, legend=True), data.take(order).columns()


def _histogram(
    chart: ChartLayout, data: Data, places: Column, bins: int | None
) -> tuple[ChartLayout, Columns]:
    values = list(map(float, places))
    axis, edges, bounds = _bins(chart.x, sorted(values), bins)
    middles = tuple((start + end) / 2 for start, end in pairwise(edges))
    series = []
    for group, rows in _rows_by_color(data):
        own = sorted(map(values.__getitem__, rows))
        below = [0, *(bisect_left(own, edge) for edge in edges[1:-1]), len(own)]
        counts = tuple(after - before for before, after in pairwise(below))
        series.append(ChartSeries(group or _COUNT, middles, counts))
    columns: Columns = [(f"{data.x_name} ≥", bounds[:-1]), (f"{data.x_name} <", bounds[1:])]
    columns += [(each.name, list(each.y)) for each in series]
    return replace(chart, x=axis, y=ChartAxis(_COUNT, whole=True), series=tuple(series)), columns


def _bins(
    axis: ChartAxis, values: list[float], bins: int | None
) -> tuple[ChartAxis, list[float], Column]:
    """The axis, where the bins meet on it, and those places for the table."""
    low, high, count = values[0], values[-1], len(values)
    if bins is None:
        # The larger of Sturges's and of Freedman and Diaconis's number, as numpy chooses.
        width = 2 * (values[3 * count // 4] - values[count // 4]) / count ** (1 / 3)
        by_spread = (high - low) / width if width else _USUAL_BINS
        # Bins grow to the next round width, so there will be fewer than this.
        bins = math.ceil(1.5 * min(_USUAL_BINS, max(math.log2(count) + 1, by_spread)))
    bounds: Column
    if axis.scale == "time":
        edges = time_edges(axis, low, high, bins)
        texts = bounds = [label_of(axis, edge) for edge in edges]
        axis = with_time_ticks(axis, edges[0], edges[-1])
    else:
        exact = number_edges(low, high, bins, whole=axis.whole)
        edges = list(map(float, exact))
        bounds = [int(edge) for edge in exact] if axis.whole else edges
        texts = [f"{edge:,.15g}" if axis.grouped else f"{edge:.15g}" for edge in edges]
    labels = [f"{start} ≤ … < {end}" for start, end in pairwise(texts)]
    if axis.whole and edges[1] - edges[0] == 1:
        # A bin of one whole number stands over that number.
        labels, edges = texts[:-1], [edge - 0.5 for edge in edges]
    return replace(axis, labels=tuple(labels), limits=(edges[0], edges[-1])), edges, bounds

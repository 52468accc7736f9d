"""Leaves out the points that a screen has no room for, and keeps those that stand out."""

from bisect import bisect_left
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import pairwise

from ..layouts import ChartLayout, ChartNote, ChartSeries

MAX_POINTS = 2400
MAX_BARS = 200

_FINEST_GRID = 128


def thinned(chart: ChartLayout, most: int) -> ChartLayout:
    """What it gives can be thinned again."""
    if chart.kind in ("pie", "histogram") or not chart.series:
        return chart
    if chart.kind == "bar" and chart.x.scale == "category":
        return _largest_bars(chart, min(MAX_BARS, most // len(chart.series)))
    if (total := _point_count(chart.series)) <= most:
        return chart
    share = most // len(chart.series)
    kept: Iterable[Iterable[int]]
    if chart.kind == "scatter":
        kept = (_spread(each, share) for each in chart.series)
    elif chart.stacked:
        kept = [_stacked_peaks(chart.series, share)] * len(chart.series)
    else:
        kept = (_peaks(each.x, each.y, share) for each in chart.series)
    series = tuple(map(_taken, chart.series, kept))
    return _noting(replace(chart, series=series), ChartNote("thinned", _point_count(series), total))


def _point_count(series: Iterable[ChartSeries]) -> int:
    return sum(len(each.x) for each in series)


def _noting(chart: ChartLayout, note: ChartNote) -> ChartLayout:
    total = next((each.total for each in chart.notes if each.kind == note.kind), note.total)
    others = (each for each in chart.notes if each.kind != note.kind)
    return replace(chart, notes=(*others, replace(note, total=total)))


def _taken(series: ChartSeries, indexes: Iterable[int]) -> ChartSeries:
    kept = sorted(set(indexes))
    x, y = tuple(series.x[at] for at in kept), tuple(series.y[at] for at in kept)
    return ChartSeries(series.name, x, y)


def _peaks(x: Sequence[float], y: Sequence[float | None], most: int) -> Iterator[int]:
    """The two ends, and the highest and the lowest point in each strip of the width."""
    if len(x) <= most:
        yield from range(len(x))
        return
    strips = max(1, most // 2 - 1)
    starts = [bisect_left(x, x[0] + (x[-1] - x[0]) * n / strips) for n in range(strips)]
    yield from (0, len(x) - 1)
    for start, end in pairwise([*starts, len(x)]):
        strip = y[start:end]
        if present := [value for value in strip if value is not None]:
            yield from (start + strip.index(pick(present)) for pick in (min, max))
        elif strip:
            # A gap that is wide enough to see.
            yield start


def _stacked_peaks(series: Sequence[ChartSeries], most: int) -> set[int]:
    """Those of each layer, and of the top."""
    layers = [each.y for each in series]
    top = tuple(sum(filter(None, values)) for values in zip(*layers, strict=True))
    share = most // (len(layers) + 1)
    return {at for y in [*layers, top] for at in _peaks(series[0].x, y, share)}


def _spread(series: ChartSeries, most: int) -> Iterable[int]:
    """The extremes, a point from each occupied square of a grid so that no outlier is lost, and
    an even sample so that a crowd still looks like one."""
    rows = [at for at, value in enumerate(series.y) if value is not None]
    if len(rows) <= most:
        return rows
    x, y = [series.x[at] for at in rows], [series.y[at] or 0.0 for at in rows]
    squares = dict(zip(zip(_on_grid(x), _on_grid(y), strict=True), rows, strict=True))
    while len(squares) > max(4, most // 2):
        squares = {(across // 2, up // 2): at for (across, up), at in squares.items()}
    kept = {*squares.values(), rows[0], rows[-1], *(rows[y.index(pick(y))] for pick in (min, max))}
    # Steps of the golden ratio fall in with no period that the rows may have.
    sample = (rows[int(n * 0.6180339887498949 % 1 * len(rows))] for n in range(most - len(kept)))
    return kept.union(sample)


def _on_grid(values: list[float]) -> list[int]:
    low = min(values)
    width = (max(values) - low) or 1
    return [int((value - low) / width * (_FINEST_GRID - 1)) for value in values]


def _largest_bars(chart: ChartLayout, most: int) -> ChartLayout:
    if len(labels := chart.x.labels) <= most:
        return chart
    sizes = [0.0] * len(labels)
    for each in chart.series:
        for place, value in zip(each.x, each.y, strict=True):
            sizes[int(place)] += abs(value or 0)
    kept = sorted(sorted(range(len(labels)), key=sizes.__getitem__, reverse=True)[:most])
    places: dict[float, int] = {old: new for new, old in enumerate(kept)}
    series = (
        _taken(each, (at for at, place in enumerate(each.x) if place in places))
        for each in chart.series
    )
    chart = replace(
        chart,
        x=replace(chart.x, labels=tuple(labels[place] for place in kept)),
        series=tuple(replace(each, x=tuple(places[old] for old in each.x)) for each in series),
    )
    return _noting(chart, ChartNote("largest", most, len(labels)))

"""A chart as a result: its layout for the card, its values as a table, and words for the model."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any, get_args

from ...errors import ToolError
from ...protocol.json_codec import dumps
from ..definition import Attachment
from ..layouts import ChartKind, ChartLayout, ChartSeries
from .attachments import Output
from .chart_columns import read_data
from .chart_scales import label_of
from .chart_series import MAX_BINS, plot
from .chart_thinning import MAX_POINTS, thinned
from .tables import Table

_MIN_POINTS = 50
_SAMPLE_ROWS = 24
_NOTES = {
    "summed": "Rows with the same x were added up.",
    "missing": "{count} of {total} rows lack a value and are not drawn.",
    "thinned": "{count} of {total} points are drawn, the extremes among them.",
    "largest": "Only the largest {count} of {total} categories are drawn.",
}


class Chart(Output):
    """A bar, line, area, scatter or pie chart, or a histogram, of the rows that a `Table` takes.

    `x`, `y` and `color` name columns: `y` may name several, and `color` splits one into series.
    Without them, `x` is the first column and `y` is the other columns of numbers.
    """

    def __init__(
        self,
        name: str,
        rows: Any,
        kind: ChartKind = "bar",
        x: str | None = None,
        y: str | Iterable[str] | None = None,
        color: str | None = None,
        *,
        description: str = "",
        columns: Iterable[str] | None = None,
        stacked: bool | None = None,
        bins: int | None = None,
    ) -> None:
        if not isinstance(name, str):
            raise ToolError("A chart takes its name first: Chart(name, rows, kind, x=, y=).")
        if kind not in (kinds := get_args(ChartKind)):
            raise ToolError(f"kind={kind!r} is not a kind of chart. Use {', '.join(kinds)}.")
        if bins is not None and not (isinstance(bins, int) and 0 < bins <= MAX_BINS):
            raise ToolError(f"bins must be a whole number from 1 to {MAX_BINS}.")
        self.name, self.description = name, description
        ys = [] if y is None else y if isinstance(y, Iterable) and not isinstance(y, str) else [y]
        data = read_data(
            kind,
            rows,
            columns,
            None if x is None else _column_name("x", x),
            list(dict.fromkeys(_column_name("y", each) for each in ys)),
            None if color is None else _column_name("color", color),
        )
        if stacked is None and kind == "area":
            stacked = all(min(filter(None, each), default=0) >= 0 for each in data.ys.values())
        stacked = kind == "histogram" or (bool(stacked) and kind in ("bar", "area"))
        # Now and not when it is shown, because by then a server's tool has left its thread.
        whole, values = plot(ChartLayout(kind, name, stacked=stacked), data, bins)
        self._layout = thinned(whole, MAX_POINTS)
        names, cells = zip(*values, strict=True)
        self._table = Table(name, zip(*cells, strict=True), description, columns=names)
        self.data = self._table.data

    def _on_card(self, room: int) -> tuple[Attachment, str]:
        layout, points = self._layout, MAX_POINTS
        while len(dumps(layout)) > room * 3 // 4 and (points := points // 2) >= _MIN_POINTS:
            layout = thinned(layout, points)
        attachment = replace(self._table._attachment(room // 4), kind="chart", chart=layout)
        if not layout.series:
            return attachment, f"{self._summary()} It has no values to draw."
        notes = (_NOTES[n.kind].format(count=n.count, total=n.total) for n in layout.notes)
        sample = self._table._sample(_SAMPLE_ROWS)
        values = f"Its table of {self._table._row_count} rows begins: {sample}"
        extremes = (_extremes(layout, each) for each in layout.series)
        return attachment, " ".join(filter(None, [self._summary(), *notes, *extremes, values]))

    def _summary(self) -> str:
        kind = self._layout.kind
        what = kind if kind == "histogram" else f"{kind} chart"
        return f"the {what} {self.name}{self.description and ': '}{self.description.rstrip('.')}."

    def _without_card(self, room: int) -> Any:
        said = [_NOTES[each.kind] for each in self._layout.notes if each.kind == "summed"]
        note = f"It cannot be shown to the user from here, so give its values: {self._summary()}"
        return {"chart": " ".join([note, *said]), "values": self._table._without_card(room)}


def _column_name(role: str, name: Any) -> str:
    if isinstance(name, Iterable | float) and not isinstance(name, str):
        raise ToolError(f"{role} takes the name of a column, not its values.")
    return str(name)


def _extremes(layout: ChartLayout, series: ChartSeries) -> str:
    """The model cannot see the picture, and the first rows of a long one say little about it."""
    points = [(y, at) for at, y in enumerate(series.y) if y is not None]
    if len(points) * len(layout.series) <= _SAMPLE_ROWS or not points:
        return ""

    def said(point: tuple[float, int]) -> str:
        axis, place = layout.x, series.x[point[1]]
        index = point[1] if layout.kind == "histogram" else int(place)
        where = axis.labels[index] if axis.labels else label_of(axis, place)
        return f"{label_of(layout.y, point[0])} at {where}"

    return f"{series.name}: lowest drawn {said(min(points))}, highest {said(max(points))}."

"""How a tool's table or chart is to be shown. It is decided once, and kept in the conversation."""

from dataclasses import dataclass
from typing import Literal

MAX_CELL_CHARACTERS = 500

ChartKind = Literal["bar", "line", "area", "scatter", "pie", "histogram"]


def without_noise(number: float) -> str:
    """15 digits, as in a spreadsheet. Further ones are rounding errors, unless it is whole."""
    return str(float(number if number.is_integer() else f"{number:.15g}"))


@dataclass(frozen=True, slots=True)
class NumberFormat:
    grouped: bool = False
    """Whether thousands are separated. Those of years and identifiers are not."""
    decimals: int = 0
    """Shorter fractions are padded to this."""
    precision: Literal["exact", "float", "rounded"] = "exact"
    """Every digit, the 15 that a float is good for, or no more than `decimals`."""


@dataclass(frozen=True, slots=True)
class TableLayout:
    row_count: int
    column_count: int
    formats: tuple[NumberFormat | None, ...]
    """For each column of `cells`. One that does not hold numbers has none."""


@dataclass(frozen=True, slots=True)
class ChartAxis:
    title: str = ""
    scale: Literal["number", "time", "category"] = "number"
    """A time is in milliseconds from 1970, read as UTC. A category is an index of `labels`."""
    labels: tuple[str | None, ...] = ()
    """Of the categories or of a histogram's bins. In a pie, the slice for the rest has none."""
    ordered: bool = True
    """Whether a reader can tell a label that is left out from those beside it."""
    ticks: tuple[float, ...] = ()
    tick_labels: tuple[str, ...] = ()
    limits: tuple[float, ...] = ()
    grouped: bool = True
    whole: bool = False
    digits: int = 15
    """How many significant ones of a value are worth showing."""
    time_characters: int = 0
    """How much of a time's ISO form says anything: 7 for months, 10 for days."""


@dataclass(frozen=True, slots=True)
class ChartSeries:
    name: str
    x: tuple[float, ...]
    """In ascending order."""
    y: tuple[float | None, ...]


@dataclass(frozen=True, slots=True)
class ChartNote:
    """A way in which the chart is not one mark for each row."""

    kind: Literal["summed", "missing", "thinned", "largest"]
    count: int = 0
    total: int = 0


@dataclass(frozen=True, slots=True)
class ChartLayout:
    kind: ChartKind
    title: str
    x: ChartAxis = ChartAxis()
    y: ChartAxis = ChartAxis()
    series: tuple[ChartSeries, ...] = ()
    counts: bool = False
    """Whether the values are numbers of rows, and not a column's."""
    legend: bool = False
    stacked: bool = False
    horizontal: bool = False
    notes: tuple[ChartNote, ...] = ()

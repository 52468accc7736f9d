"""Picks a chart's columns from its rows. A mistake is named so that a model can mend it."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import date
from decimal import Decimal
from difflib import get_close_matches
from itertools import chain, groupby, islice
from operator import itemgetter
from types import NoneType
from typing import Any

from ...errors import ToolError
from ..layouts import ChartKind
from .number_formats import is_number, names_an_identifier
from .table_csv import as_cell
from .table_rows import MAX_ROWS, field_names, is_date_type, plain_names, plain_value, read_rows

MAX_SERIES = 12
"""As many as there are colours that can be told apart."""

UNNAMED = ("label", "value", "#")
"""The names of columns that came without one. The table needs them, and an axis does not."""

Column = list[Any]

_NUMBER_TEXT = re.compile(r" *[-+]?((0|[1-9][0-9]*)(\.[0-9]*)?|\.[0-9]+)([eE][-+]?[0-9]{1,3})? *")
_NOT_FINITE = re.compile(r" *([-+]?inf(inity)?|nan)? *", re.IGNORECASE)
# Further out, the width of an axis is not a finite float.
_LARGEST = 1e300
_BATCH_ROWS = 5000
_LISTED_COLUMNS = 40


@dataclass(frozen=True)
class Data:
    """Columns of one length. Without `ys`, the chart counts rows."""

    x_name: str
    x: Column
    ys: dict[str, Column]
    color_name: str | None = None
    color: Column | None = None

    def take(self, rows: Sequence[int]) -> "Data":
        def taken(column: Column) -> Column:
            return list(map(column.__getitem__, rows))

        ys = {name: taken(column) for name, column in self.ys.items()}
        color = None if self.color is None else taken(self.color)
        return Data(self.x_name, taken(self.x), ys, self.color_name, color)

    def columns(self) -> list[tuple[str, Column]]:
        color = [] if self.color is None else [(self.color_name or "", self.color)]
        return [(self.x_name, self.x), *color, *self.ys.items()]


def read_data(
    kind: ChartKind,
    rows: Any,
    names: Iterable[str] | None,
    x: str | None,
    ys: list[str],
    color: str | None,
) -> Data:
    if kind == "histogram":
        if len(ys) + (x is not None) > 1:
            raise ToolError("A histogram counts the values of one column. Give x, and no y.")
        x, ys = ys[0] if ys else x, []
    if kind == "pie" and x is None:
        x = color
    color = None if color == x else color
    if color is not None and kind == "pie":
        raise ToolError("A pie has a colour for each x. Leave out color, or use kind='bar'.")
    if color is not None and len(ys) > 1:
        raise ToolError("Give either several columns in y or one in color, not both.")
    is_named = x is not None and (ys or kind == "histogram")
    rows, names = _as_rows(rows, names, x, ys)
    columns, count = _read_columns(rows, names, {x, color, *ys} if is_named else None)
    for role, name in [("x", x), *(("y", each) for each in ys), ("color", color)]:
        if columns and name is not None and name not in columns:
            raise _no_such_column(role, name, list(columns))
    if not (count and columns):
        return Data(x or next(iter(columns), ""), [], {name: [] for name in ys})
    if x is None:
        x = _first_x(kind, columns, {color, *ys})
    if not ys and kind != "histogram":
        ys = _other_quantities(kind, columns, x, color)
    if len(ys) > (limit := 1 if kind == "pie" else MAX_SERIES):
        raise ToolError(f"y has {len(ys)} columns, and a {kind} chart takes at most {limit}.")
    values = {name: as_numbers(f"y={name!r}", columns[name]) for name in ys}
    return Data(x, columns[x], values, color, None if color is None else columns[color])


def as_numbers(what: str, values: Column) -> Column:
    """Text such as "12.5" is read, and what is not finite is missing."""
    if not set(map(type, values)) <= {int, float, Decimal, NoneType}:
        values = [_as_number(what, row, value) for row, value in enumerate(values, 1)]
    return [v if v is not None and -_LARGEST < v < _LARGEST else None for v in values]


def holds_numbers(values: Column) -> bool:
    """Text with a leading zero is a code, and not a number."""
    if (kinds := set(map(type, values)) - {NoneType}) <= {int, float, Decimal}:
        return bool(kinds)
    return all(
        is_number(each) or _NUMBER_TEXT.fullmatch(str(each)) or _NOT_FINITE.fullmatch(str(each))
        for each in values
        if each is not None
    )


def _as_number(what: str, row: int, value: Any) -> Any:
    if value is None or is_number(value):
        return value
    if isinstance(value, bool):
        return int(value)
    if _NUMBER_TEXT.fullmatch(value):
        return Decimal(value)
    if _NOT_FINITE.fullmatch(value):
        return None
    raise ToolError(
        f"{what} must hold numbers, but row {row} has {value[:60]!r}. "
        "Convert that column, or name another."
    )


def _as_rows(
    source: Any, names: Iterable[str] | None, x: str | None, ys: list[str]
) -> tuple[Any, Iterable[str] | None]:
    """Beside what a table takes: a series, columns by name, values by label, or only values."""
    if isinstance(source, str | bytes) or not hasattr(source, "__iter__"):
        raise ToolError(f"A chart takes its name and then rows, not {type(source).__name__}.")
    if hasattr(source, "to_frame"):
        return source.to_frame(getattr(source, "name", None) or (ys[0] if ys else "value")), names
    if isinstance(source, Mapping):
        if not source or any(map(_is_single, source.values())):
            return source.items(), names or (x or "label", ys[0] if ys else "value")
        columns = {name: list(values) for name, values in source.items()}
        if len(set(map(len, columns.values()))) > 1:
            lengths = ", ".join(f"{name!r} has {len(each)}" for name, each in columns.items())
            raise ToolError(f"The columns of a chart must have one length, but {lengths}.")
        return zip(*columns.values(), strict=True), names or columns
    if any(hasattr(source, mark) for mark in ("columns", "fetchone")) or field_names(source):
        return source, names
    first = list(islice(remaining := iter(source), 1))
    if first and _is_single(first[0]):
        return zip(chain(first, remaining)), names or (ys[0] if ys else x or "value",)
    return chain(first, remaining), names


def _is_single(value: Any) -> bool:
    is_numpy = getattr(value, "ndim", None) == 0 and not field_names(value)
    return is_numpy or isinstance(value, NoneType | str | int | float | Decimal | date)


def _read_columns(
    source: Any, given_names: Iterable[str] | None, wanted: set[str | None] | None
) -> tuple[dict[str, Column], int]:
    """Also gives the number of rows. A column that is not wanted is there, but holds nothing."""
    known, rows = read_rows(source, given_names)
    columns: dict[str, Column] = {str(name): [] for name in known}
    count = 0
    for names, batch in _batches(rows):
        for at, name in enumerate(map(str, plain_names(names))):
            column = columns.setdefault(name, [])
            if wanted is None or name in wanted:
                column += [None] * (count - len(column))
                column += _plain_column(list(map(itemgetter(at), batch)))
        if (count := count + len(batch)) > MAX_ROWS:
            raise ToolError(f"A chart takes at most {MAX_ROWS} rows. Group or filter them first.")
    for name, column in columns.items():
        if wanted is None or name in wanted:
            column.extend([None] * (count - len(column)))
    return columns, count


def _batches(rows: Iterator[tuple[Any, Any]]) -> Iterator[tuple[Any, list[Any]]]:
    for names, alike in groupby(rows, itemgetter(0)):
        values = map(itemgetter(1), alike)
        while batch := list(islice(values, _BATCH_ROWS)):
            yield names, batch


def _plain_column(values: Column) -> Column:
    """Numbers, text and None. A date becomes its ISO text, as a database would give it."""
    kinds = set(map(type, values)) - {NoneType}
    if kinds <= {int, bool, str}:
        return values
    if all(issubclass(kind, float) or kind is int for kind in kinds):
        return [v if v is None or type(v) is int else float(v) if v == v else None for v in values]
    if all(map(is_date_type, kinds)):
        return [value and value.isoformat() for value in values]
    return [None if (plain := plain_value(value)) is None else as_cell(plain) for value in values]


def _first_x(kind: ChartKind, columns: dict[str, Column], taken: set[str | None]) -> str:
    free = [name for name in columns if name not in taken]
    if kind in ("histogram", "scatter"):
        free.sort(key=lambda name: not _is_quantity(name, columns[name]))
    elif free[:1] == ["index"] and holds_numbers(columns["index"]):
        # A data frame that was sorted or filtered still has its old row numbers.
        free = [name for name in free[1:] if not _is_quantity(name, columns[name])] or free
    alone = len(columns) == 1 and kind not in ("histogram", "pie")
    if free and not (alone and holds_numbers(columns[free[0]])):
        return free[0]
    columns["#"] = list(range(1, max(map(len, columns.values())) + 1))
    return "#"


def _other_quantities(
    kind: ChartKind, columns: dict[str, Column], x: str, color: str | None
) -> list[str]:
    others = [name for name in columns if name not in (x, color)]
    found = [name for name in others if _is_quantity(name, columns[name])]
    if len(found) > 1 and (color is not None or kind in ("pie", "scatter")):
        raise ToolError(f"Say which column to draw, with y: one of {_listed(found)}.")
    # Counting rows that are all different would draw a row of ones, and hide the mistake.
    can_count = kind != "scatter" and not (others and len(set(columns[x])) == len(columns[x]))
    if not (found or can_count):
        raise ToolError(f"Name a column of numbers in y. The columns are {_listed(list(columns))}.")
    return found


def _is_quantity(name: str, values: Column) -> bool:
    return holds_numbers(values) and not names_an_identifier(name)


def _no_such_column(role: str, name: str, names: list[str]) -> ToolError:
    by_lower_case = {each.lower(): each for each in names}
    close = get_close_matches(name.lower(), by_lower_case, 1)
    hint = f" Did you mean {by_lower_case[close[0]]!r}?" if close else ""
    if names[0] == "1":
        hint = " Name the values of tuples with columns=[...]."
    return ToolError(f"{role}={name!r} is not a column. The columns are {_listed(names)}.{hint}")


def _listed(names: list[str]) -> str:
    more = f" and {len(names) - _LISTED_COLUMNS} more" if len(names) > _LISTED_COLUMNS else ""
    return ", ".join(repr(name[:60]) for name in names[:_LISTED_COLUMNS]) + more

"""Reads the rows of a table, of whatever type they are, as column names and values."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import fields, is_dataclass
from datetime import date, datetime
from decimal import Decimal
from functools import cache
from operator import attrgetter
from typing import Any

from .results import as_plain, is_model

MAX_ROWS = 1_000_000

Names = tuple[Any, ...]
Row = tuple[Names, Sequence[Any]]
"""Column names, and a value for each."""


def read_rows(source: Any, columns: Iterable[str] | None) -> tuple[Names, Iterator[Row]]:
    """Also gives the columns that are known beforehand, which a table with no rows still has."""
    own_names, rows = _opened(source)
    names = _distinct(own_names if columns is None else columns)
    return names, _read(rows, names)


def plain_value(value: Any) -> Any:
    """One of JSON's types, or a Decimal."""
    kind = type(value).__name__
    if kind == "datetime64" and isinstance(value.item(), int):
        # numpy gives a time that is finer than Python's as a bare count of nanoseconds.
        value = value.astype("datetime64[us]")
    # pandas has a missing value of its own, whose text is "<NA>".
    return None if kind == "NAType" else as_plain(value, _is_exact_number)


def plain_names(names: Iterable[Any]) -> Names:
    """As they would be as the keys of a JSON object."""
    return tuple(next(iter(as_plain({name: None}))) for name in names)


def is_date_type(kind: type) -> bool:
    # Timestamp is pandas's own datetime.
    return kind in (date, datetime) or kind.__name__ == "Timestamp"


def field_names(source: Any) -> Names:
    """Those of a structured array of numpy's."""
    return getattr(getattr(source, "dtype", None), "names", None) or ()


def _opened(source: Any) -> tuple[Iterable[Any], Iterable[Any]]:
    if hasattr(source, "itertuples"):  # pandas
        return _from_pandas(source)
    if hasattr(source, "iter_rows") and hasattr(source, "schema"):  # polars
        return source.columns, source.iter_rows()
    if hasattr(source, "fetchone") and getattr(source, "description", None):  # a database cursor
        return [column[0] for column in source.description], source
    if names := field_names(source):
        return names, map(tuple, source)
    return (), source


def _from_pandas(frame: Any) -> tuple[Iterable[Any], Iterable[Any]]:
    row_numbers = frame.iloc[:, :0].reset_index(drop=True).index
    if frame.index.name is not None or not frame.index.equals(row_numbers):
        frame = frame.reset_index(allow_duplicates=True)
    # An aggregation gives columns of several levels, such as ("price", "max").
    names = [" ".join(map(str, n)).strip() if isinstance(n, tuple) else n for n in frame.columns]
    return names, frame.itertuples(index=False, name=None)


def _read(rows: Iterable[Any], names: Names) -> Iterator[Row]:
    # Values are taken at once, because a generator may fill the same object again for its next row.
    reader_for: Callable[[Any], Callable[[Any], Row]] = cache(lambda kind: _reader(kind, names))
    for row in rows:
        if type(row) is dict:
            yield tuple(row), tuple(row.values())
        else:
            yield reader_for(type(row))(row)


def _reader(kind: Any, names: Names) -> Callable[[Any], Row]:
    numbered = cache(lambda count: tuple(str(number + 1) for number in range(count)))

    def by_position(row: Any) -> Row:
        if names and len(row) != len(names):
            raise ValueError(f"A row of a Table has {len(row)} values for {len(names)} columns.")
        return names or numbered(len(row)), tuple(row)

    def by_value(row: Any) -> Row:
        plain = _from_model(row) if is_model(kind) else plain_value(row)
        if isinstance(plain, list):
            return by_position(plain)
        if not isinstance(plain, dict):
            raise TypeError(
                "Each row of a Table must be a dictionary, a dataclass, a model or a tuple, "
                f"and one is of the type {kind.__name__}."
            )
        return tuple(plain), tuple(plain.values())

    if is_dataclass(kind) and len(own := tuple(field.name for field in fields(kind))) > 1:
        values = attrgetter(*own)
        return lambda row: (own, values(row))
    # Named tuples and the rows of SQLAlchemy, and then those of sqlite3.
    if hasattr(kind, "_fields") or (hasattr(kind, "keys") and issubclass(kind, Sequence)):
        distinct = cache(_distinct)
        if names:
            return by_position
        if hasattr(kind, "_fields"):
            return lambda row: (distinct(row._fields), tuple(row))
        return lambda row: (distinct(tuple(row.keys())), tuple(row))
    return by_position if issubclass(kind, tuple | list) else by_value


def _from_model(row: Any) -> Any:
    plain = plain_value(row)
    # A model's JSON has a Decimal as text.
    for key, value in row.model_dump(by_alias=True).items() if isinstance(plain, dict) else ():
        if _is_exact_number(value) and plain.get(key) == str(value):
            plain[key] = value
    return plain


def _distinct(names: Iterable[Any]) -> Names:
    """Numbers a name that repeats, as after a join, so that neither column hides the other."""
    taken: dict[Any, None] = {}
    for name in plain_names(names):
        free, number = name, 1
        while free in taken:
            free = f"{name} ({(number := number + 1)})"
        taken[free] = None
    return tuple(taken)


def _is_exact_number(value: Any) -> bool:
    return isinstance(value, Decimal) and value.is_finite()

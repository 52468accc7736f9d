"""Writes a table as a CSV file in which no text can run as a spreadsheet's formula."""

import codecs
import csv
import io
import math
import re
from collections.abc import Iterable, Sequence
from decimal import Decimal
from types import NoneType
from typing import Any

from .results import as_json
from .table_rows import Names, Row, is_date_type, plain_names, plain_value

_NEGATIVE_NUMBER = re.compile(r"-[0-9]+(\.[0-9]+)?")
_FORMULA_START = re.compile(r'[ "]*+[=+\-@＝＋－＠]')
# Where the list separator is a semicolon, a spreadsheet also starts a cell after each of these. A
# sign there is mostly prose, and does harm only with a call, a link or a quotation mark, or by
# ending in an operator that draws the next cell in.
_INNER_FORMULA = re.compile(
    r"""(?<=[;\t\r\n])(?=[ "]*+(?:[=＝]|[+\-@＋－＠]
    (?:[^;\t\r\n(（|\[\\"]*+[(（|\[\\"]|[^;\t\r\n]*+\Z(?<=[-+*/^&=<>:, ]))))""",
    re.VERBOSE,
)
_POSSIBLE_FORMULA = re.compile(r'[;\t\r\n][ "]*+[=+\-@＝＋－＠]')
_ESCAPE = re.compile(r"""(?<![^;\t\r\n])'(?=[ "]*+[=+\-@＝＋－＠])""")
_EMPTY_CELL = b',""'


class CsvFile:
    """Takes rows in batches and checks them a column at a time, which is what makes it fast."""

    def __init__(self, columns: Names) -> None:
        self.columns = {name: position for position, name in enumerate(columns)}
        self.row_count = 0
        self._file = io.BytesIO()
        self._heading_size = self._cell_count = 0
        self._batches: list[tuple[int, int]] = []
        """The size in bytes of each, and how many columns were known when it was written."""

    @property
    def size(self) -> int:
        missing_cells = self.row_count * self._width - self._cell_count
        return self._file.tell() + missing_cells * len(_EMPTY_CELL)

    @property
    def _width(self) -> int:
        return len(self.columns) or 1

    def add(self, rows: Sequence[Row]) -> None:
        columns = zip(*self._aligned(rows), strict=True)
        lines = _lines(zip(*map(_safe_column, columns), strict=True))
        if not self._batches:
            self._heading_size = self._file.write(self._heading())
        self._batches.append((self._file.write(lines), self._width))
        self.row_count += len(rows)
        self._cell_count += len(rows) * self._width

    def finish(self) -> bytes:
        heading, written = self._heading(), self._file.getvalue()
        if written[: self._heading_size] == heading:
            return written
        # A later row brought a new column, for which the earlier ones need an empty cell.
        whole, start = io.BytesIO(), self._heading_size
        whole.write(heading)
        for size, width in self._batches:
            # Every second piece is inside quotation marks, where a line break is part of a cell.
            pieces = written[start : (start := start + size)].split(b'"')
            ending = _EMPTY_CELL * (self._width - width) + b"\r\n"
            pieces[::2] = [piece.replace(b"\r\n", ending) for piece in pieces[::2]]
            whole.write(b'"'.join(pieces))
        return whole.getvalue()

    def _heading(self) -> bytes:
        # Without a byte order mark, Excel reads the file in the system's own encoding.
        return codecs.BOM_UTF8 + _lines([map(_safe_cell, self.columns)])

    def _aligned(self, rows: Sequence[Row]) -> list[Sequence[Any]]:
        """Gives each row a value for every column, in the order of the columns."""
        known = self.columns
        positions = {
            names: [known.setdefault(name, len(known)) for name in plain_names(names)]
            for names in dict.fromkeys([names for names, _ in rows])
        }
        in_order = list(range(self._width))
        if all(each == in_order for each in positions.values()):
            return [values for _, values in rows]
        aligned: list[Sequence[Any]] = []
        for names, values in rows:
            aligned.append(cells := [None] * self._width)
            for position, value in zip(positions[names], values, strict=True):
                cells[position] = value
        return aligned


def as_cell(plain: Any) -> Any:
    if plain is None:
        return ""
    return as_json(plain) if isinstance(plain, list | dict) else plain


def unescaped(cell: str) -> str:
    """The text that a cell of the file was written for."""
    if "'" not in cell:
        return cell
    return text if _escaped(text := _ESCAPE.sub("", cell)) == cell else cell


def _lines(rows: Iterable[Iterable[Any]]) -> bytes:
    csv.writer(text := io.StringIO(), quoting=csv.QUOTE_NONNUMERIC).writerows(rows)
    return text.getvalue().encode(errors="replace")


def _safe_column(values: Sequence[Any]) -> Sequence[Any]:
    """The same as `_safe_cell` for each value, with short cuts for the usual types."""
    kinds = set(map(type, values)) - {NoneType}
    if kinds <= {int, bool}:
        return values
    if kinds <= {int, float}:
        return [v if type(v) is not float or math.isfinite(v) else _safe_cell(v) for v in values]
    if kinds == {str}:
        if _POSSIBLE_FORMULA.search("\n" + "\n".join(filter(None, values))):
            return [value and _escaped(value) for value in values]
        return values
    if all(map(is_date_type, kinds)):
        return [value and value.isoformat() for value in values]
    if kinds == {Decimal} and all(map(Decimal.is_finite, filter(None, values))):
        return values
    return list(map(_safe_cell, values))


def _safe_cell(value: Any) -> Any:
    cell = as_cell(plain_value(value))
    return _escaped(cell) if isinstance(cell, str) else cell


def _escaped(text: str) -> str:
    if _NEGATIVE_NUMBER.fullmatch(text):
        return text
    return ("'" if _FORMULA_START.match(text) else "") + _INNER_FORMULA.sub("'", text)

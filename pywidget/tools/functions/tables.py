"""A table as a result: its CSV file, its cells on the card, and its rows for the model."""

import csv
import re
from base64 import b64encode
from collections.abc import Iterable, Iterator, Sized
from decimal import Decimal
from itertools import islice
from types import SimpleNamespace
from typing import Any

from ..definition import MAX_SHOWN_COLUMNS, MAX_SHOWN_ROWS, Attachment
from .attachments import MAX_BYTES, Output
from .results import as_json, as_plain, is_model

MAX_ROWS = 50_000

_MAX_COUNTED_ROWS = 1_000_000
_SAMPLE_ROWS = 5
_SAMPLE_CHARACTERS = 1000
_CELL_CHARACTERS = 500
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


class Table(Output):
    """Rows, each a dictionary, a dataclass or a model, which can be downloaded as CSV."""

    def __init__(self, name: str, rows: Iterable[Any], description: str = "") -> None:
        self.name = f"{name.removesuffix('.csv')}.csv"
        self.description = description
        remaining = iter(rows)
        self.rows = [_as_row(row) for row in islice(remaining, MAX_ROWS)]
        self.columns = list(dict.fromkeys(key for row in self.rows for key in row))
        self._total: int | str = len(rows) if isinstance(rows, Sized) else self._count(remaining)
        # Here, because a server's tool has a thread of its own only until it returns.
        self._lines = _fitting(self._csv_lines(), MAX_BYTES)

    def _count(self, remaining: Iterator[Any]) -> int | str:
        """They may never end."""
        total = len(self.rows) + sum(1 for _ in islice(remaining, _MAX_COUNTED_ROWS - MAX_ROWS + 1))
        return total if total <= _MAX_COUNTED_ROWS else f"more than {_MAX_COUNTED_ROWS}"

    def _cells(self, rows: list[dict[Any, Any]]) -> Iterator[list[Any]]:
        yield self.columns
        yield from ([_cell(row.get(column)) for column in self.columns] for row in rows)

    def _csv_lines(self) -> Iterator[bytes]:
        # `writerow` returns what `write` does.
        writer = csv.writer(SimpleNamespace(write=str), quoting=csv.QUOTE_NONNUMERIC)
        for number, cells in enumerate(self._cells(self.rows)):
            # Without the mark, Excel takes the file for the system's own encoding.
            yield writer.writerow(map(_inert, cells)).encode(
                "utf-8" if number else "utf-8-sig", "replace"
            )

    def _on_card(self, room: int) -> tuple[Attachment, str]:
        lines = _fitting(self._lines, room)
        name, kept, about = self.name, max(len(lines) - 1, 0), f"{self._total} rows"
        if kept != self._total:
            # The name stays with the file when it has been saved.
            name = f"{name.removesuffix('.csv')} (first {kept} of {self._total} rows).csv"
            about += f", which is too large, so the user has only the first {kept}"
        cells = tuple(
            tuple(_cut(_shown(cell), _CELL_CHARACTERS) for cell in line[:MAX_SHOWN_COLUMNS])
            for line in self._cells(self.rows[: min(kept, MAX_SHOWN_ROWS)])
        )
        data = b64encode(b"".join(lines)).decode()
        partial = kept > MAX_SHOWN_ROWS or len(self.columns) > MAX_SHOWN_COLUMNS
        summary = f"the table {self.name}, {about}. {self.description}".strip()
        sample = _cut(as_json(self.rows[:_SAMPLE_ROWS]), _SAMPLE_CHARACTERS)
        attachment = Attachment("table", name, self.description, data, "text/csv", cells, partial)
        return attachment, f"{summary} It begins: {sample}"

    def _without_card(self, room: int) -> Any:
        texts = (f"{as_json(row)},".encode(errors="replace") for row in self.rows)
        if (kept := len(_fitting(texts, room))) == self._total:
            return self.rows
        # The size comes first, so that it is still there if the text is clipped.
        return {
            "table": self.name,
            "total_rows": self._total,
            "note": f"Only the first {kept} of {self._total} rows follow, and the user sees none. "
            "Do not count or add up from them as if they were all.",
            **({"description": self.description} if self.description else {}),
            "rows": self.rows[:kept],
            **({} if kept else {"begins": _cut(as_json(self.rows[0]), room // 4)}),
        }


def _as_row(row: Any) -> dict[Any, Any]:
    plain = as_plain(row, _is_exact_number)
    if not isinstance(plain, dict):
        raise TypeError("Each row of a Table must be a dictionary, a dataclass or a model.")
    if is_model(type(row)):
        # A model's JSON has a Decimal as text.
        for key, value in row.model_dump(by_alias=True).items():
            if _is_exact_number(value) and plain.get(key) == str(value):
                plain[key] = value
    return plain


def _is_exact_number(value: Any) -> bool:
    return isinstance(value, Decimal) and value.is_finite()


def _fitting(pieces: Iterable[bytes], room: int) -> list[bytes]:
    taken = []
    for piece in pieces:
        if (room := room - len(piece)) < 0:
            break
        taken.append(piece)
    return taken


def _cell(value: Any) -> Any:
    if value is None:
        return ""
    return as_json(value) if isinstance(value, list | dict) else value


def _shown(cell: Any) -> str:
    # Like a spreadsheet. A float's further digits are the noise of its arithmetic.
    return str(float(f"{cell:.15g}")) if isinstance(cell, float) else str(cell)


def _inert(cell: Any) -> Any:
    if not isinstance(cell, str) or _NEGATIVE_NUMBER.fullmatch(cell):
        return cell
    return ("'" if _FORMULA_START.match(cell) else "") + _INNER_FORMULA.sub("'", cell)


def _cut(text: str, characters: int) -> str:
    return text if len(text) <= characters else f"{text[:characters]}…"

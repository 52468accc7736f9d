"""A table as a result: its CSV file, its cells on the card, and its rows for the model."""

from collections.abc import Iterable, Iterator, Sized
from itertools import accumulate, chain, islice, takewhile
from typing import Any

from ...errors import ToolError
from ...protocol.json_codec import dumps
from ..definition import MAX_SHOWN_COLUMNS, MAX_SHOWN_ROWS, Attachment
from ..layouts import MAX_CELL_CHARACTERS, TableLayout, without_noise
from .attachments import MAX_UNSHOWN_BYTES, Output, check_size
from .number_formats import number_format
from .results import as_json, as_plain
from .table_csv import CsvFile, as_cell
from .table_rows import MAX_ROWS, Row, plain_names, plain_value, read_rows

_BATCH_ROWS = 2000
_BATCH_BYTES = 1_000_000
_SAMPLE_ROWS = 5
_SAMPLE_CHARACTERS = 1000
# As JSON, an emoji is two escapes of six bytes.
_MAX_BYTES_PER_CHARACTER = 12


class Table(Output):
    """Rows that can be downloaded as CSV: dictionaries, dataclasses, models or tuples, or a data
    frame or a database cursor. `columns` names the values of tuples."""

    def __init__(
        self,
        name: str,
        rows: Iterable[Any],
        description: str = "",
        *,
        columns: Iterable[str] | None = None,
    ) -> None:
        self.name = f"{name.removesuffix('.csv')}.csv"
        self.description = description
        if isinstance(rows, Sized):
            self._check_row_count(len(rows))
        known_columns, remaining = read_rows(rows, columns)
        self._first_rows: list[dict[Any, Any]] = []
        # Written now and not when it is shown, because by then a server's tool has left its thread.
        file = CsvFile(known_columns)
        self._write(chain(self._keep_first(remaining), remaining), file)
        self.data, self.columns, self._row_count = file.finish(), list(file.columns), file.row_count
        check_size(self.name, len(self.data))

    def _keep_first(self, rows: Iterator[Row]) -> Iterator[Row]:
        """Passes on as many rows as the card or the model can need, and keeps them."""
        size = 0
        for names, values in rows:
            row = dict(zip(plain_names(names), map(plain_value, values), strict=True))
            self._first_rows.append(row)
            yield tuple(row), tuple(row.values())
            size += _json_size(row)
            if size > MAX_UNSHOWN_BYTES and len(self._first_rows) >= MAX_SHOWN_ROWS:
                return

    def _write(self, rows: Iterator[Row], file: CsvFile) -> None:
        # Batches start small and stay near a size, so that huge rows are refused before many exist.
        count = 1
        while batch := list(islice(rows, count)):
            self._check_row_count(file.row_count + len(batch))
            before = file.size
            file.add(batch)
            check_size(self.name, file.size)
            fitting = count * _BATCH_BYTES // (file.size - before)
            count = max(1, min(2 * count, fitting, _BATCH_ROWS))

    def _check_row_count(self, count: int) -> None:
        if count > MAX_ROWS:
            raise ToolError(f"{self.name} cannot be shown: it has more than {MAX_ROWS} rows.")

    def _on_card(self, room: int) -> tuple[Attachment, str]:
        summary = f"the table {self.name}, {self._row_count} rows. {self.description}".strip()
        return self._attachment(room), f"{summary} It begins: {self._sample(_SAMPLE_ROWS)}"

    def _sample(self, count: int) -> str:
        return _cut(as_json(self._first_rows[:count]), _SAMPLE_CHARACTERS)

    def _attachment(self, room: int) -> Attachment:
        cells = self._preview(room)
        partial = len(cells) - 1 < self._row_count or len(self.columns) > MAX_SHOWN_COLUMNS
        formats = tuple(
            number_format(str(name), (row.get(name) for row in self._first_rows))
            for name in self.columns[:MAX_SHOWN_COLUMNS]
        )
        layout = TableLayout(self._row_count, len(self.columns), formats)
        return Attachment(
            "table", self.name, self.description, self.data, "text/csv", cells, partial, layout
        )

    def _preview(self, room: int) -> tuple[tuple[str, ...], ...]:
        columns, rows = self.columns[:MAX_SHOWN_COLUMNS], self._first_rows[:MAX_SHOWN_ROWS]
        # Short enough that the headings and one row always fit.
        cell_bytes = room // (2 * len(columns) + 1)
        width = min(MAX_CELL_CHARACTERS, cell_bytes // _MAX_BYTES_PER_CHARACTER - 1)
        values = [columns, *([as_cell(row.get(name)) for name in columns] for row in rows)]
        lines = [tuple(_cut(_displayed(value), width) for value in line) for line in values]
        return tuple(lines[: _count_fitting((len(dumps(line)) + 1 for line in lines), room)])

    def _without_card(self, room: int) -> Any:
        rows, total = as_plain(self._first_rows), self._row_count
        if (kept := _count_fitting(map(_json_size, rows), room)) == total:
            return rows
        # The size comes first, so that it is still there if the text is clipped.
        return {
            "table": self.name,
            "total_rows": total,
            "note": f"Only the first {kept} of {total} rows follow, and the user sees none. "
            "Do not count or add up from them as if they were all.",
            **({"description": self.description} if self.description else {}),
            "rows": rows[:kept],
            **({} if kept else {"begins": _cut(as_json(rows[0]), room // 4)}),
        }


def _json_size(row: dict[Any, Any]) -> int:
    return len(f"{as_json(row)},".encode(errors="replace"))


def _count_fitting(sizes: Iterable[int], room: int) -> int:
    return sum(1 for _ in takewhile(room.__ge__, accumulate(sizes)))


def _displayed(cell: Any) -> str:
    return without_noise(cell) if isinstance(cell, float) else str(cell)


def _cut(text: str, characters: int) -> str:
    return text if len(text) <= characters else f"{text[:characters]}…"

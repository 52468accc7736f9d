"""Puts a sheet's table into SQLite, and describes it."""

import sqlite3
from dataclasses import dataclass
from itertools import chain

from ..profile import unused
from .columns import Column, Plan
from .layout import Layout
from .sheets import Sheet

_MAX_COLUMNS = 2_000
# A statement for each row takes twice as long.
_CELLS_AT_ONCE = 500
_NULL_IF_EMPTY = "nullif(?,'')"
_SHOWN_COLUMNS = 100
_SAMPLE_ROWS = 5
_CELL_CHARACTERS = 60
_SAMPLE_CHARACTERS = 1_200
_PROFILE_CHARACTERS = 8_000


@dataclass(frozen=True, slots=True)
class LoadedTable:
    sheet: str
    heading: str
    details: str


class _Loader:
    def __init__(self, sheet: Sheet, database: sqlite3.Connection, name: str) -> None:
        self._sheet = sheet
        self._database = database
        self._name = name
        self._columns: list[Column] = []
        self._layout = Layout(sheet.batches())
        self._widen(len(self._layout.headings))

    def load(self) -> LoadedTable | None:
        """In one pass, unless a late row changes a column's type."""
        stored: dict[Column, Plan] | None = None
        is_stale = False
        for batch in self._layout.columns():
            self._widen(len(batch))
            for column, values in zip(self._columns, batch, strict=True):
                column.observe(values)
            stored = stored or self._create()
            if not (is_stale := is_stale or stored != self._plans()):
                self._insert(batch, stored)
        if not self._plans():
            return None
        if is_stale or not stored:
            stored = self._create()
            for batch in Layout(self._sheet.batches()).columns():
                self._insert(batch, stored)
        self._database.commit()
        return self._describe(stored)

    def _widen(self, width: int) -> None:
        if width > _MAX_COLUMNS:
            raise ValueError(f"it has more than {_MAX_COLUMNS} columns")
        headings = self._layout.headings + [""] * width
        self._columns += map(Column, headings[len(self._columns) : width])

    def _proven(self) -> list[str]:
        proven = sorted({each.evidence for each in self._columns if each.evidence})
        if self._sheet.is_number:
            # Stored numbers are read with a point, which says nothing of those that were typed.
            proven = [reading for reading in proven if reading != "."]
        # Columns that disagree prove nothing about a third.
        kinds = [reading in ".," for reading in proven]
        return [r for r, kind in zip(proven, kinds, strict=True) if kinds.count(kind) == 1]

    def _certain(self, column: Column, proven: list[str]) -> list[str]:
        is_number = self._sheet.is_number
        return ["."] if is_number and is_number(column.telling) else proven

    def _plans(self) -> dict[Column, Plan]:
        proven, mark = self._proven(), self._sheet.likely_mark
        kept = (each for each in self._columns if each.heading or not each.is_empty)
        return {each: each.plan([*self._certain(each, proven), mark]) for each in kept}

    def _names(self, plans: dict[Column, Plan]) -> list[str]:
        names: list[str] = []
        for number, column in enumerate(plans, 1):
            wanted = column.heading.replace("\0", "") or f"column{number}"
            names.append(unused(wanted, names, lambda n: f"{wanted}_{n}"))  # noqa: B023
        return names

    def _create(self) -> dict[Column, Plan]:
        plans = self._plans()
        typed = zip(self._names(plans), plans.values(), strict=True)
        columns = ", ".join(f"{_quoted(name)} {plan.sql_type}" for name, plan in typed)
        self._database.execute(f"DROP TABLE IF EXISTS {self._name}")
        self._database.execute(f"CREATE TABLE {self._name} ({columns})")
        return plans

    def _insert(self, batch: list[tuple[str, ...]], plans: dict[Column, Plan]) -> None:
        batch += [("",) * len(batch[0])] * (len(self._columns) - len(batch))
        columns = zip(self._columns, batch, strict=True)
        converted = [c.convert(values, plans[c]) for c, values in columns if c in plans]
        cells = list(chain.from_iterable(zip(*converted, strict=True)))
        row = f"({','.join([_NULL_IF_EMPTY] * len(plans))})"
        step = len(plans) * max(1, _CELLS_AT_ONCE // len(plans))
        for start in range(0, len(cells), step):
            some = cells[start : start + step]
            rows = ",".join([row] * (len(some) // len(plans)))
            self._database.execute(f"INSERT INTO {self._name} VALUES {rows}", some)

    def _describe(self, plans: dict[Column, Plan]) -> LoadedTable:
        execute, proven = self._database.execute, self._proven()
        [[count]] = execute(f"SELECT count(*) FROM {self._name}")
        lines = []
        for name, (column, plan) in zip(self._names(plans), plans.items(), strict=True):
            note = "empty" if column.is_empty else column.note(plan, self._certain(column, proven))
            lines.append(f"- {_quoted(_cut(name))}: {plan.kind}{f' ({note})' if note else ''}")
        if len(lines) > _SHOWN_COLUMNS:
            lines[_SHOWN_COLUMNS:] = [f"- and {len(lines) - _SHOWN_COLUMNS} more"]
        rows = execute(f"SELECT * FROM {self._name} LIMIT {_SAMPLE_ROWS}")
        sample = "\n".join(", ".join(map(_shown, row)) for row in rows)
        lines += [*self._sheet.notes, *self._layout.notes]
        lines += [f"First rows:\n{_cut(sample, _SAMPLE_CHARACTERS)}"] * bool(count)
        size = f"{count:,} row{'s' * (count != 1)} and {len(plans)} column{'s' * (len(plans) > 1)}"
        sheet = self._sheet.name
        heading = f"The sheet {_quoted(sheet)} has {size}" if sheet else f"A table of {size}"
        return LoadedTable(sheet, heading, "\n".join(lines))


def load_table(sheet: Sheet, database: sqlite3.Connection, name: str) -> LoadedTable | None:
    """None if the sheet is empty."""
    return _Loader(sheet, database, name).load()


def describe_tables(tables: list[LoadedTable]) -> str:
    """The later sheets of a large workbook get only their size."""
    text = ""
    for table in tables:
        has_room = len(text) < _PROFILE_CHARACTERS
        text += f"{table.heading}:\n{table.details}\n" if has_room else f"{table.heading}.\n"
    return _cut(text.rstrip(), 3 * _PROFILE_CHARACTERS)


def _quoted(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'


def _shown(value: object) -> str:
    return repr(_cut(value)) if isinstance(value, str) else "NULL" if value is None else str(value)


def _cut(text: str, characters: int = _CELL_CHARACTERS) -> str:
    return text if len(text) <= characters else f"{text[:characters]}…"

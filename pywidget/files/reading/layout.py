"""Finds the table in a sheet: below its title, above its totals, and without its empty rows."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import chain, islice, takewhile, zip_longest

from .sheets import Row
from .values import ORDERS, is_value, is_word, read_date

_FIRST_ROWS = 200
_LAST_ROWS = 20
_JUDGED_ROWS = 50
_QUOTED_CHARACTERS = 160
_TOTAL = re.compile(
    r"^(?:(?:grand |sub-?)?total[se]?|totaal|sum|summe|gesamt(?:summe)?|合计|总计|合計|итого):?$",
    re.IGNORECASE | re.MULTILINE,
)


class Layout:
    """One pass over a sheet. `notes` says what was left out, once `columns` is exhausted."""

    def __init__(self, batches: Iterator[list[Row]]) -> None:
        first = next(batches, [])
        self._valued = _columns_of_values(first[:_FIRST_ROWS])
        start, has_header = _find_start(first[:_FIRST_ROWS], self._valued)
        body = start + has_header
        body += has_header and body + 1 < len(first) and _is_units(first[body], self._valued)
        self._header = first[start] if has_header else []
        units = [
            cell if is_word(cell.strip()) else "" for row in first[start + 1 : body] for cell in row
        ]
        stacked = zip_longest(self._header, units, fillvalue="")
        self.headings = [" ".join(" ".join(cells).split()) for cells in stacked]
        self._batches = chain([first[body:]], batches)
        self._width = len(self.headings)
        self._long_rows = 0
        self.notes: dict[str, None] = {}
        if title := _quoted(first[:start]):
            self.notes[f"Left out, above the table: {title}"] = None
        if not has_header:
            self.notes["It seems to have no headings."] = None

    def columns(self) -> Iterator[list[tuple[str, ...]]]:
        """Some rows at a time. A later batch can have more columns."""
        last: list[Row] = []
        for batch, following in _with_next(self._batches):
            rows = last + batch
            if following:
                rows, last = rows[:-_LAST_ROWS], rows[-_LAST_ROWS:]
            elif (end := _find_end(rows, self._width, self._valued)) < len(rows):
                if footer := _quoted(rows[end:]):
                    self.notes[f"Left out, below the table: {footer}"] = None
                rows = rows[:end]
            if columns := self._as_columns(rows):
                if total := _TOTAL.search("\n".join(set(columns[0]))):
                    note = f"Some rows begin with {total[0]!r}. If they are totals, leave them out."
                    self.notes[note] = None
                yield columns
        if self._long_rows and self._header:
            self.notes[f"Rows with more cells than headings: {self._long_rows}."] = None

    def _as_columns(self, rows: list[Row]) -> list[tuple[str, ...]]:
        if self._width and set(map(len, rows)) == {self._width}:
            columns = list(zip(*rows, strict=True))
            if min(columns[0]).strip() and not set(self._header[:1]).intersection(columns[0]):
                return columns
        # Reports repeat their headings on each page.
        rows = [row for row in rows if "".join(row).strip() and row != self._header]
        extents = [_extent(row) for row in rows if len(row) > len(self._header)]
        self._long_rows += sum(extent > len(self._header) for extent in extents)
        self._width = width = max([self._width, *extents])
        return list(zip(*((row + [""] * (width - len(row)))[:width] for row in rows), strict=True))


def _with_next(batches: Iterator[list[Row]]) -> Iterator[tuple[list[Row], list[Row] | None]]:
    batch = next(batches, None)
    while batch is not None:
        yield batch, (batch := next(batches, None))


def _cells(row: Row) -> list[str]:
    return [cell for cell in map(str.strip, row) if cell]


def _extent(row: Row) -> int:
    return next((n for n in range(len(row), 0, -1) if row[n - 1].strip()), 0)


def _quoted(rows: list[Row]) -> str:
    return " / ".join(filter(None, (" ".join(_cells(row)) for row in rows)))[:_QUOTED_CHARACTERS]


def _columns_of_values(rows: list[Row]) -> list[int]:
    """Those that are mostly numbers or dates, to judge by the last of these rows."""
    judged = [row for row in rows if any(row)][-_JUDGED_ROWS:]
    with_values = [row for row in judged if any(map(is_value, _cells(row)))]
    balance = Counter[int]()
    for row in with_values if 2 * len(with_values) >= len(judged) else ():
        for column, cell in enumerate(map(str.strip, row)):
            balance[column] += is_value(cell) - is_word(cell)
    return [column for column, more_values in balance.items() if more_values > 0]


def _labels(row: Row, valued: list[int]) -> int:
    """How many columns of values it has a word in, if it has no value itself."""
    if any(map(is_value, _cells(row))):
        return 0
    return sum(is_word(row[column].strip()) for column in valued if column < len(row))


def _is_units(row: Row, valued: list[int]) -> bool:
    """A second row of headings, as instruments write: "s", "m/s" or "(in grams)"."""
    labels, cells = _labels(row, valued), _cells(row)
    has_only_signs = not any(cell[0].isalnum() for cell in cells)
    is_only_over_values = len(cells) > 1 and all(
        column in valued for column, cell in enumerate(row) if cell.strip()
    )
    return labels > 0 and (has_only_signs or is_only_over_values)


def _find_start(rows: list[Row], valued: list[int]) -> tuple[int, bool]:
    """The table's first row, and whether that has its headings."""
    shapes = [(_extent(row), len(_cells(row))) for row in rows]
    # A title and its notes can outnumber the rows of a short table, but seldom its cells.
    cells = Counter[int]()
    for extent, filled in shapes:
        cells[extent] += filled
    if not (usual := max(cells, key=lambda extent: (cells[extent], extent), default=0)):
        return 0, False
    fullest = max(filled for extent, filled in shapes if extent == usual)
    full = [n for n, (end, filled) in enumerate(shapes) if end >= usual and 2 * filled > fullest]
    # A block such as "Account, 4711" can be as wide as the table, but an empty row ends it.
    after_gap = (n for n in islice(full, 1, 8) if not shapes[n - 1][1] and _is_header(rows[n]))
    later, starts_with_words = next(after_gap, 0), _is_header(rows[full[0]])
    if later and (not starts_with_words or (usual == 2 and _labels(rows[later], valued))):
        return later, True
    if usual == 1 and len(full) > 2 and full[1] > full[0] + 1 and full[2] == full[1] + 1:
        return (full[1], True) if _is_header(rows[full[1]]) else (full[0], True)
    # A note can be as wide as the table, and its headings can have gaps.
    above = takewhile(
        lambda n: n < full[0] or not any(map(is_value, _cells(rows[n]))), range(len(rows))
    )
    labelling = [n for n in above if 2 * _labels(rows[n], valued) >= len(valued) > 0]
    best = max(labelling, key=lambda n: shapes[n][1], default=full[0])
    if best > full[0] or (best < full[0] and not starts_with_words and shapes[best][0] > 1):
        return best, True
    return full[0], starts_with_words


def _is_header(row: Row) -> bool:
    """Words, or else a run of years or dates."""
    values = [cell for cell in _cells(row) if is_value(cell)]
    years = all(re.fullmatch(r"(19|20)\d\d", value) for value in values)
    dates = all(any(read_date(value, order) for order in ORDERS) for value in values)
    return not values or (len(values) > 1 and (years or dates)) or (years and len(row) > 1)


def _find_end(rows: list[Row], width: int, valued: list[int]) -> int:
    """Totals and remarks follow an empty row, begin with a total, or have words among values."""
    end, is_remark = len(rows), False
    for at in reversed(range(max(1, len(rows) - _LAST_ROWS), len(rows))):
        cells = _cells(rows[at])
        if not cells or (_TOTAL.match(cells[0]) and all(map(is_value, cells[1:]))):
            end = at
        elif width > 2 and 2 * len(cells) <= width and not any(map(is_value, cells)):
            is_remark = is_remark or _labels(rows[at], valued) > 0
            end = at if is_remark else end
        elif len(cells) > 1 or width < 2:
            break
    return end

"""Reads any page of a table's CSV file, in any order. It works in steps, between which the worker
goes on with an answer or a Stop."""

import asyncio
import csv
import io
import re
from array import array
from bisect import bisect_left
from collections.abc import Sequence
from itertools import islice
from typing import Any
from unicodedata import normalize

from ..limits import MAX_BLOB_BYTES
from ..tools.functions.table_csv import unescaped

_STEP_ROWS = 5000
_NUMBER = re.compile(r"-?[0-9]{1,300}(\.[0-9]+)?([eE][-+]?[0-9]+)?|'?-?Infinity")
_DIGITS = re.compile(r"[0-9]+")
_ACCENTS = re.compile("[\u0300-\u036f]")


class TableFile:
    def __init__(self, data: bytes) -> None:
        self._data = data
        self._ends = array("I")
        """Of the heading, and of each row that has been found so far."""
        self._lines = io.BytesIO(data)
        self._sorted: tuple[int, Sequence[int], Sequence[int]] | None = None
        """A column, its rows that have a value in ascending order, and those that have none."""
        csv.field_size_limit(MAX_BLOB_BYTES)

    async def rows(
        self, start: int, count: int, column: int | None, *, descending: bool
    ) -> list[list[str]]:
        """Empty cells come last, in either direction. One call must end before the next begins."""
        await self._find_rows(start + count if column is None else len(self._data))
        wanted: Sequence[int] = range(len(self._ends) - 1)[start : start + count]
        if column is not None:
            if not self._sorted or self._sorted[0] != column:
                self._sorted = column, *await self._sort(column)
            _, filled, empty = self._sorted
            wanted = [
                filled[~at if descending else at] if at < len(filled) else empty[at - len(filled)]
                for at in wanted
            ]
        return [list(map(unescaped, row)) for at in wanted for row in self._read(at, at + 1)]

    async def _find_rows(self, count: int) -> None:
        ends = self._ends
        while len(ends) <= count and (position := self._lines.tell()) < len(self._data):
            for line in islice(self._lines, _STEP_ROWS):
                position += len(line)
                quotes = line.count(b'"')
                # Inside quotation marks, a line break is part of a cell.
                while quotes % 2 and (more := self._lines.readline()):
                    position, quotes = position + len(more), quotes + more.count(b'"')
                ends.append(position)
            await asyncio.sleep(0)

    def _read(self, start: int, end: int) -> list[list[str]]:
        text = self._data[self._ends[start] : self._ends[end]].decode(errors="replace")
        return list(csv.reader(io.StringIO(text, newline="")))

    async def _sort(self, column: int) -> tuple[Sequence[int], Sequence[int]]:
        count = len(self._ends) - 1
        keys: list[Any] = []
        numbers, texts, empty = array("I"), array("I"), array("I")
        for start in range(0, count, _STEP_ROWS):
            cells = [row[column] for row in self._read(start, min(count, start + _STEP_ROWS))]
            known = {cell: _key(cell) for cell in set(cells)}
            keys += (step := list(map(known.__getitem__, cells)))
            for at, key in enumerate(step, start):
                (empty if key == "" else texts if type(key) is str else numbers).append(at)
            await asyncio.sleep(0)
        return await _in_order(numbers, keys) + await _in_order(texts, keys), empty


def _key(cell: str) -> Any:
    """Text is compared without its case and accents, and with "item 9" before "item 10"."""
    if number := _NUMBER.fullmatch(cell):
        # A long identifier has more digits than a float.
        return int(cell) if cell[-1] != "y" and not number.lastindex else float(cell.lstrip("'"))
    text = unescaped(cell).casefold()
    if not text.isascii():
        text = _ACCENTS.sub("", normalize("NFKD", text))
    # ISO dates are in order as they are, and their fractions of a second would not be.
    is_date = text[4:5] == text[7:8] == "-" and text[:4].isdigit()
    return text if is_date else _DIGITS.sub(_with_length, text)


def _with_length(digits: re.Match[str]) -> str:
    number = digits[0].lstrip("0")
    return f"{len(number):02}{number}"


async def _in_order(rows: Sequence[int], keys: list[Any]) -> "array[int]":
    """One call of `sorted` on a million rows would hold the worker for seconds. So they are first
    dealt into ranges, whose bounds come from a sample."""
    bounds = sorted(keys[row] for row in rows[:: _STEP_ROWS // 10 + 1])[10::10]
    ranges = [array("I") for _ in range(len(bounds) + 1)]
    for start in range(0, len(rows), 4 * _STEP_ROWS):
        for row in rows[start : start + 4 * _STEP_ROWS]:
            ranges[bisect_left(bounds, keys[row])].append(row)
        await asyncio.sleep(0)
    ordered = array("I")
    for each in filter(None, ranges):
        ordered.extend(sorted(each, key=keys.__getitem__))
        await asyncio.sleep(0)
    return ordered

"""CSV files and workbooks as rows of text."""

import csv
import io
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from datetime import date
from itertools import islice
from typing import Any

Row = list[str]

BATCH_ROWS = 4_000

_SAMPLE_BYTES = 65_536
_MAX_CELL_CHARACTERS = 2**24
# What people's programs write. Among all encodings, a short file is often taken for a rare one.
_ENCODINGS = (
    *("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"),
    *("cp1252", "cp1250", "cp1251", "cp1253", "cp1254", "cp1255", "cp1256", "cp874"),
    *("gb18030", "big5hkscs", "cp932", "cp949"),
)
_THREE_DECIMALS = re.compile(r"-?\d+\.\d{3}")
_NUMBER_CUT_IN_TWO = re.compile(r"[^,\n]*\n(?:\s*-?[\d.]+(?:,\d+)?\s*\n)+[^\n]*")


@dataclass(frozen=True, slots=True)
class Sheet:
    name: str
    batches: Callable[[], Iterator[list[Row]]]
    """Each call starts again from the first row."""
    likely_mark: str = "."
    """The decimal mark, for numbers such as 1.234 that could have either."""
    is_number: Callable[[str], bool] | None = None
    """For a workbook: whether a 1.234 in its rows was stored as a number, and not as text."""
    notes: tuple[str, ...] = ()


def encoding_of(data: bytes) -> str | None:
    """None if it is not text."""
    import chardet  # noqa: PLC0415

    return chardet.detect(data, max_bytes=len(data), include_encodings=_ENCODINGS)["encoding"]


def encoding_notes(encoding: str) -> list[str]:
    """Code that opens the file needs it."""
    return [f"The file's encoding is {encoding}."] * (encoding not in ("ascii", "utf-8"))


def is_tab_separated(data: bytes, encoding: str) -> bool:
    """As a spreadsheet saves "text", and unlike prose with indented lines."""
    lines = _sample(data, encoding).splitlines()[:-1]
    tabs = {line.count("\t") for line in lines if line.strip()}
    return len(lines) > 1 and len(tabs) == 1 and "\t" in lines[0].strip()


def csv_sheet(data: bytes, encoding: str, report: Callable[[float], object]) -> Sheet:
    sample = _sample(data, encoding)
    if re.match(r"\s*<(!doctype|html|table|\?xml)", sample, re.IGNORECASE):
        raise ValueError("it is a web page. Open it in a spreadsheet, and save it as .xlsx")
    delimiter = _delimiter(sample)
    csv.field_size_limit(_MAX_CELL_CHARACTERS)

    def batches() -> Iterator[list[Row]]:
        text = io.TextIOWrapper(file := io.BytesIO(data), encoding, "replace", newline="")
        # Strict, or a quote that is never closed would swallow the rows after it.
        rows = csv.reader(text, delimiter=delimiter, skipinitialspace=True, strict=True)
        try:
            while batch := list(islice(rows, BATCH_ROWS)):
                yield batch
                report(file.tell() / len(data))
        except csv.Error as error:
            problem = f"a quotation mark at or before line {rows.line_num} is out of place"
            raise ValueError(f"{problem} ({error})") from error

    notes = encoding_notes(encoding)
    notes += [f"The file's delimiter is {delimiter!r}."] * (delimiter in ";\t|")
    return Sheet("", batches, "," if delimiter == ";" else ".", notes=tuple(notes))


def workbook_sheets(data: bytes, report: Callable[[float], object]) -> Iterator[Sheet]:
    import python_calamine as calamine  # noqa: PLC0415

    try:
        workbook = calamine.CalamineWorkbook.from_filelike(io.BytesIO(data))
    except calamine.CalamineError as error:
        if isinstance(error, calamine.PasswordError) or _is_encrypted(data):
            raise ValueError("it is encrypted. Save a copy without a password") from error
        raise
    listed = workbook.sheets_metadata
    for number, each in enumerate(listed):
        if each.typ == calamine.SheetTypeEnum.WorkSheet:
            notes = ("The sheet is hidden.",) * (each.visible != calamine.SheetVisibleEnum.Visible)
            cells = workbook.get_sheet_by_name(each.name, load_merged_cells=True)
            yield _worksheet(each.name, cells, notes)
        report((number + 1) / len(listed))


def _is_encrypted(data: bytes) -> bool:
    return "EncryptedPackage".encode("utf-16-le") in data


def _worksheet(name: str, cells: Any, notes: tuple[str, ...]) -> Sheet:
    like_numbers: set[str] = set()

    def as_text(cell: Any) -> str:
        if type(cell) is float:
            # 15 digits, as a spreadsheet shows. The further ones are rounding errors.
            return f"{cell:.15g}"
        if "." in (text := str(cell)) and _THREE_DECIMALS.fullmatch(text.strip()):
            like_numbers.add(text.strip())
        return text

    def is_number(text: str) -> bool:
        return bool(_THREE_DECIMALS.fullmatch(text)) and text not in like_numbers

    def batches() -> Iterator[list[Row]]:
        # The library cannot iterate over a sheet that has no cells.
        rows = cells.iter_rows() if cells.height else iter(())
        if cells.height and (merged := cells.merged_cell_ranges):
            rows = _filled_down(rows, merged, cells.start[1])
        while batch := [list(map(as_text, row)) for row in islice(rows, BATCH_ROWS)]:
            yield batch

    return Sheet(name, batches, is_number=is_number, notes=notes)


def _filled_down(rows: Iterator[list[Any]], merged: Any, first_column: int) -> Iterator[list[Any]]:
    """A label that is merged over several rows is that of each. A number would count twice."""
    starting = defaultdict[int, list[tuple[int, int]]](list)
    for (top, left), (bottom, _) in merged:
        starting[top].append((left - first_column, bottom))
    labels: list[tuple[int, int, Any]] = []
    for number, row in enumerate(rows):
        labels = [each for each in labels if each[1] >= number]
        if any(cell != "" for cell in row):
            for column, _, label in labels:
                row[column] = label
        for column, bottom in starting.get(number, ()):
            if 0 <= column < len(row) and isinstance(row[column], str | date):
                labels.append((column, bottom, row[column]))
        yield row


def _sample(data: bytes, encoding: str) -> str:
    text = data[:_SAMPLE_BYTES].decode(encoding, "ignore")
    return re.sub(r"\r\n?", "\n", text)


def _delimiter(sample: str) -> str:
    """The one that gives the most rows of one length. `csv.Sniffer` is misled by a title."""

    def even_rows(delimiter: str) -> int:
        rows = csv.reader(io.StringIO(sample), delimiter=delimiter, skipinitialspace=True)
        lengths = Counter(len(row) for row in rows if len(row) > 1)
        return max(lengths.values(), default=0)

    best = max("\t;|,", key=even_rows)
    is_one_column = not even_rows(best) or (best == "," and _NUMBER_CUT_IN_TWO.fullmatch(sample))
    return "\x1f" if is_one_column else best

"""Reads a user's file. That can take long, so a host does it where it can be abandoned.

Each library is imported by the function that needs it, and a browser fetches it only then.
"""

import sqlite3
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import PurePosixPath

from ...errors import ToolError
from ..profile import Profile
from .documents import describe_document, page_of, pdf_pages, text_pages
from .sheets import Sheet, csv_sheet, encoding_of, is_tab_separated, workbook_sheets
from .tables import describe_tables, load_table

_DELIMITED = (".csv", ".tsv", ".tab")
_WORKBOOKS = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
_WORKBOOK_STARTS = (b"PK\3\4", b"\xd0\xcf\x11\xe0")


def read_profile(
    name: str, data: bytes, database: sqlite3.Connection, report: Callable[[float], object]
) -> Profile:
    """Leaves its tables in `database` as t0, t1 and so on. `report` is told how much is done."""
    suffix = PurePosixPath(name).suffix.lower()
    with _naming(name):
        if suffix == ".pdf":
            return Profile(describe_document("A PDF", pdf_pages(data)))
        # Exports are often CSV under the name of a workbook, and now and then the other way round.
        is_table = suffix in _DELIMITED + _WORKBOOKS
        if is_table and data.startswith(_WORKBOOK_STARTS):
            return _tables(workbook_sheets(data, report), database)
        if not (encoding := encoding_of(data)):
            if is_table:
                raise ValueError("it is damaged, or is neither text nor a workbook")
            return Profile("It is not text, a table or a PDF, so it was not read.")
        if suffix in (".csv", ".tsv", ".tab", ".xls") or (
            suffix == ".txt" and is_tab_separated(data, encoding)
        ):
            return _tables(iter([csv_sheet(data, encoding, report)]), database)
        if is_table:
            raise ValueError("it is not a workbook")
        return Profile(describe_document("Text", text_pages(data.decode(encoding, "replace"))))


def read_page(name: str, data: bytes, number: int) -> str:
    suffix = PurePosixPath(name).suffix.lower()
    if suffix in _DELIMITED + _WORKBOOKS:
        raise ToolError(f"{name} is a table, which is not read by page. Compute with it instead.")
    with _naming(name):
        if suffix == ".pdf":
            return page_of(name, pdf_pages(data), number)
        if not (encoding := encoding_of(data)):
            raise ValueError("it is not text or a PDF")
        return page_of(name, text_pages(data.decode(encoding, "replace")), number)


def _tables(sheets: Iterator[Sheet], database: sqlite3.Connection) -> Profile:
    tables = []
    for sheet in sheets:
        if table := load_table(sheet, database, f"t{len(tables)}"):
            tables.append(table)
    if not tables:
        raise ValueError("it has no rows")
    return Profile(describe_tables(tables), tuple(table.sheet for table in tables))


@contextmanager
def _naming(name: str) -> Iterator[None]:
    try:
        yield
    except (ToolError, ModuleNotFoundError):
        raise
    except MemoryError as error:
        raise ToolError(f"{name} cannot be read: there is not enough memory.") from error
    except Exception as error:
        # The libraries raise errors of every kind for a damaged file.
        cause = str(error) if type(error) is ValueError else f"it is damaged ({error})"
        raise ToolError(f"{name} cannot be read: {cause.rstrip('.')}.") from error

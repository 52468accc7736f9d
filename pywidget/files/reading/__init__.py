"""Reads a user's file. That can take long, so a host does it where it can be abandoned.

Each library is imported by the function that needs it, and a browser fetches it only then.
"""

import sqlite3
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from ...errors import ToolError
from ..kinds import DELIMITED, TABLES, is_pdf, is_workbook, suffix_of
from ..profile import Profile
from .documents import describe_document, page_of, pdf_pages, text_pages
from .sheets import Sheet, csv_sheet, encoding_notes, encoding_of, is_tab_separated, workbook_sheets
from .tables import LoadedTable, describe_tables, load_table


def read_profile(
    name: str, data: bytes, database: sqlite3.Connection, report: Callable[[float], object]
) -> Profile:
    """Leaves its tables in `database` as t0, t1 and so on. `report` is told how much is done."""
    suffix = suffix_of(name)
    with _naming(name):
        if is_pdf(name):
            return Profile(describe_document("A PDF", pdf_pages(data)))
        if is_workbook(name, data):
            return _tables(workbook_sheets(data, report), database)
        if not (encoding := encoding_of(data)):
            if suffix in TABLES:
                raise ValueError("it is damaged, or is neither text nor a workbook")
            return Profile("It is not text, a table or a PDF, so it was not read.")
        if suffix in (*DELIMITED, ".xls") or (
            suffix == ".txt" and is_tab_separated(data, encoding)
        ):
            return _tables(iter([csv_sheet(data, encoding, report)]), database)
        if suffix in TABLES:
            raise ValueError("it is not a workbook")
        pages = text_pages(data.decode(encoding, "replace"))
        return Profile("\n".join([describe_document("Text", pages), *encoding_notes(encoding)]))


def read_page(name: str, data: bytes, number: int) -> str:
    if suffix_of(name) in TABLES:
        raise ToolError(f"{name} is a table, which is not read by page. Another tool may take it.")
    with _naming(name):
        if is_pdf(name):
            return page_of(name, pdf_pages(data), number)
        if not (encoding := encoding_of(data)):
            raise ValueError("it is not text or a PDF")
        return page_of(name, text_pages(data.decode(encoding, "replace")), number)


def _tables(sheets: Iterator[Sheet], database: sqlite3.Connection) -> Profile:
    tables: list[LoadedTable] = []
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

"""Tells what kind of file one is, and so which library reads it."""

from pathlib import PurePosixPath

DELIMITED = (".csv", ".tsv", ".tab")
TABLES = (*DELIMITED, ".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")

_WORKBOOK_STARTS = (b"PK\3\4", b"\xd0\xcf\x11\xe0")


def suffix_of(name: str) -> str:
    return PurePosixPath(name).suffix.lower()


def is_pdf(name: str) -> bool:
    return suffix_of(name) == ".pdf"


def is_workbook(name: str, data: bytes) -> bool:
    """Exports are often CSV under the name of a workbook, and now and then the other way round."""
    return suffix_of(name) in TABLES and data.startswith(_WORKBOOK_STARTS)


def libraries_for(name: str, data: bytes) -> list[str]:
    """The modules that reading it imports. A browser has to fetch them first."""
    if is_pdf(name):
        return ["pypdf"]
    return ["python_calamine" if is_workbook(name, data) else "chardet"]

"""Results that are meant for the visitor's eyes: a table, an image, a file."""

import io
import json
import re
from base64 import b64encode
from collections.abc import Iterable, Mapping
from itertools import islice
from pathlib import PurePosixPath
from typing import Any

from ..errors import ToolError
from .definition import MAX_SHOWN_COLUMNS, MAX_SHOWN_ROWS, SHOWN, Attachment
from .page import current_page
from .results import as_plain, as_text

MAX_BYTES = 5_000_000
MAX_ROWS = 50_000
MAX_ATTACHMENTS = 10

_SAMPLE_ROWS = 5
_SAMPLE_CHARACTERS = 1000
_CELL_CHARACTERS = 500
_IMAGE_TYPES = {
    ".png": "image/png",
    ".jpg": "image/jpeg",
    ".jpeg": "image/jpeg",
    ".gif": "image/gif",
    ".webp": "image/webp",
    ".svg": "image/svg+xml",
}
# Where the list separator is a semicolon, a spreadsheet starts a new cell after each one.
_FORMULA_START = re.compile(r"""(^|[;\t\r\n])(?=[ "]*[=+\-@＝＋－＠])""")


class File:
    """A file to download. Text is saved as UTF-8. The model is told `description`, not `data`."""

    def __init__(self, name: str, data: bytes | str, description: str = "") -> None:
        self.name = name
        self.data = data.encode() if isinstance(data, str) else bytes(memoryview(data))
        self.description = description
        _check_size(name, len(self.data))

    def _attachment(self) -> Attachment:
        return Attachment("file", self.name, self.description, b64encode(self.data).decode())

    def _summary(self) -> str:
        kind = type(self).__name__.lower()
        return f"the {kind} {self.name}, {len(self.data)} bytes. {self.description}".strip()

    def _without_card(self) -> Any:
        return f"[Made, but it cannot be shown to the user from here: {self._summary()}]"


class Image(File):
    """A picture, whose format is that of its name. `description` is also its alternative text."""

    def __init__(self, name: str, data: bytes | str, description: str = "") -> None:
        super().__init__(name, data, description)
        if (suffix := PurePosixPath(name).suffix.lower()) not in _IMAGE_TYPES:
            raise ValueError(f"The image's name {name} must end in {', '.join(_IMAGE_TYPES)}.")
        self._media_type = _IMAGE_TYPES[suffix]

    def _attachment(self) -> Attachment:
        data = b64encode(self.data).decode()
        return Attachment("image", self.name, self.description, data, self._media_type)


class Table(File):
    """Rows, each a dictionary, a dataclass or a model, which can be downloaded as CSV."""

    def __init__(self, name: str, rows: Iterable[Any], description: str = "") -> None:
        import csv  # noqa: PLC0415 (or every visitor would fetch it with the agent)

        taken = list(islice(rows, MAX_ROWS + 1))
        if len(taken) > MAX_ROWS:
            raise ToolError(f"{name} cannot be shown: a table has at most {MAX_ROWS} rows.")
        self.rows: list[dict[Any, Any]] = as_plain(taken)
        if not all(isinstance(row, Mapping) for row in self.rows):
            raise TypeError("Each row of a Table must be a dictionary, a dataclass or a model.")
        self.columns = list(dict.fromkeys(key for row in self.rows for key in row))
        text = io.StringIO()
        lines = ([_inert(cell) for cell in line] for line in self._lines(self.rows))
        csv.writer(text, quoting=csv.QUOTE_NONNUMERIC).writerows(lines)
        # Without the mark, Excel takes the file for the system's own encoding.
        data = text.getvalue().encode("utf-8-sig")
        super().__init__(f"{name.removesuffix('.csv')}.csv", data, description)

    def _lines(self, rows: list[dict[Any, Any]]) -> list[list[Any]]:
        return [self.columns, *([_cell(row.get(c)) for c in self.columns] for row in rows)]

    def _attachment(self) -> Attachment:
        shown = tuple(
            tuple(_cut(str(cell), _CELL_CHARACTERS) for cell in line[:MAX_SHOWN_COLUMNS])
            for line in self._lines(self.rows[:MAX_SHOWN_ROWS])
        )
        data = b64encode(self.data).decode()
        partial = len(self.rows) > MAX_SHOWN_ROWS or len(self.columns) > MAX_SHOWN_COLUMNS
        return Attachment("table", self.name, self.description, data, "text/csv", shown, partial)

    def _summary(self) -> str:
        sample = json.dumps(self.rows[:_SAMPLE_ROWS], ensure_ascii=False)
        about = f"the table {self.name}, {len(self.rows)} rows. {self.description}".strip()
        return f"{about} It begins: {_cut(sample, _SAMPLE_CHARACTERS)}"

    def _without_card(self) -> Any:
        return self.rows


def deliver(result: Any) -> str:
    """Shows the files that are anywhere in a result, and returns the text for the model."""
    page = current_page.get()
    files: list[File] = []

    def take(value: Any) -> Any:
        if not isinstance(value, File):
            return value
        if not (page and page.has_card):
            return value._without_card()
        files.append(value)
        return f"{SHOWN}{value._summary()}]"

    text = as_text(result, take)
    if len(files) > MAX_ATTACHMENTS:
        raise ToolError(f"The tool ran, but a result shows at most {MAX_ATTACHMENTS} files.")
    _check_size("The tool ran, but its result", sum(len(file.data) for file in files))
    if page and files:
        page.show(tuple(file._attachment() for file in files))
    return text


def _check_size(what: str, size: int) -> None:
    if size > MAX_BYTES:
        raise ToolError(f"{what} cannot be shown: it has {size} bytes; the limit is {MAX_BYTES}.")


def _cell(value: Any) -> Any:
    if value is None:
        return ""
    return json.dumps(value, ensure_ascii=False) if isinstance(value, list | dict) else value


def _inert(cell: Any) -> Any:
    return _FORMULA_START.sub(r"\1'", cell) if isinstance(cell, str) else cell


def _cut(text: str, characters: int) -> str:
    return text if len(text) <= characters else f"{text[:characters]}…"

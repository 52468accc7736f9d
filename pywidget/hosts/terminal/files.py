"""The two tools that read the working folder. Whatever they read goes to the model's provider."""

import codecs
import heapq
import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from ...errors import ToolError
from ...tools import Toolbox, tool
from ..cpython.private_files import PrivateFiles

# In any script this is fewer tokens than a result may have by default, so a page arrives whole.
_PAGE_BYTES = 20_000
_MAX_ENTRIES = 500


def file_tools(folder: Path, settings: Sequence[Path]) -> Toolbox:
    """`settings` names files that hold secrets, whatever other name they are reached by."""
    root = folder.resolve()
    private = PrivateFiles(root, settings)

    @contextmanager
    def located(name: str, offset: int = 0) -> Iterator[Path]:
        try:
            path = Path(os.path.realpath(root / name))
            if not path.is_relative_to(root):
                raise ToolError(f"{name} is outside the working folder.")
            if reason := private.why(root / name, near=offset):
                raise ToolError(f"{name} is never read: {reason}.")
            yield path
        except OSError as error:
            raise ToolError(f"{name} cannot be read: {error.strerror}.") from error
        except ValueError as error:
            raise ToolError(f"{name!r} is not a valid path.") from error

    @tool(read_only=True)
    def list_files(dir: str = ".") -> str:
        """List the files in a directory."""
        with located(dir) as path:
            return _listing(path)

    @tool(read_only=True)
    def read_file(file_path: str, offset: int = 0) -> str:
        """Read a text file."""
        with located(file_path, offset) as path:
            return _page(path, file_path, offset)

    return Toolbox([list_files, read_file])


def _listing(path: Path) -> str:
    with os.scandir(path) as entries:
        first = heapq.nsmallest(_MAX_ENTRIES + 1, entries, key=lambda entry: entry.name)
    lines = [
        os.fsencode(entry.name).decode(errors="replace") + ("/" if os.path.isdir(entry) else "")  # noqa: PTH112 (never raises)
        for entry in first[:_MAX_ENTRIES]
    ]
    if len(first) > _MAX_ENTRIES:
        lines.insert(0, f"[Only the first {_MAX_ENTRIES} entries are shown.]")
    return "\n".join(lines) or "[The directory is empty.]"


def _page(path: Path, name: str, offset: int) -> str:
    size = path.stat().st_size
    if path.is_dir():
        raise ToolError(f"{name} is a directory; use list_files.")
    if not path.is_file():  # Opening a named pipe would wait for ever.
        raise ToolError(f"{name} is not a regular file.")
    if not 0 <= offset <= size:
        raise ToolError(f"offset is {offset}, but {name} has {size} bytes.")
    with path.open("rb") as file:
        file.seek(offset)
        page = file.read(_PAGE_BYTES)
    if b"\0" in page:
        raise ToolError(
            f"{name} ({size} bytes) is binary, or text in an encoding other than UTF-8."
        )
    # A character that the page cuts in two is left for the next one.
    text, used = codecs.utf_8_decode(page, "replace", offset + len(page) >= size)
    # Notes come first, where clipping cannot remove them.
    notes = ""
    if (end := offset + used) < size:
        notes += f"[Bytes {offset} to {end} of {size}. For more, call again with offset={end}.]\n"
    if "\ufffd" in text:
        notes += "[\ufffd stands for bytes that are not UTF-8.]\n"
    return notes + text.removeprefix("\ufeff") or (
        "[End of file.]" if size else "[The file is empty.]"
    )

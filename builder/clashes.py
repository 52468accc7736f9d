"""Finds a project's module that this package's own name would hide on CPython."""

from contextlib import suppress
from pathlib import Path

from .errors import BuildError
from .imports import imported_by


def name_clash(folder: Path, file: str) -> str | None:
    """What to tell the user, if importing `file` here would get this package in place of theirs."""
    files = {folder / file}
    # Importing a file that cannot be parsed says more about it.
    with suppress(BuildError):
        files |= imported_by(folder, files)
    for own in (folder / f"{__package__}.py", folder / str(__package__)):
        if any(each.is_relative_to(own) for each in files):
            return (
                f"{file} needs the project's {own.name}, but outside the browser the name "
                f"`{__package__}` belongs to pywidget's own package; rename yours."
            )
    return None

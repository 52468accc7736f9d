"""Finds the file that a setting names."""

import os
import re
from pathlib import Path

from ..errors import BuildError

# In TOML's double quotes, the backslash of "src\tools.py" makes a tab.
CONTROL_CHARACTER = re.compile(r"[\x00-\x1f]")


def existing_file(folder: Path, name: str) -> Path:
    path = Path(os.path.normpath(folder / name.replace("\\", "/")))
    if CONTROL_CHARACTER.search(name):
        raise BuildError(f"{name!r} does not exist. Between folders write /, not a backslash.")
    if not path.is_file():
        raise BuildError(f"{name} does not exist in {folder}.")
    return path


def module_path(folder: Path, name: str) -> str:
    """Relative to `folder`, with forward slashes."""
    if not (file := existing_file(folder, name)).is_relative_to(folder):
        raise BuildError(f"{name} is outside the project's folder.")
    path = file.relative_to(folder).as_posix()
    if not path.endswith(".py") or "." in path.removesuffix(".py"):
        raise BuildError(f"{path} must be a Python module: its only dot must be that of .py.")
    return path

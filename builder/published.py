"""Decides which of a project's files the public gets to see."""

import os
from collections.abc import Iterable
from pathlib import Path, PurePosixPath

from .archives import Files
from .errors import BuildError

_NEVER = ("pywidget.toml", "__pycache__", "node_modules")


def named_file(folder: Path, name: str) -> str:
    """The path of a file that the settings name, relative to the project."""
    path = Path(os.path.normpath(folder / name.replace("\\", "/")))
    if not path.is_file():
        raise BuildError(f"{name} does not exist in {folder}.")
    if reason := _why_private(folder, path):
        raise BuildError(f"{name} cannot be published: {reason}.")
    return path.relative_to(folder).as_posix()


def collect(folder: Path, named: Iterable[str], patterns: Iterable[str], out: Path) -> Files:
    names = set(named)
    for pattern in patterns:
        names |= _matches(folder, pattern.replace("\\", "/"), out)
    return {name: (folder / name).read_bytes() for name in sorted(names)}


def _matches(folder: Path, pattern: str, out: Path) -> set[str]:
    # A name like "prices [2024].csv" is a file before it is a pattern.
    if (folder / pattern).is_file():
        return {named_file(folder, pattern)}
    if (folder / pattern).is_dir():
        raise BuildError(f"{pattern} is a folder; write {PurePosixPath(pattern, '**/*')} for all.")
    try:
        paths = [path for path in folder.glob(pattern) if path.is_file()]
    except (ValueError, NotImplementedError) as error:
        raise BuildError(f"`include` has the pattern {pattern!r}: {error}.") from error
    public = {
        path.relative_to(folder).as_posix()
        for path in paths
        if not _why_private(folder, path) and (out == folder or not path.is_relative_to(out))
    }
    if not public:
        raise BuildError(f"`include` has {pattern!r}, which matches no file that can be published.")
    return public


def _why_private(folder: Path, path: Path) -> str | None:
    # A link is judged by its own name and by that of its target.
    for each in (path, path.resolve()):
        if not each.is_relative_to(folder) or ".." in each.parts:
            return "it is outside the project's folder"
        for part in each.relative_to(folder).parts:
            if part.startswith(".") or part.lower().endswith(".env") or part in _NEVER:
                return "hidden files, .env files and pywidget.toml can hold secrets"
    return None

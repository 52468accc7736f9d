"""Decides which of a project's files the public gets to see."""

import os
import re
from collections.abc import Collection
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path, PurePosixPath
from unicodedata import normalize

from .archives import Files
from .errors import BuildError
from .imports import imported_by

_NEVER = ("pywidget.toml", "__pycache__", "node_modules")
# In TOML's double quotes, the backslash of "src\tools.py" makes a tab.
_ESCAPED = re.compile(r"[\x00-\x1f]")


def existing_file(folder: Path, name: str) -> Path:
    path = Path(os.path.normpath(folder / name.replace("\\", "/")))
    if _ESCAPED.search(name):
        raise BuildError(f"{name!r} does not exist. Between folders write /, not a backslash.")
    if not path.is_file():
        raise BuildError(f"{name} does not exist in {folder}.")
    return path


def _as_typed(name: str) -> str:
    """macOS can store é as two characters and opens it either way. A browser's Python does not."""
    return normalize("NFC", name)


@dataclass(frozen=True)
class PublicFiles:
    folder: Path
    server_files: list[Path]

    def named(self, name: str) -> str:
        """The path of a file that the settings name, relative to the project."""
        path = existing_file(self.folder, name)
        if reason := self._why_private(path):
            raise BuildError(f"{name} cannot be published: {reason}.")
        return path.relative_to(self.folder).as_posix()

    def collect(self, named: Collection[str], patterns: Collection[str], out: Path) -> Files:
        names = set(named)
        for pattern in patterns:
            names |= self._matches(pattern.replace("\\", "/"), out)
        files = {name: (self.folder / name).read_bytes() for name in sorted(names)}
        spelt_out = {*named, *patterns}
        return {
            name if name in spelt_out else _as_typed(name): data for name, data in files.items()
        }

    def _matches(self, pattern: str, out: Path) -> set[str]:
        folder = self.folder
        # A name like "prices [2024].csv" is a file before it is a pattern.
        if (folder / pattern).is_file() or _ESCAPED.search(pattern):
            return {self.named(pattern)}
        if (folder / pattern).is_dir():
            everything = PurePosixPath(pattern, "**/*")
            raise BuildError(f"{pattern} is a folder; write {everything} for all.")
        try:
            paths = [path for path in folder.glob(pattern) if path.is_file()]
        except (ValueError, NotImplementedError) as error:
            raise BuildError(f"`include` has the pattern {pattern!r}: {error}.") from error
        public = {
            path.relative_to(folder).as_posix()
            for path in paths
            if not (self._why_private(path) or any(map(path.samefile, self._server_imports)))
            and (out == folder or not path.is_relative_to(out))
        }
        if not public:
            raise BuildError(
                f"`include` has {pattern!r}, which matches no file that can be published."
            )
        return public

    @cached_property
    def _server_imports(self) -> set[Path]:
        """No pattern publishes these. A module that both sides share can be named in full."""
        return imported_by(self.folder, self.server_files)

    def _why_private(self, path: Path) -> str | None:
        # A link is judged by its own name and by that of its target.
        for each in (path, path.resolve()):
            if not each.is_relative_to(self.folder) or ".." in each.parts:
                return "it is outside the project's folder"
            for part in each.relative_to(self.folder).parts:
                if part.startswith(".") or part.lower().endswith(".env") or part in _NEVER:
                    return "hidden files, .env files and pywidget.toml can hold secrets"
        if any(map(path.samefile, self.server_files)):
            return "[server] uses it, and what the server runs stays private"
        return None

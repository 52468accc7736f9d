"""Notes which files a project's server code reads, since it may keep what it found there."""

import os
import sys
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any


@dataclass
class DataFiles:
    folder: Path
    _loading: bool = True
    _read_to_load: set[Path] = field(default_factory=set)
    _read_later: Counter[Path] = field(default_factory=Counter)
    _listed: set[Path] = field(default_factory=set)
    _written: set[Path] = field(default_factory=set)

    def watch(self) -> None:
        """For the rest of this process's life."""
        sys.addaudithook(self._note)

    def loaded(self) -> None:
        self._loading = False

    def outdated_by(self, changed: Iterable[Path]) -> bool:
        """A tool that writes a log or a database must not restart its own conversation."""
        # A file that has been read again and again is evidently not kept.
        once = {path for path, times in self._read_later.copy().items() if times == 1}
        kept = self._read_to_load | once
        kinds = {(path.parent, path.suffix) for path in kept if path.parent in self._listed}
        return any(
            path in kept or ((path.parent, path.suffix) in kinds and path not in self._read_later)
            for path in set(changed) - self._written
        )

    def _note(self, event: str, arguments: tuple[Any, ...]) -> None:
        if event == "open" and (path := self._own(arguments[0])):
            if arguments[2] & (os.O_WRONLY | os.O_RDWR):
                self._written.add(path)
            elif self._loading:
                self._read_to_load.add(path)
            else:
                self._read_later[path] += 1
        elif event == "os.rename":
            self._written.update(filter(None, map(self._own, arguments[:2])))
        elif event in ("os.listdir", "os.scandir"):
            path = self._own(arguments[0] or ".")
            # Importing lists the project's own folder.
            if path and (event == "os.scandir" or path != self.folder):
                self._listed.add(path)

    def _own(self, name: object) -> Path | None:
        if not isinstance(name, str | bytes | os.PathLike):
            return None
        path = Path(os.path.realpath(os.fsdecode(name)))
        return path if path.is_relative_to(self.folder) else None

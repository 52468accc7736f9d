"""Notes which files a project's server code reads, since it may keep what it found there."""

import os
import re
import sqlite3
import sys
from collections import Counter
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial, wraps
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit
from urllib.request import url2pathname

_SQL_VALUE = re.compile(r"'[^']*'|\d+")
_SQL_WRITE = re.compile(r"\b(INSERT|UPDATE|DELETE|REPLACE\s+INTO|CREATE|DROP|ALTER|VACUUM)\b")


def without_log_suffix(path: Path) -> Path:
    """In WAL mode, a change to a SQLite database is at first only in the file beside it."""
    return Path(str(path).removesuffix("-wal"))


@dataclass
class DataFiles:
    folder: Path
    _loading: bool = True
    _read_to_load: set[Path] = field(default_factory=set)
    _read_later: Counter[Path] = field(default_factory=Counter)
    _listed: set[Path] = field(default_factory=set)
    _written: set[Path] = field(default_factory=set)
    _queries: Counter[tuple[Path, str]] = field(default_factory=Counter)
    _database_inodes: dict[Path, int] = field(default_factory=dict)

    def watch(self) -> None:
        """For the rest of this process's life."""
        sys.addaudithook(self._note)
        # SQLite opens its files in C, where the audit hook does not see it.
        connect = sqlite3.connect

        @wraps(connect)
        def connect_and_trace(*arguments: Any, **options: Any) -> Any:
            self._trace(connection := connect(*arguments, **options), *arguments, **options)
            return connection

        sqlite3.connect = sqlite3.dbapi2.connect = connect_and_trace

    def loaded(self) -> None:
        self._loading = False

    def outdated_by(self, changed: Iterable[Path]) -> bool:
        """A tool that writes a log or a database must not restart its own conversation."""
        # A file that is read more than once after loading is evidently not kept in memory.
        once = {path for path, times in self._read_later.copy().items() if times == 1}
        kept = self._read_to_load | once | self._replaced_databases()
        kinds = {(path.parent, path.suffix) for path in kept if path.parent in self._listed}
        return any(
            path in kept or ((path.parent, path.suffix) in kinds and path not in self._read_later)
            for path in set(map(_data_file, changed)) - self._written
        )

    def _replaced_databases(self) -> set[Path]:
        """An open connection goes on reading the old file."""
        inodes = self._database_inodes.copy()
        return {path for path, inode in inodes.items() if _inode(path) != inode}

    def _trace(self, connection: sqlite3.Connection, database: Any, *_: Any, **__: Any) -> None:
        name = os.fsdecode(database)
        path = self._own(url2pathname(urlsplit(name).path) if name.startswith("file:") else name)
        # Tracing copies each statement with its values, and the gateway's own are large.
        if path and path.parent.name != ".pywidget":
            self._database_inodes[path] = _inode(path)
            connection.set_trace_callback(partial(self._note_statement, path))

    def _note_statement(self, path: Path, statement: str) -> None:
        if path in self._written:
            return
        query = _SQL_VALUE.sub("?", statement).upper()
        # Many programs start with this, and it changes nothing after their first run.
        if self._loading and "IF NOT EXISTS" in query:
            return
        if _SQL_WRITE.search(query):
            self._written.add(path)
        elif "SELECT" in query and self._loading:
            self._read_to_load.add(path)
        elif "SELECT" in query:
            # Loading a database once can take several queries, so only a repeated one counts.
            self._queries[path, query] += 1
            self._read_later[path] = max(self._read_later[path], self._queries[path, query])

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


def _data_file(changed: Path) -> Path:
    # Merely reading a database makes an empty log.
    with suppress(OSError):
        return without_log_suffix(changed) if changed.stat().st_size else changed
    return changed


def _inode(path: Path) -> int:
    return path.stat().st_ino if path.exists() else 0

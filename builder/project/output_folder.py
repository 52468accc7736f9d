"""Writes the output folder, which may hold other people's files too.

A record in the folder lists what builds wrote, with checksums. Only a file that still matches
its checksum is ever replaced or deleted.
"""

import json
import shutil
import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock

from ..archives import Files
from ..cache import cache_root, digest, sha256
from ..errors import BuildError
from ..windows import move, remove

_RECORD = ".pywidget-build.json"
_STAGING = ".pywidget-staging"
_RECORD_VERSION = 1
_OWN_ASSETS = ("patchbridge-agent", "LICENSES.txt")

Checksums = dict[str, list[str]]


def write_output(out: Path, files: Files) -> None:
    """`files` are put in place in their order, so each should come after those that it needs."""
    out = out.resolve()
    with FileLock(cache_root() / f"output-{digest(str(out))}.lock"):
        written = _read_record(out)
        new = {name: [sha256(content)] for name, content in files.items()}
        either = {name: [*written.get(name, []), *new.get(name, [])] for name in written | new}
        present = {name: _checksum_at(out, name) for name in either}
        if foreign := [name for name in new if present[name] not in [None, *either[name]]]:
            raise BuildError(
                f"{out / foreign[0]} was not written by pywidget, or has been changed since. "
                "Move it away, or build into another folder with --out."
            )
        changed = [name for name in files if [present[name]] != new[name]]
        stale = [name for name in written if name not in new and present[name] in written[name]]
        with _staging(out) as staging:
            for position, name in enumerate(changed):
                (staging / str(position)).write_bytes(files[name])
            with _uninterrupted():
                # Lists both versions, so that after a power cut the next build may replace either.
                _write_record(out, either)
                for position, name in enumerate(changed):
                    (out / name).parent.mkdir(parents=True, exist_ok=True)
                    move(staging / str(position), out / name)
                for name in stale:
                    remove(out / name)
                # Each version of a site's index has a folder of its own.
                for folder in {(out / name).parent for name in stale}:
                    with suppress(OSError):
                        folder.rmdir()
                _write_record(out, new)


def was_built(path: Path) -> bool:
    """Whether a build wrote this file. A copy of a build often lacks the hidden record."""
    in_assets = any(
        (folder / "patchbridge-agent.js").exists() and (folder / "runtime").is_dir()
        for folder in path.parents[:2]
    )
    if in_assets and (path.parent.name == "runtime" or path.name.startswith(_OWN_ASSETS)):
        return True
    with suppress(BuildError):
        return path.name in _read_record(path.parent)
    return False


def _checksum_at(out: Path, name: str) -> str | None:
    """None if the place is free. For what is not a plain file, text that equals no checksum."""
    path = out / name
    if path.resolve() != path or ".." in path.parts or not path.is_relative_to(out):
        return "a link, or a path that leaves the folder"
    if path.is_dir() or any(parent.is_file() for parent in path.parents):
        return "something else is in the way"
    return sha256(path.read_bytes()) if path.exists() else None


def _read_record(out: Path) -> Checksums:
    if not (path := out / _RECORD).exists():
        return {}
    with suppress(ValueError):
        match json.loads(path.read_bytes()):
            case {"version": version, "files": dict(files)} if version == _RECORD_VERSION:
                return files
    raise BuildError(f"{path} is damaged or from a newer pywidget; build into an empty folder.")


def _write_record(out: Path, files: Checksums) -> None:
    draft = out / _STAGING / _RECORD
    record = {"version": _RECORD_VERSION, "files": files}
    draft.write_bytes(json.dumps(record, indent=1, sort_keys=True).encode())
    move(draft, out / _RECORD)


@contextmanager
def _staging(out: Path) -> Iterator[Path]:
    """On the same file system as the output, so that moving a file into place is atomic."""
    (folder := out / _STAGING).mkdir(parents=True, exist_ok=True)
    try:
        yield folder
    finally:
        shutil.rmtree(folder)


@contextmanager
def _uninterrupted() -> Iterator[None]:
    """The renames take a millisecond, and stopping among them would mix two builds."""
    if threading.current_thread() is not threading.main_thread():
        yield
        return
    handlers = {n: signal.signal(n, signal.SIG_IGN) for n in (signal.SIGINT, signal.SIGTERM)}
    try:
        yield
    finally:
        for number, handler in handlers.items():
            signal.signal(number, handler)

"""pywidget.lock, which says exactly which files a project's requirements came to."""

import json
import re
from dataclasses import asdict, dataclass
from pathlib import Path

from pywidget.protocol.json_codec import read

from ..errors import BuildError
from ..windows import move
from .wheels import Package

LOCK_FILE = "pywidget.lock"
_VERSION = 1


@dataclass(frozen=True)
class SandboxLock:
    requirements: tuple[str, ...]
    packages: tuple[Package, ...]


@dataclass(frozen=True)
class Lock:
    abi: str
    """The ABI version of the Pyodide that the wheels are for."""
    requirements: tuple[str, ...]
    packages: tuple[Package, ...]
    sandbox: SandboxLock | None = None


def read_lock(folder: Path) -> Lock | None:
    if not (path := folder / LOCK_FILE).exists():
        return None
    damaged = BuildError(
        f"{LOCK_FILE} is damaged or from a newer pywidget; restore it, "
        "or delete it to resolve the requirements afresh."
    )
    try:
        lock = read(Lock, written := json.loads(path.read_bytes()))
    except ValueError as error:
        raise damaged from error
    packages = lock.packages + (lock.sandbox.packages if lock.sandbox else ())
    # A hash becomes the name of a folder in the cache, so it must not be a path.
    hashed = all(re.fullmatch("[0-9a-f]{64}", each.sha256) for each in packages)
    # These go into a requirements file, where other text could be an option.
    words = (
        word for each in packages if each.source == "index" for word in (each.name, each.version)
    )
    plain = all(re.fullmatch(r"\w[\w.+!-]*", word) for word in words)
    if written.get("version") != _VERSION or not (hashed and plain):
        raise damaged
    return lock


def write_lock(folder: Path, lock: Lock) -> None:
    draft = folder / f".{LOCK_FILE}"
    parts = {key: part for key, part in asdict(lock).items() if part is not None}
    draft.write_bytes(json.dumps({"version": _VERSION, **parts}, indent=2).encode() + b"\n")
    move(draft, folder / LOCK_FILE)

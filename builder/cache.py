"""The per-user cache of everything that is slow to fetch or to make."""

import hashlib
import os
import shutil
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from filelock import FileLock
from platformdirs import user_cache_path

from .windows import move

_KEEP_UNUSED_SECONDS = 90 * 24 * 3600


def cache_root() -> Path:
    root = Path(os.environ.get("PYWIDGET_CACHE") or user_cache_path("pywidget")).absolute()
    root.mkdir(parents=True, exist_ok=True)
    return root


def sha256(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def digest(*parts: bytes | str) -> str:
    # A path can have bytes that are not UTF-8.
    encoded = (p.encode(errors="surrogateescape") if isinstance(p, str) else p for p in parts)
    hashes = (hashlib.sha256(part).digest() for part in encoded)
    return hashlib.sha256(b"".join(hashes)).hexdigest()[:16]


def is_cached(kind: str, key: str) -> bool:
    return (_folder_for(kind) / key).is_dir()


def cached(kind: str, key: str, fill: Callable[[Path], None]) -> Path:
    """The folder for `key`, made by `fill` if need be. It exists only once it is complete."""
    parent = _folder_for(kind)
    parent.mkdir(exist_ok=True)
    folder, partial = parent / key, parent / "partial"
    # Without the lock, which another build can hold for a minute while it fills another folder.
    with suppress(FileNotFoundError):
        os.utime(folder)
        return folder
    with FileLock(parent / "lock"):
        if not folder.is_dir():
            shutil.rmtree(partial, ignore_errors=True)
            partial.mkdir()
            fill(partial)
            move(partial, folder)
            _evict(parent)
    return folder


def _folder_for(kind: str) -> Path:
    return cache_root() / f"pywidget-{kind}"


def _evict(parent: Path) -> None:
    for entry in parent.iterdir():
        if entry.is_dir() and time.time() - entry.stat().st_mtime > _KEEP_UNUSED_SECONDS:
            shutil.rmtree(entry.rename(parent / "partial"))

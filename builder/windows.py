"""What has to be done another way on Windows."""

import os
import shlex
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

IS_WINDOWS = os.name == "nt"

_RETRY_SECONDS = (0.05, 0.1, 0.25, 0.5, 1, 2, 4)


def quoted(path: Path) -> str:
    """For a command that the user is to paste. cmd.exe takes a single quote as part of the name."""
    text = shlex.quote(path.as_posix())
    return f'"{path}"' if IS_WINDOWS and text.startswith("'") else text


def move(source: Path, target: Path) -> None:
    _patiently(lambda: source.replace(target))


def remove(file: Path) -> None:
    _patiently(file.unlink)


def _patiently(change: Callable[[], object]) -> None:
    """Windows refuses while a server or a virus scanner has one of the files open."""
    for seconds in _RETRY_SECONDS if IS_WINDOWS else ():
        with suppress(PermissionError):
            change()
            return
        time.sleep(seconds)
    change()

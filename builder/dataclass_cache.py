"""Keeps the methods that `dataclasses` compiles, as Python keeps a module's bytecode.

Compiling them is a quarter of the time that the terminal's agent takes to start. A Python whose
`dataclasses` no longer calls `exec` only loses that saving.
"""

import dataclasses
import marshal
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from importlib.util import cache_from_source
from pathlib import Path
from types import CodeType
from typing import Any


@contextmanager
def reusing_dataclass_methods() -> Iterator[None]:
    """Goes round imports. The methods are kept by their source, so none can be out of date."""
    file = Path(cache_from_source(__file__)).with_suffix(".methods")
    kept = _read(file)
    used: dict[str, CodeType] = {}

    def run(source: str, *namespaces: dict[str, Any]) -> None:
        code = used.get(source) or kept.get(source) or compile(source, "<string>", "exec")
        used[source] = code
        exec(code, *namespaces)

    vars(dataclasses)["exec"] = run
    try:
        yield
    finally:
        del vars(dataclasses)["exec"]
    if used.keys() - kept.keys() and not sys.dont_write_bytecode:
        _write(file, used)


def _read(file: Path) -> dict[str, CodeType]:
    try:
        return dict(marshal.loads(file.read_bytes()))
    except (OSError, EOFError, ValueError, TypeError):
        return {}


def _write(file: Path, methods: dict[str, CodeType]) -> None:
    """In one step, since another process may be reading. The folder may be read-only."""
    partial = file.with_suffix(f".{os.getpid()}")
    with suppress(OSError):
        file.parent.mkdir(parents=True, exist_ok=True)
        partial.write_bytes(marshal.dumps(methods))
        partial.replace(file)

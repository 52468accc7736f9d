"""The project that `pywidget init` writes."""

import os
from pathlib import Path

from ..errors import BuildError
from ..templating import render

_FILES = ("pywidget.toml", "tools.py", "script.py", "test_tools.py")
_IGNORED = "dist/\n.env\n__pycache__/\n"


def write_starter(folder: Path) -> None:
    if taken := [name for name in _FILES if os.path.lexists(folder / name)]:
        raise BuildError(f"{folder / taken[0]} exists already, so nothing was written.")
    folder.mkdir(parents=True, exist_ok=True)
    for name in _FILES:
        (folder / name).write_text(render(f"starter/{name}"), encoding="utf-8")
    if not os.path.lexists(folder / ".gitignore"):
        (folder / ".gitignore").write_text(_IGNORED, encoding="utf-8")

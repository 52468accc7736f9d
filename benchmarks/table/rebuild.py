"""A build after one tool has been edited, beside a build with an empty cache."""

import os
import shutil
import time
from pathlib import Path

from tests.support.builds import pywidget

from ..harness import OURS, Figure, Lab, Readings, Target, require
from ..harness.published import PROJECT

REBUILD = Figure("A rebuild after editing one tool", "s", Target("a tenth, about 2 s", ratio=0.1))
EDITS = 3


def measure(lab: Lab) -> Readings:
    for _ in lab.runs:
        folder = lab.new_folder()
        shutil.copytree(PROJECT, folder / "project")
        first = _build(folder, "Double a number.")
        for edit in range(EDITS):
            yield REBUILD.of(OURS, _build(folder, f"Double a number, edit {edit}."))
        yield REBUILD.of("the first build", first)


def _build(folder: Path, description: str) -> float:
    source = (PROJECT / "tools.py").read_text(encoding="utf-8")
    edited = source.replace("Twice a number.", description)
    (folder / "project/tools.py").write_text(edited, encoding="utf-8")
    env = os.environ | {"PYWIDGET_CACHE": str(folder / "cache")}
    started = time.perf_counter()
    process = pywidget("build", "project", cwd=folder, env=env)
    seconds = time.perf_counter() - started
    require(process.returncode == 0, process.stderr[-500:])
    entry = (folder / "dist/assets/patchbridge-agent.js").read_text(encoding="utf-8")
    require(description in entry, "the edit is not in the build")
    return seconds

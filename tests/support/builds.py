"""Runs the real `pywidget` command."""

import subprocess
import sys
from pathlib import Path

REPOSITORY = Path(__file__).parents[2]
PYWIDGET = str(Path(sys.executable).with_name("pywidget"))


def pywidget(*arguments, **options):
    command = [PYWIDGET, *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True, check=False, **options)


def build(project, out):
    result = pywidget("build", project, "--out", out)
    assert result.returncode == 0, result.stderr
    return Path(out)

"""Runs the real `pywidget` command."""

import gzip
import io
import subprocess
import sys
import zipfile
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


def contents(folder):
    files = (path for path in folder.rglob("*") if path.is_file())
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in files}


def pack(dist, role):
    """The files inside one of a build's packs."""
    [path] = (dist / "assets/runtime").glob(f"{role}-*.pack")
    with zipfile.ZipFile(io.BytesIO(gzip.decompress(path.read_bytes()))) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def refusal(*arguments, **options):
    """The message with which a command fails. A user's mistake never gets a traceback."""
    result = pywidget(*arguments, **options)
    assert result.returncode != 0
    assert "Traceback" not in result.stderr
    return result.stderr


A_TOOL = '''
from pywidget import tool

@tool(read_only=True)
def answer() -> int:
    """The answer."""
    return 42
'''

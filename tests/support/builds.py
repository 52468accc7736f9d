"""Runs the real `pywidget` command."""

import gzip
import io
import subprocess
import sys
import zipfile
from pathlib import Path

from builder.toolchain.node import NODE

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


def unpacked(content):
    """A pack's content. Node has Zstandard, which Python has only from 3.14."""
    if content.startswith(b"\x1f\x8b"):
        return gzip.decompress(content)
    script = "process.stdin.pipe(zlib.createZstdDecompress()).pipe(process.stdout)"
    command = [NODE, "--eval", f"void {script}"]
    return subprocess.run(command, input=content, capture_output=True, check=True).stdout


def _members(path):
    with zipfile.ZipFile(io.BytesIO(unpacked(path.read_bytes()))) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def pack(dist, role):
    """The files inside one of a build's packs."""
    [path] = (dist / "assets/runtime").glob(f"{role}-*.pack")
    return _members(path)


def library(dist):
    """The files that the tools' worker can have, beside those of the agent's pack."""
    pieces = dist.glob("assets/runtime/library-*/*")
    return {name: content for piece in pieces for name, content in _members(piece).items()}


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

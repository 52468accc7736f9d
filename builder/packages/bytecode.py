"""Compiles Python to the bytecode of the browser's version, beginning with the standard library."""

from pathlib import Path
from tempfile import TemporaryDirectory

from ..archives import Files, as_zip, read_folder, read_zip
from ..cache import cached, digest
from ..progress import step
from ..toolchain import BUILDER, Toolchain


def recipe_key(toolchain: Toolchain) -> str:
    """A cache key that changes with the toolchain, and with our code that shapes its output."""
    recipes = (
        "archives.py",
        "packages/bytecode.py",
        "packages/libraries.py",
        "packs/agent.py",
        "packs/internals.py",
        "packs/zstd.py",
    )
    sources = [(BUILDER / name).read_bytes() for name in recipes]
    return digest(toolchain.key, *sources, *read_folder(BUILDER, "pyodide_steps/*.py").values())


def standard_sources(toolchain: Toolchain) -> Files:
    return read_zip(toolchain.package("pyodide") / "python_stdlib.zip")


def standard_library(toolchain: Toolchain) -> Path:
    """The build's own steps use it too. With Pyodide's, which is source, each would spend seconds
    on its imports."""

    def fill(folder: Path) -> None:
        with step("Compiling the standard library (first build only)"):
            files = _rewritten(toolchain, standard_sources(toolchain), "compile.py", None)
            (folder / "library.zip").write_bytes(as_zip(files))

    return cached("stdlib", recipe_key(toolchain), fill) / "library.zip"


def compiled(toolchain: Toolchain, files: Files, script: str = "compile.py") -> Files:
    return _rewritten(toolchain, files, script, standard_library(toolchain))


def _rewritten(toolchain: Toolchain, files: Files, script: str, library: Path | None) -> Files:
    with TemporaryDirectory() as scratch:
        archive = Path(scratch, "files.zip")
        archive.write_bytes(as_zip(files))
        toolchain.run_in_pyodide(script, archive.parent, None, library)
        return read_zip(archive)

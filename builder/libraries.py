"""Python libraries for the browser: resolved by micropip, and compiled to bytecode."""

import os
import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

from .archives import Files, as_zip, read_folder, read_zip
from .cache import cached, digest
from .errors import BuildError
from .progress import step
from .toolchain import HERE, Toolchain

_LOCK_LINE = re.compile(r"^(\S+)==(\S+) --hash=sha256:(\w+)$", re.MULTILINE)


def recipe_key(toolchain: Toolchain) -> str:
    """Changes with the tools, or with the code that decides what they make."""
    sources = [(HERE / name).read_bytes() for name in ("archives.py", "libraries.py", "payload.py")]
    return digest(toolchain.key, *sources, *read_folder(HERE, "inside/*.py").values())


def standard_library(toolchain: Toolchain) -> Path:
    def fill(folder: Path) -> None:
        with step("Compiling the standard library (first build only)"):
            sources = read_zip(toolchain.package("pyodide") / "python_stdlib.zip")
            (folder / "library.zip").write_bytes(as_zip(compiled(toolchain, sources)))

    return cached("stdlib", recipe_key(toolchain), fill) / "library.zip"


def agent_libraries(toolchain: Toolchain) -> Path:
    pins = _LOCK_LINE.findall((HERE / "locks" / "agent.txt").read_text(encoding="utf-8"))
    requirements = [f"{name}=={version}" for name, version, _ in pins]
    hashes = {name: sha256 for name, _, sha256 in pins}
    return libraries(toolchain, requirements, "the agent's libraries", hashes)


def libraries(
    toolchain: Toolchain,
    requirements: Sequence[str],
    what: str,
    hashes: Mapping[str, str] | None = None,
) -> Path:
    """A zip of what site-packages would hold."""

    def fill(folder: Path) -> None:
        with step(f"Resolving {what}"), TemporaryDirectory() as scratch:
            job = {"requirements": requirements, "index": os.environ.get("PIP_INDEX_URL")}
            found = toolchain.run_in_pyodide("resolve.py", Path(scratch), job)["hashes"]
            if hashes and found != hashes:
                changed = sorted({name for name, _ in found.items() ^ hashes.items()})
                raise BuildError(f"The index served other files than the pinned ones: {changed}.")
            installed = read_folder(Path(scratch, "site"), "**/*")
            (folder / "library.zip").write_bytes(as_zip(compiled(toolchain, installed)))

    key = digest(recipe_key(toolchain), repr(hashes), *sorted(requirements))
    return cached("libraries", key, fill) / "library.zip"


def compiled(toolchain: Toolchain, files: Files) -> Files:
    with TemporaryDirectory() as scratch:
        archive = Path(scratch, "files.zip")
        archive.write_bytes(as_zip(files))
        toolchain.run_in_pyodide("compile.py", archive.parent, None)
        return read_zip(archive)

"""The files of packages for the browser: chosen by micropip, and kept in the cache by hash."""

import os
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, Literal

from .archives import Files
from .cache import cached, is_cached, sha256
from .errors import BuildError
from .toolchain import Toolchain


@dataclass(frozen=True, order=True)
class Package:
    name: str
    version: str
    source: Literal["index", "pyodide", "project"]
    file: str
    sha256: str


class UnresolvedError(BuildError):
    def __init__(self, reason: str, names: list[str]) -> None:
        super().__init__(f"The requirements cannot be installed for the browser: {reason}")
        self.names = names
        """From the package that is at fault to the requirement that needs it."""


def canonical(name: str) -> str:
    return re.sub(r"[-_.]+", "-", name).lower()


def resolve(
    toolchain: Toolchain,
    requirements: Sequence[str],
    local: Files | None = None,
    distribution: Mapping[str, Any] | None = None,
    constraints: Sequence[str] = (),
) -> tuple[list[Package], list[str]]:
    """The wheels that it chose, and the names that it leaves to Pyodide's distribution."""
    job = {"distribution": distribution or {}, "constraints": constraints}
    return _run_micropip(toolchain, requirements, local or {}, job)


def fetch_from_index(toolchain: Toolchain, packages: Iterable[Package]) -> None:
    if wanted := [package for package in packages if not is_kept(package)]:
        _run_micropip(toolchain, [], {}, {"files": {each.name: each.file for each in wanted}})
    if changed := [package.file for package in wanted if not is_kept(package)]:
        raise BuildError(f"The index served other bytes than the locked ones for {changed[0]}.")


def is_kept(package: Package) -> bool:
    return is_cached("wheels", package.sha256)


def keep(content: bytes) -> None:
    def fill(folder: Path) -> None:
        (folder / "wheel").write_bytes(content)

    cached("wheels", sha256(content), fill)


def kept(package: Package) -> Path:
    def missing(folder: Path) -> None:
        raise BuildError(f"{package.file} has just left the cache; build again.")

    return cached("wheels", package.sha256, missing) / "wheel"


def _run_micropip(
    toolchain: Toolchain, requirements: Sequence[str], local: Files, settings: dict[str, Any]
) -> tuple[list[Package], list[str]]:
    paths = {Path(path).name: path for path in local}
    with TemporaryDirectory() as scratch:
        (folder := Path(scratch, "wheels")).mkdir()
        for file, path in paths.items():
            (folder / file).write_bytes(local[path])
        job: dict[str, Any] = {
            # The project's own come first, so that none of them is looked for on the index.
            "requirements": [*(f"emfs:/job/wheels/{file}" for file in paths), *requirements],
            "index": os.environ.get("PIP_INDEX_URL"),
            "distribution": {},
            "constraints": [],
            "files": {},
        }
        result = toolchain.run_in_pyodide("resolve.py", folder.parent, job | settings)
        if "problem" in result:
            raise UnresolvedError(result["problem"], result["failed"])
        packages = set()
        for name, version, file, promised in result["wheels"]:
            found = sha256(content := (folder / file).read_bytes())
            if promised not in (None, found):
                raise BuildError(f"{file} does not have the hash that its index gives.")
            keep(content)
            source: Literal["index", "project"] = "project" if file in paths else "index"
            packages.add(Package(canonical(name), version, source, paths.get(file, file), found))
    return sorted(packages), result["distributed"]

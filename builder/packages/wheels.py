"""The files of packages for the browser: found by micropip and pip, kept in the cache by hash."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, Literal

from ..archives import Files
from ..cache import cached, is_cached, sha256
from ..errors import BuildError
from ..toolchain import Toolchain
from ..toolchain.downloads import Download, download_pinned, without_secrets
from .bytecode import standard_library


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
        """The package at fault first, then each one that needs it, up to the requirement."""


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
    local = local or {}
    paths = {Path(path).name: path for path in local}
    with TemporaryDirectory() as scratch:
        (folder := Path(scratch, "wheels")).mkdir()
        for file, path in paths.items():
            (folder / file).write_bytes(local[path])
        download = Download(folder, Path(scratch, "log"), *toolchain.target)
        job = {
            # The project's own come first, so that none of them is looked for on the index.
            "requirements": [*(f"emfs:/job/wheels/{file}" for file in paths), *requirements],
            "pip": download.job,
            "distribution": distribution or {},
            "constraints": constraints,
        }
        result = toolchain.run_in_pyodide(
            "resolve.py", folder.parent, job, standard_library(toolchain)
        )
        if "problem" in result:
            if result["pip"] and (failure := download.explain_failure(*result["pip"])):
                raise UnresolvedError(failure, [])
            raise UnresolvedError(without_secrets(result["problem"]), result["failed"])
        packages = set()
        for name, version, file in result["wheels"]:
            cache_wheel(content := (folder / file).read_bytes())
            source: Literal["index", "project"] = "project" if file in paths else "index"
            place = paths.get(file, file)
            packages.add(Package(canonical(name), version, source, place, sha256(content)))
    return sorted(packages), result["distributed"]


def fetch_from_index(toolchain: Toolchain, packages: Iterable[Package]) -> None:
    """By hash, since a release can gain another wheel later."""
    if not (wanted := [package for package in packages if not is_wheel_cached(package)]):
        return
    pins = "".join(f"{each.name}=={each.version} --hash=sha256:{each.sha256}\n" for each in wanted)
    with TemporaryDirectory() as scratch:
        for wheel in download_pinned(pins, Path(scratch), *toolchain.target):
            cache_wheel(wheel.read_bytes())


def is_wheel_cached(package: Package) -> bool:
    return is_cached("wheels", package.sha256)


def cache_wheel(content: bytes) -> None:
    def fill(folder: Path) -> None:
        (folder / "wheel").write_bytes(content)

    cached("wheels", sha256(content), fill)


def cached_wheel(package: Package) -> Path:
    def missing(folder: Path) -> None:
        raise BuildError(f"{package.file} has just left the cache; build again.")

    return cached("wheels", package.sha256, missing) / "wheel"

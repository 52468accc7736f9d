"""A project's requirements as exact files: those of its lock, or newly resolved and locked."""

import re
from collections.abc import Sequence
from contextlib import suppress

from pywidget.hosts.cpython.settings import SETTINGS_FILE

from ..cache import sha256
from ..errors import BuildError
from ..progress import console, step
from ..project import Project
from ..toolchain import Toolchain
from .distribution import Distribution, official_listing, official_setting
from .lockfile import LOCK_FILE, Lock, read_lock, write_lock
from .wheels import Package, UnresolvedError, cache_wheel, fetch_from_index, resolve


def locked_packages(toolchain: Toolchain, project: Project) -> Sequence[Package]:
    """All of them are in the cache when this returns."""
    distribution = Distribution(toolchain, project)
    abi = official_listing(toolchain)["info"]["abi_version"]
    wanted = tuple(sorted({*project.requirements, *project.wheels}))
    lock = old = read_lock(project.folder)
    if not (lock and (lock.abi, lock.requirements) == (abi, wanted) and _has_wheels(lock, project)):
        with step(f"Resolving {', '.join(wanted)}"):
            lock = Lock(abi, wanted, _resolve(distribution, old.packages if old else ()))
    for content in project.wheels.values():
        cache_wheel(content)
    fetch_from_index(toolchain, [each for each in lock.packages if each.source == "index"])
    for package in lock.packages:
        if package.source == "pyodide":
            distribution.fetch(package)
    if lock != old:
        write_lock(project.folder, lock)
        console.print(f"Wrote {LOCK_FILE}. Commit it, and every build gets the same packages.")
    return lock.packages


def _has_wheels(lock: Lock, project: Project) -> bool:
    locked = {each.file: each.sha256 for each in lock.packages if each.source == "project"}
    return locked == {file: sha256(content) for file, content in project.wheels.items()}


def _resolve(distribution: Distribution, earlier: Sequence[Package]) -> tuple[Package, ...]:
    toolchain, project = distribution.toolchain, distribution.project

    def attempt(constraints: list[str]) -> tuple[Package, ...]:
        wheels, names = resolve(
            toolchain, project.requirements, project.wheels, distribution.packages, constraints
        )
        distributed = distribution.with_dependencies(names, {wheel.name for wheel in wheels})
        return tuple(sorted([*wheels, *distributed]))

    # A new requirement does not upgrade the others, unless it has to.
    if pins := [f"{each.name}=={each.version}" for each in earlier if each.source == "index"]:
        with suppress(UnresolvedError):
            return attempt(pins)
    try:
        return attempt([])
    except UnresolvedError as error:
        place = f"{SETTINGS_FILE}, line {_line_of(project, error.names)}"
        raise BuildError(f"{place}: {error}{_advice(distribution, error.names)}") from error


def _line_of(project: Project, names: list[str]) -> int:
    text = (project.folder / SETTINGS_FILE).read_text(encoding="utf-8-sig")
    key = re.search(r"""(?m)^[ \t"']*requirements["']?\s*=""", text)
    position = key.start() if key else 0
    if names:
        pattern = re.compile(f"[\"']{names[-1].replace('-', '[-_.]')}(?![\\w.-])", re.IGNORECASE)
        position = found.start() if (found := pattern.search(text, position)) else position
    return text.count("\n", 0, position) + 1


def _advice(distribution: Distribution, names: list[str]) -> str:
    if not names:
        return ""
    known = official_listing(distribution.toolchain)["packages"]
    name = next((name for name in reversed(names) if name in known), None)
    if name and not distribution.location:
        return (
            f" Pyodide's own distribution has {name} {known[name]['version']}; to use it, "
            f"set {official_setting(distribution.toolchain)}."
        )
    return " A package needs a wheel that is pure Python or built for WebAssembly."

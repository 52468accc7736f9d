"""A project's requirements as exact files: those of its lock, or newly resolved and locked."""

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any

from pywidget.hosts.cpython.settings import SETTINGS_FILE

from ..cache import sha256
from ..errors import BuildError
from ..progress import console, step
from ..project import Project
from ..toolchain import Toolchain
from .distribution import Distribution, official_listing
from .lockfile import LOCK_FILE, Lock, SandboxLock, read_lock, write_lock
from .wheels import Package, UnresolvedError, cache_wheel, fetch_from_index, resolve


def locked_packages(toolchain: Toolchain, project: Project) -> Sequence[Package]:
    """All of them are in the cache when this returns."""
    distribution = Distribution(toolchain, project)
    abi = official_listing(toolchain)["info"]["abi_version"]
    wanted = tuple(sorted({*project.requirements, *project.wheels}))
    lock = old = read_lock(project.folder)
    sandbox = old.sandbox if old and old.abi == abi else None
    if not (lock and (lock.abi, lock.requirements) == (abi, wanted) and _has_wheels(lock, project)):
        with step(f"Resolving {', '.join(wanted)}"):
            lock = Lock(abi, wanted, _resolve(distribution, old.packages if old else ()), sandbox)
    for content in project.wheels.values():
        cache_wheel(content)
    _fetch(distribution, lock.packages)
    _update(project, old, lock)
    return lock.packages


def locked_for_sandbox(
    toolchain: Toolchain, project: Project, requirements: Sequence[str], defaults: Sequence[Package]
) -> Sequence[Package]:
    """Resolved apart from the tools', since they run apart, and if possible beside `defaults`."""
    alone = replace(project, requirements=list(requirements), wheels={})
    distribution = Distribution(toolchain, alone)
    abi = official_listing(toolchain)["info"]["abi_version"]
    wanted = tuple(sorted(set(requirements)))
    old = read_lock(project.folder)
    lock = old if old and old.abi == abi else Lock(abi, (), ())
    if not ((sandbox := lock.sandbox) and sandbox.requirements == wanted):
        with step(f"Resolving {', '.join(wanted)}"):
            earlier = {
                each.name: each for each in (*defaults, *(sandbox.packages if sandbox else ()))
            }
            sandbox = SandboxLock(wanted, _resolve(distribution, [*earlier.values()]))
    _fetch(distribution, sandbox.packages)
    _update(project, old, replace(lock, sandbox=sandbox))
    return sandbox.packages


def _fetch(distribution: Distribution, packages: Sequence[Package]) -> None:
    fetch_from_index(distribution.toolchain, [each for each in packages if each.source == "index"])
    for package in packages:
        if package.source == "pyodide":
            distribution.fetch(package)


def _update(project: Project, old: Lock | None, lock: Lock) -> None:
    if lock != old:
        write_lock(project.folder, lock)
        console.print(f"Wrote {LOCK_FILE}. Commit it, and every build gets the same packages.")


def _has_wheels(lock: Lock, project: Project) -> bool:
    locked = {each.file: each.sha256 for each in lock.packages if each.source == "project"}
    return locked == {file: sha256(content) for file, content in project.wheels.items()}


def _resolve(distribution: Distribution, earlier: Sequence[Package]) -> tuple[Package, ...]:
    toolchain, project = distribution.toolchain, distribution.project

    def among(offered: dict[str, Any], constraints: list[str]) -> tuple[Package, ...]:
        wheels, names = resolve(
            toolchain, project.requirements, project.wheels, offered, constraints
        )
        distributed = distribution.with_dependencies(names, {wheel.name for wheel in wheels})
        return tuple(sorted([*wheels, *distributed]))

    def attempt(constraints: list[str]) -> tuple[Package, ...]:
        # A build goes to Pyodide's own site only for what the index lacks.
        if not distribution.chosen:
            try:
                return among({}, constraints)
            except UnresolvedError as error:
                if distribution.packages.keys().isdisjoint(error.names):
                    raise
        return among(distribution.packages, constraints)

    # A new requirement does not upgrade the others, unless it has to.
    if pins := [f"{each.name}=={each.version}" for each in earlier if each.source == "index"]:
        with suppress(UnresolvedError):
            return attempt(pins)
    try:
        return attempt([])
    except UnresolvedError as error:
        place = f"{SETTINGS_FILE}, line {_line_of(project, error.names)}"
        advice = " A package needs a wheel that is pure Python or built for WebAssembly."
        raise BuildError(f"{place}: {error}{advice * bool(error.names)}") from error


def _line_of(project: Project, names: list[str]) -> int:
    text = (project.folder / SETTINGS_FILE).read_text(encoding="utf-8-sig")
    key = re.search(r"""(?m)^[ \t"']*requirements["']?\s*=""", text)
    position = key.start() if key else 0
    if names:
        pattern = re.compile(f"[\"']{names[-1].replace('-', '[-_.]')}(?![\\w.-])", re.IGNORECASE)
        position = found.start() if (found := pattern.search(text, position)) else position
    return text.count("\n", 0, position) + 1

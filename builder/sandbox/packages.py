"""The packages of a sandbox. Each is a pack of its own, so a visitor fetches only what is used."""

import re
import zipfile
from dataclasses import dataclass
from pathlib import Path

from pywidget.hosts.browser.tools_worker import SHARED_LIBRARIES
from pywidget.sandbox import catalogue

from ..archives import as_pack, read_zip
from ..cache import cached, digest
from ..packages.distribution import Distribution, official_listing
from ..packages.libraries import libraries, own_packages
from ..packages.requirements import locked_for_sandbox
from ..packages.wheels import Package, canonical
from ..project import Project
from ..toolchain import Toolchain

_NAME = re.compile(r"[\w.-]+")
_REQUIRED = re.compile(r"^Requires-Dist: *([\w.-]+)(?!.*\bextra *==)", re.MULTILINE)
_MODULE = re.compile(r"(\w+)(/.*|\.[^/]*)?\.(pyc|py|so)")
_OFFERED = {"numpy", "openpyxl", "pypdf"}


@dataclass(frozen=True)
class Offered:
    listing: catalogue.Package
    library: Path
    pack: bytes


def offered_packages(toolchain: Toolchain, project: Project) -> list[Offered]:
    packages, named = own_packages("files"), _OFFERED
    if sandbox := project.settings.sandbox:
        packages += own_packages("sandbox") + own_packages("zones")
        if requirements := [each.strip() for each in sandbox.requirements]:
            packages += locked_for_sandbox(toolchain, project, requirements, packages)
            named = named | {canonical(m[0]) for m in map(_NAME.match, requirements) if m}
    # The project's own version of a package takes the place of ours.
    by_name = {each.name: each for each in packages}
    offered = []
    for name, package in sorted(by_name.items()):
        library = libraries(toolchain, [package])
        modules, needs = _contents(library)
        needs |= _needs_in_distribution(toolchain, project, package)
        listing = catalogue.Package(
            name,
            f"package-{name}",
            tuple(sorted(modules)),
            tuple(sorted(needs & by_name.keys())),
            name in named,
        )
        offered.append(Offered(listing, library, _packed(library)))
    return offered


def _contents(library: Path) -> tuple[set[str], set[str]]:
    """Its top-level modules, and the packages that it requires."""
    with zipfile.ZipFile(library) as archive:
        names = [name for name in archive.namelist() if not name.startswith(SHARED_LIBRARIES)]
        metadata = [name for name in names if re.fullmatch(r"[^/]+\.dist-info/METADATA", name)]
        text = "\n".join(archive.read(name).decode() for name in metadata)
    modules = {found[1] for found in map(_MODULE.fullmatch, names) if found}
    return modules, set(map(canonical, _REQUIRED.findall(text)))


def _needs_in_distribution(toolchain: Toolchain, project: Project, package: Package) -> set[str]:
    """Only its listing names the shared libraries that a package links to."""
    if package.source != "pyodide":
        return set()
    # The toolchain's listing first, so that a locked build whose files are cached needs no mirror.
    entry = official_listing(toolchain)["packages"].get(package.name, {})
    if entry.get("sha256") != package.sha256:
        entry = Distribution(toolchain, project).packages.get(package.name, {})
    return set(map(canonical, entry.get("depends", ())))


def _packed(library: Path) -> bytes:
    def fill(folder: Path) -> None:
        # Test suites are half of numpy.
        files = {name: code for name, code in read_zip(library).items() if "/tests/" not in name}
        (folder / "pack").write_bytes(as_pack(files))

    return (
        cached("packs", digest("without tests", library.parent.name), fill) / "pack"
    ).read_bytes()

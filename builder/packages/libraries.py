"""Python libraries for the browser: unpacked from their wheels, and compiled to bytecode."""

import re
from collections.abc import Sequence
from pathlib import Path

from pywidget.hosts.browser.tools_worker import SHARED_LIBRARIES

from ..archives import Files, as_zip, read_zip
from ..cache import cached, digest
from ..progress import step
from ..toolchain import BUILDER, Toolchain
from .bytecode import compiled, recipe_key
from .wheels import Package, cached_wheel, fetch_from_index

_LOCK_LINE = re.compile(r"^(\S+)==(\S+) --hash=sha256:(\w+)$", re.MULTILINE)
_SITE_PREFIX = re.compile(r"^[^/]+\.data/(purelib|platlib)/")
_NOT_INSTALLED = re.compile(r"\.dist-info/RECORD$|__pycache__/|^[^/]+\.data/(scripts|headers)/")


def own_packages(lock: str) -> list[Package]:
    pins = _LOCK_LINE.findall((BUILDER / "locks" / f"{lock}.txt").read_text(encoding="utf-8"))
    return [Package(name, version, "index", name, sha) for name, version, sha in pins]


def own_sources(toolchain: Toolchain, lock: str) -> Files:
    fetch_from_index(toolchain, packages := own_packages(lock))
    return {name: code for each in packages for name, code in read_zip(cached_wheel(each)).items()}


def own_libraries(toolchain: Toolchain, lock: str) -> Path:
    packages = own_packages(lock)

    def fill(folder: Path) -> None:
        with step(f"Fetching the libraries for the {lock} (first build only)"):
            fetch_from_index(toolchain, packages)
            _install(toolchain, packages, folder)

    return cached("libraries", digest(recipe_key(toolchain), repr(packages)), fill) / "library.zip"


def libraries(toolchain: Toolchain, packages: Sequence[Package]) -> Path:
    """A zip of what site-packages would hold."""

    def fill(folder: Path) -> None:
        with step(f"Compiling {', '.join(package.name for package in packages)}"):
            fetch_from_index(toolchain, [each for each in packages if each.source == "index"])
            _install(toolchain, packages, folder)

    key = digest(recipe_key(toolchain), *(package.sha256 for package in packages))
    return cached("libraries", key, fill) / "library.zip"


def _install(toolchain: Toolchain, packages: Sequence[Package], folder: Path) -> None:
    files: Files = {}
    for package in packages:
        for name, content in read_zip(cached_wheel(package)).items():
            if package.file.endswith(".zip"):
                files[f"{SHARED_LIBRARIES}/{name}"] = content
            elif not _NOT_INSTALLED.search(name):
                files[_SITE_PREFIX.sub("", name)] = content
    (folder / "library.zip").write_bytes(as_zip(compiled(toolchain, files)))

"""The packs that the two workers load."""

import gzip
import json
import zipfile
from dataclasses import dataclass
from io import BytesIO
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import pywidget
from pywidget.hosts.browser.packs import AGENT_PACKS
from pywidget.hosts.browser.tools_worker import OWN_LIBRARIES

from .archives import Files, as_pack, as_zip, read_folder, read_zip
from .cache import cached, digest
from .config import Project
from .errors import BuildError
from .libraries import (
    compiled,
    libraries,
    own_libraries,
    recipe_key,
    standard_library,
    standard_sources,
)
from .progress import step
from .requirements import locked_packages
from .start_pack import for_quick_start
from .time_zones import lacks_time_zones
from .toolchain import Toolchain

_CPYTHON_ONLY = ("pywidget/hosts/cpython/", "pywidget/hosts/terminal/", "pywidget/gateway/")
_CODE_AND_ITS_NOTES = (".pyc", ".pyi", ".so", ".typed")


@dataclass(frozen=True)
class Payload:
    packs: Files
    """By role: those of AGENT_PACKS, tools, project, requirements."""
    tools: list[Any]
    script: list[str] | None
    libraries: list[Path]
    """Zips of the third-party packages inside, for their licences."""


def build_payload(toolchain: Toolchain, project: Project) -> Payload:
    sites = [own_libraries(toolchain, worker) for worker in ("agent", "tools")]
    packs = _own_packs(toolchain, *sites)
    if not project.has_python:
        del packs["tools"]
        return Payload(packs, [], None, sites[:1])
    entry = json.dumps({"tools": project.tools, "script": project.script}).encode()
    files = {f"files/{name}": content for name, content in project.files.items()}
    packs["project"] = as_pack({"entry.json": entry, **files})
    required = []
    if project.requirements or project.wheels:
        required.append(libraries(toolchain, locked_packages(toolchain, project)))
    if lacks_time_zones(project.files, _merged(required)):
        required.append(own_libraries(toolchain, "zones"))
    if required:
        packs["requirements"] = _packed(required)
    described = _describe(toolchain, project, packs)
    return Payload(packs, described["tools"], described["script"], sites + required)


def _own_packs(toolchain: Toolchain, site: Path, tools_site: Path) -> Files:
    package = read_folder(Path(pywidget.__file__).parent.parent, "pywidget/**/*.py")
    sources = {name: code for name, code in package.items() if not name.startswith(_CPYTHON_ONLY)}
    stdlib = standard_library(toolchain)

    def fill(folder: Path) -> None:
        with step("Compiling the agent"), TemporaryDirectory() as scratch:
            own, standard, third_party = (
                compiled(toolchain, sources),
                *map(read_zip, (stdlib, site)),
            )
            with zipfile.ZipFile(BytesIO(as_zip(own | third_party))) as archive:
                archive.extractall(Path(scratch, "site"))
            imported: dict[str, list[str]] = {}
            # Each later pack in a fresh interpreter, since a visitor may load only that one.
            first, *later = AGENT_PACKS
            for role in later:
                job = {name: AGENT_PACKS[name] for name in (first, role)}
                imported |= toolchain.run_in_pyodide("survey.py", Path(scratch), job, stdlib)
            everything = own | standard | third_party
            for role, names in imported.items():
                files = {name: everything[name] for name in names}
                files |= _data_files(third_party, names)
                if role == first:
                    files = for_quick_start(toolchain, files, standard_sources(toolchain) | sources)
                (folder / role).write_bytes(as_pack(files))
            typed = {f"{OWN_LIBRARIES}/{name}": code for name, code in read_zip(tools_site).items()}
            (folder / "tools").write_bytes(as_pack(standard | own | typed))

    sites = site.parent.name, tools_site.parent.name
    key = digest(recipe_key(toolchain), *sites, *sources, *sources.values())
    return read_folder(cached("agent", key, fill), "*")


def _data_files(site: Files, imported: list[str]) -> Files:
    """Importing shows which code a package needs, but not which files that code reads."""
    packages = tuple(
        name.removesuffix("__init__.pyc") for name in imported if _is_top_package(name)
    )
    # A package may look up its own version.
    metadata = {f"{package.rstrip('/')}-" for package in packages}
    return {
        name: content
        for name, content in site.items()
        if (name.startswith(packages) and not name.endswith(_CODE_AND_ITS_NOTES))
        or (name.startswith(tuple(metadata)) and name.endswith(".dist-info/METADATA"))
        if "/benchmarks/" not in name
    }


def _is_top_package(name: str) -> bool:
    return name.partition("/")[2] == "__init__.pyc"


def _merged(sites: list[Path]) -> Files:
    return {name: content for site in sites for name, content in read_zip(site).items()}


def _packed(sites: list[Path]) -> bytes:
    def fill(folder: Path) -> None:
        (folder / "pack").write_bytes(as_pack(_merged(sites)))

    key = digest(*(site.parent.name for site in sites))
    return (cached("packs", key, fill) / "pack").read_bytes()


def _describe(toolchain: Toolchain, project: Project, packs: Files) -> Any:
    own = [role for role in ("project", "requirements") if role in packs]
    with step("Importing the project's tools in Pyodide"), TemporaryDirectory() as scratch:
        work = Path(scratch)
        for role in ("tools", *own):
            (work / f"{role}.zip").write_bytes(gzip.decompress(packs[role]))
        result = toolchain.run_in_pyodide("describe.py", work, {"packs": own}, work / "tools.zip")
    if "problem" in result:
        raise BuildError(result["problem"] + _advice(project, result["missing"]))
    return result


def _advice(project: Project, module: str | None) -> str:
    if not module:
        return ""
    path = module.replace(".", "/")
    for name in (f"{path}.py", path):
        if (project.folder / name).exists():
            return f". {name} is not published; if visitors may read it, list it under `include`."
    return ". If a package provides it, list that under `requirements`."

"""All the packs of one project's build, and the description of its tools."""

import gzip
import json
import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from subprocess import TimeoutExpired
from tempfile import TemporaryDirectory
from typing import Any

from pywidget.hosts.browser.packs import BUILT_IN

from ..archives import Files, as_pack, read_zip
from ..built_in import BuiltIn
from ..cache import cached, digest
from ..errors import BuildError
from ..packages.libraries import (
    libraries,
    own_libraries,
)
from ..packages.requirements import locked_packages
from ..progress import step
from ..project import Project
from ..toolchain import Toolchain
from .agent import own_packs
from .library import Library

IMPORT_SECONDS = 120
# Where "zoneinfo" does not mean that it is used. pydantic only lists it among the types it knows.
_IGNORED = re.compile(r"^pydantic(_core)?/|(^|/)tests?/")


@dataclass(frozen=True)
class Described:
    """What importing the project's Python has shown."""

    tools: Sequence[Any] = ()
    script: Sequence[str] | None = None
    instructions: str | None = None
    code: Any = None
    """An `AgentCode`."""


@dataclass(frozen=True)
class Payload:
    packs: Files
    """By role: those of AGENT_PACKS, stdlib, tools, project, requirements."""
    described: Described
    libraries: list[Path]
    """Zips of the third-party packages inside, for their licences."""
    built_in: list[BuiltIn]
    pieces: Files = field(default_factory=dict)
    """By name, the parts of the tools' library that are fetched when they are imported."""


def build_payload(toolchain: Toolchain, project: Project, built_in: list[BuiltIn]) -> Payload:
    sites = [own_libraries(toolchain, worker) for worker in ("agent", "tools")]
    own = own_packs(toolchain, sites[0])
    packs, library = own.packs(), Library(toolchain, own, sites[1])
    for kind in set(BUILT_IN) - {each.kind for each in built_in}:
        del packs[kind]
    for each in built_in:
        packs |= each.packs
        sites += each.libraries
    if "sandboxes" in packs:
        packs["stdlib"] = library.whole()
    if not project.has_python:
        if "stdlib" not in packs:
            del sites[1]
        return Payload(packs, Described(), sites, built_in)
    entry = json.dumps({"agent": project.agent, "tools": project.tools, "script": project.script})
    files = {f"files/{name}": content for name, content in project.files.items()}
    packs["project"] = as_pack({"entry.json": entry.encode(), **files})
    required = []
    if project.requirements or project.wheels:
        required.append(libraries(toolchain, locked_packages(toolchain, project)))
    if _lacks_time_zones(project.files, _merged(required)):
        required.append(own_libraries(toolchain, "zones"))
    if required:
        packs["requirements"] = _packed(required)
    described = _describe(toolchain, project, packs, library.archive)
    packs["tools"] = library.first_pack(described.pop("imported"))
    return Payload(packs, Described(**described), sites + required, built_in, library.pieces())


def _lacks_time_zones(project_files: Files, requirements: Files) -> bool:
    """Whether the tools need the time zone data, which a browser's Python does not have."""
    if "tzdata/__init__.pyc" in requirements:
        return False
    libraries = {name: code for name, code in requirements.items() if not _IGNORED.search(name)}
    # Bytecode has the names that it imports as plain text.
    return any(
        b"zoneinfo" in code or b"tzdata" in code
        for name, code in (project_files | libraries).items()
        if name.endswith((".py", ".pyc"))
    )


def _merged(sites: list[Path]) -> Files:
    return {name: content for site in sites for name, content in read_zip(site).items()}


def _packed(sites: list[Path]) -> bytes:
    def fill(folder: Path) -> None:
        (folder / "pack").write_bytes(as_pack(_merged(sites)))

    key = digest(*(site.parent.name for site in sites))
    return (cached("packs", key, fill) / "pack").read_bytes()


def _describe(toolchain: Toolchain, project: Project, packs: Files, library: Path) -> Any:
    own = [role for role in ("project", "requirements") if role in packs]
    with step("Importing the project's tools in Pyodide"), TemporaryDirectory() as scratch:
        work = Path(scratch)
        for role in own:
            (work / f"{role}.zip").write_bytes(gzip.decompress(packs[role]))
        try:
            job = {"packs": own}
            result = toolchain.run_in_pyodide("describe.py", work, job, library, IMPORT_SECONDS)
        except TimeoutExpired:
            files = ", ".join(filter(None, [project.agent, *project.tools, project.script]))
            raise BuildError(
                f"Importing {files} did not finish in {IMPORT_SECONDS} seconds. Look for a loop "
                "or a long wait that runs on import, and move it into a function."
            ) from None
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

"""The build, from a project's folder to static files."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from ..archives import Files
from ..built_in import BuiltIn
from ..cache import digest
from ..device import SCRIPTS, device_model
from ..packages.bytecode import standard_library
from ..packs.payload import build_payload
from ..packs.wasm import wasm_files
from ..project import Project, load_project
from ..project.output_folder import write_output
from ..project.published import PublicFiles
from ..sandbox import files_built_in, sandbox_built_in
from ..search.built_in import site_search
from ..toolchain import Toolchain, get_toolchain
from .bundles import RUNTIME_BUNDLES, open_bundler
from .licences import licence_notices
from .page import render_page, with_versions

LIBRARY = "assets/runtime/library-"
"""How the folder of the tools' library begins. It ends with the digest of the tools' pack."""

_SUFFIXES = dict.fromkeys(RUNTIME_BUNDLES, ".js") | {"wasm": ".wasm", "probe": ".wasm"}
_SUFFIXES |= {"sandboxes": ".js", "frame": ".js"}
_SUFFIXES |= dict.fromkeys([*SCRIPTS, "wllama"], ".js")


def _openapi(project: Project, _: Toolchain) -> BuiltIn | None:
    if not (table := project.settings.openapi):
        return None
    from ..openapi import openapi_for_pages  # noqa: PLC0415 (slow, and few projects need it)

    return openapi_for_pages(project, table)


_BUILT_IN: tuple[Callable[[Project, Toolchain], BuiltIn | None], ...] = (
    _openapi,
    files_built_in,
    sandbox_built_in,
    site_search,
    device_model,
)


@dataclass(frozen=True)
class Built:
    project: Project
    files: Files
    roles: dict[str, str]
    """By path, the role of each runtime file."""
    built_in: list[BuiltIn]


def build(folder: Path, out: Path) -> Built:
    return build_loaded(load_project(folder, out), out)


def build_loaded(project: Project, out: Path) -> Built:
    PublicFiles(project.folder, project.server).check_output(out)
    page = render_page(project)
    toolchain = get_toolchain()
    # Now, or its progress would be shown in the middle of another step's.
    standard_library(toolchain)
    built_in = [found for make in _BUILT_IN if (found := make(project, toolchain))]
    payload = build_payload(toolchain, project, built_in)
    with open_bundler(toolchain) as bundler:
        scripts = bundler.runtime_scripts(project)
        runtime = scripts | wasm_files(toolchain, scripts["pyodide"]) | payload.packs
        # Named by their contents, so a host can cache them for ever and a browser never mixes two
        # builds. Not ".gz", which some hosts would serve as already unzipped.
        names = {
            role: f"{role}-{digest(content)}{_SUFFIXES.get(role, '.pack')}"
            for role, content in runtime.items()
        }
        entries = bundler.entry_scripts(project, payload, names)
    paths = {role: f"assets/runtime/{name}" for role, name in names.items()}
    files = {paths[role]: content for role, content in runtime.items()}
    if payload.pieces:
        folder = f"{LIBRARY}{digest(runtime['tools'])}"
        files |= {f"{folder}/{name}": piece for name, piece in payload.pieces.items()}
    files["assets/LICENSES.txt"] = licence_notices(toolchain, payload.libraries)
    for each in built_in:
        files |= each.files
    files |= {f"assets/{name}": content for name, content in entries.items()}
    if page is not None:
        files["index.html"] = with_versions(page, entries)
    write_output(out, files)
    return Built(project, files, {path: role for role, path in paths.items()}, built_in)

"""The build, from a project's folder to static files."""

from dataclasses import dataclass
from pathlib import Path

from .archives import Files
from .bundles import RUNTIME_BUNDLES, open_shell
from .cache import digest
from .config import Project, load_project
from .config.server import server_files
from .notices import licence_notices
from .output import write_output
from .page import render_page, with_versions
from .payload import build_payload
from .published import PublicFiles
from .toolchain import get_toolchain
from .wasm import wasm_files

_SUFFIXES = dict.fromkeys(RUNTIME_BUNDLES, ".js") | {"wasm": ".wasm", "probe": ".wasm"}


@dataclass(frozen=True)
class Built:
    project: Project
    files: Files
    roles: dict[str, str]
    """By path, the role of each runtime file."""


def build(folder: Path, out: Path) -> Built:
    project = load_project(folder, out)
    PublicFiles(project.folder, server_files(project.folder, project.server)).check_output(out)
    page = render_page(project)
    toolchain = get_toolchain()
    payload = build_payload(toolchain, project)
    with open_shell(toolchain) as shell:
        runtime = shell.runtime() | wasm_files(toolchain) | payload.packs
        # Named by their contents, so a host can cache them for ever and a browser never mixes two
        # builds. Not ".gz", which some hosts would serve as already unzipped.
        names = {
            role: f"{role}-{digest(content)}{_SUFFIXES.get(role, '.pack')}"
            for role, content in runtime.items()
        }
        entries = shell.entries(project, payload, names)
    paths = {role: f"assets/runtime/{name}" for role, name in names.items()}
    files = {paths[role]: content for role, content in runtime.items()}
    files["assets/LICENSES.txt"] = licence_notices(toolchain, payload.libraries)
    files |= {f"assets/{name}": content for name, content in entries.items()}
    if page is not None:
        files["index.html"] = with_versions(page, entries)
    write_output(out, files)
    return Built(project, files, {path: role for role, path in paths.items()})

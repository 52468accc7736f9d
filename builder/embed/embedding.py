"""From a folder of HTML to the same folder with the assistant in it."""

import re
import shutil
from dataclasses import replace
from pathlib import Path
from urllib.parse import urlsplit

from pywidget.hosts.cpython.provider import is_http_url

from ..cache import digest
from ..errors import BuildError
from ..progress import step
from ..project import Project, load_project
from ..project.search_table import SearchTable
from ..search.pages import files_in, pages_among
from ..site.build import build_loaded
from ..site.report import publication
from ..windows import move
from .tags import with_popup

# No underscore at its start, since GitHub Pages leaves such folders out.
_FOLDER = "pywidget"
_SCRIPT = "assets/patchbridge-agent.js"


def embed_in(site: Path, folder: Path, endpoint: str | None = None) -> list[str]:
    """`folder` is the project's. Gives the lines of a report."""
    _check_endpoint(endpoint)
    if not folder.is_dir():
        raise BuildError(f"The project {folder} is not a folder.")
    site, out = site.resolve(), site.resolve() / _FOLDER
    project = _searching(load_project(folder, out), site)
    built = build_loaded(project, out)
    # The version keeps a browser from using an old script, whose index is gone.
    script = f"{_FOLDER}/{_SCRIPT}?v={digest(built.files[_SCRIPT])}"
    with step("Adding the assistant to the pages"):
        paths = pages_among(site, files_in(site))
        added = sum(_add_popup(site, path, script, endpoint) for path in paths)
    report = [*(each.report for each in built.built_in), publication(project)]
    report.append(f"Wrote {out}, and put the assistant on {added} of {len(paths)} pages.")
    if not (endpoint or project.script or project.model.keys() & {"url", "gguf"}):
        report.append("Questions get search results. For answers, set [model] in pywidget.toml.")
    return [line for line in report if line]


def _check_endpoint(endpoint: str | None) -> None:
    if endpoint is None:
        return
    if not (is_http_url(endpoint) or re.match("/(?!/)", endpoint)):
        raise BuildError("The endpoint must start with https://, http:// or /, and be a valid URL.")
    if "@" in urlsplit(endpoint).netloc or "?" in endpoint:
        raise BuildError("The endpoint goes into every page, so it can have no login or query.")


def _searching(project: Project, site: Path) -> Project:
    table = replace(project.settings.search or SearchTable(), site=str(site))
    return replace(project, page=False, settings=replace(project.settings, search=table))


def _add_popup(site: Path, path: str, script: str, endpoint: str | None) -> bool:
    """Whether the page now has it."""
    file = site / path
    if (new := with_popup(old := file.read_bytes(), path, script, endpoint)) is None:
        return False
    if new != old:
        # Not in place: an interruption would cut the page, and a hard link would change its twin.
        draft = file.with_name(".pywidget-draft")
        try:
            draft.write_bytes(new)
            shutil.copymode(file, draft)
            move(draft, file)
        finally:
            draft.unlink(missing_ok=True)
    return True

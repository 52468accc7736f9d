"""Loads a project exactly as the tools' worker will, and describes its tools, agent and script."""

import ast
import importlib
import json
import shutil
import sys
from collections.abc import Iterator
from contextlib import suppress
from importlib.machinery import ModuleSpec, PathFinder
from importlib.util import find_spec, resolve_name
from inspect import getattr_static
from pathlib import Path
from typing import Any

from pywidget.errors import ConfigError
from pywidget.hosts.browser.tools_worker import open_project
from pywidget.hosts.browser.turn_link import code_of
from pywidget.hosts.project import explain
from pywidget.protocol.json_codec import dumps
from pywidget.tools import Toolbox
from pywidget.tools.functions.declaring import declaration_of

_PROJECT = Path("/tmp/project/files")
_LIBRARY = next(f"{entry}/" for entry in sys.path if entry.endswith(".zip"))


async def main(job: dict[str, Any]) -> dict[str, Any]:
    archives = {name: str(shutil.copy(f"/job/{name}.zip", "/tmp")) for name in job["packs"]}
    later: list[str] = []
    # The worker cannot fetch these, whatever the project does to `sys.modules`.
    at_start = _library_files([])
    try:
        opened = open_project(archives["project"], archives.get("requirements"))
        _refuse_server_tools(opened.toolbox)
        if problem := _find_missing_import(later):
            return problem
    except (Exception, SystemExit) as error:
        missing = error.name if isinstance(error, ModuleNotFoundError) else None
        return {"problem": explain(error, _PROJECT), "missing": missing}
    return {
        "tools": json.loads(dumps(opened.toolbox.definitions)),
        "script": getattr(opened.script, "questions", None),
        "instructions": opened.instructions,
        "code": code_of(opened.toolbox, opened.rules),
        "imported": sorted(at_start | _library_files(later)),
    }


def _library_files(later: list[str]) -> set[str]:
    """What the project has imported of the library, and what its functions are sure to import."""
    for name in later:
        # What follows `from` and `import` need not be a module.
        with suppress(Exception):
            spec = find_spec(name.partition(".")[0])
            if spec and (spec.origin or "").startswith(_LIBRARY):
                importlib.import_module(name)
    # Not `module.__spec__`, which would load a lazy module, or fail for an object in its place.
    specs = (getattr_static(module, "__spec__", None) for module in list(sys.modules.values()))
    origins = {spec.origin or "" for spec in specs if isinstance(spec, ModuleSpec)}
    return {path.removeprefix(_LIBRARY) for path in origins if path.startswith(_LIBRARY)}


def _refuse_server_tools(toolbox: Toolbox) -> None:
    for each in filter(None, map(declaration_of, toolbox)):
        if each.definition.permissions or each.signature.user_parameters:
            raise ConfigError(
                f"{each.definition.name} has `permissions` or a User, and only a server knows the "
                "user; list its file under [server] tools."
            )


def _find_missing_import(found: list[str]) -> dict[str, Any] | None:
    """An import inside a function would otherwise fail only when a visitor calls the tool. The
    names that are not missing are added to `found`."""
    loaded = (getattr(module, "__file__", None) for module in list(sys.modules.values()))
    files = [Path(file) for file in loaded if file and Path(file).is_relative_to(_PROJECT)]
    for file in files:
        place = file.relative_to(_PROJECT)
        tree = ast.parse(file.read_bytes(), file)
        for line, name, members in _unconditional_imports(tree, ".".join(place.parent.parts)):
            if (own := _locate(name)) is None:
                text = f"{place}, line {line}: ModuleNotFoundError: No module named {name!r}"
                return {"problem": text, "missing": name}
            files += [each for each in own if each not in files]
            found += [name, *(f"{name}.{member}" for member in members)]
    return None


def _unconditional_imports(node: ast.AST, package: str) -> Iterator[tuple[int, str, list[str]]]:
    match node:
        case ast.Import(names):
            yield from ((node.lineno, alias.name, []) for alias in names)
        case ast.ImportFrom(module, names, level):
            name = resolve_name("." * level + (module or ""), package)
            yield node.lineno, name, [alias.name for alias in names]
        case ast.If() | ast.Try():
            pass
        case _:
            for child in ast.iter_child_nodes(node):
                yield from _unconditional_imports(child, package)


def _locate(name: str) -> list[Path] | None:
    """The project's files that importing it runs, or None if it is missing. Nothing is run."""
    top = name.partition(".")[0]
    if not PathFinder.find_spec(top, [str(_PROJECT)]):
        return [] if top in sys.modules or find_spec(top) else None
    files, folder = [], _PROJECT
    for part in name.split("."):
        if not (spec := PathFinder.find_spec(part, [str(folder)])):
            return None
        files += [Path(spec.origin)] if spec.origin else []
        folder /= part
    return files

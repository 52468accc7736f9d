"""Which of a project's files its server may run, found without running them."""

import ast
import os
import re
from collections.abc import Iterable, Iterator
from itertools import pairwise
from pathlib import Path

from pywidget.hosts.cpython.servers import StdioServer

from ..errors import BuildError
from .settings import Server

_BY_NAME = ("import_module", "__import__", "run_module")
_BY_PATH = ("spec_from_file_location", "SourceFileLoader", "run_path")
# Short, because the system refuses to look for a file whose name is too long.
_DOTTED_NAME = re.compile(r"(?=.{1,80}\Z)(\w+(?:\.\w+)+|\w+(?=:))(?::\w+)?")
_IMPORTS_GATEWAY = re.compile(
    rb"^\s*(from|import) pywidget(\.| import .*\b)gateway\b", re.MULTILINE
)


def server_files(folder: Path, server: Server) -> list[Path]:
    """Those that [server] names, also in an MCP server's command line or variables."""
    names = [*server.tools, *(file for file, _ in server.functions.values())]
    for each in server.mcp.values():
        if isinstance(each, StdioServer):
            # The second is for --config=FILE.
            names += [*each.args, *(argument.partition("=")[2] for argument in each.args)]
            names += [each.command, *each.env.values()]
            for option, module in pairwise(each.args):
                if option == "-m":
                    names += map(str, _module_files(folder, f"{module}.__main__"))
    # Path.is_file raises on an argument that is too long to be a name.
    return [folder / name for name in names if os.path.isfile(folder / name)]  # noqa: PTH113


def gateway_users(folder: Path) -> Iterator[Path]:
    """A site that mounts the gateway itself has server code that no setting names."""
    for parent, folders, names in os.walk(folder):
        is_environment = "pyvenv.cfg" in names or parent.endswith(("site-packages", "node_modules"))
        folders[:] = [] if is_environment else [each for each in folders if each[0] != "."]
        for path in (Path(parent, name) for name in names if name.endswith(".py")):
            if os.access(path, os.R_OK) and _IMPORTS_GATEWAY.search(path.read_bytes()):
                yield path


def may_import(folder: Path, files: Iterable[Path]) -> set[Path]:
    """What `files` import, directly or not: by a statement, through importlib, or by naming a
    module to a framework. For a computed name, the folder that the module must be in."""
    finders = _by_statement, _by_call, _by_string
    waiting = [file for file in files if file.suffix == ".py"]
    # A file that is run as a script imports from its own folder.
    roots = {folder, folder / "src", *(file.parent for file in waiting)}
    found: set[Path] = set()
    while waiting:
        if (file := waiting.pop()).is_dir():
            # A folder that holds the whole project already stands for every file.
            waiting += [] if folder.is_relative_to(file) else file.rglob("*.py")
            continue
        nodes = ast.walk(_parsed(file))
        new = {path for node in nodes for find in finders for path in find(node, file, roots)}
        waiting += new - found
        found |= new
    return found


def _parsed(file: Path) -> ast.AST:
    try:
        return ast.parse(file.read_bytes())
    except (SyntaxError, ValueError) as error:
        raise BuildError(
            f"there is no telling what {file.name} imports, which must stay private: {error}."
        ) from error


def _by_statement(node: ast.AST, file: Path, roots: set[Path]) -> Iterator[Path]:
    if isinstance(node, ast.Import):
        names = [alias.name for alias in node.names]
    elif isinstance(node, ast.ImportFrom):
        names = [f"{node.module or ''}.{alias.name}" for alias in node.names]
        roots = set(file.parents[node.level - 1 : node.level]) if node.level else roots
    else:
        return
    yield from (path for root in roots for name in names for path in _module_files(root, name))


def _by_call(node: ast.AST, file: Path, roots: set[Path]) -> Iterator[Path]:
    anywhere = Path(file.anchor)
    match node:
        case ast.Attribute(value=ast.Name(id="sys"), attr="path"):
            yield anywhere
        # Under another name, its calls cannot be recognised.
        case ast.alias(name=name, asname=str()) if name in (*_BY_NAME, *_BY_PATH):
            yield anywhere
        case ast.Call(func=ast.Name(id=name) | ast.Attribute(attr=name)) if name in _BY_PATH:
            yield anywhere
        case ast.Call(func=ast.Name(id=name) | ast.Attribute(attr=name)) if name in _BY_NAME:
            start, is_whole = _known_start(node.args[0] if node.args else node)
            package = start if is_whole else start.rpartition(".")[0]
            if not package or package.startswith("."):
                yield anywhere
                return
            for root in roots:
                yield from _module_files(root, package)
                inside = root.joinpath(*package.split("."))
                # __import__ can be given the modules of a package in another argument.
                if (not is_whole or name != "import_module") and inside.is_dir():
                    yield inside


def _by_string(node: ast.AST, file: Path, roots: set[Path]) -> Iterator[Path]:
    """A module that is named in a string, such as Django's "mysite.settings" or "main:app"."""
    text = node.value if isinstance(node, ast.Constant) else None
    if isinstance(text, str) and (found := _DOTTED_NAME.fullmatch(text)):
        for root in roots:
            place = root.joinpath(*found[1].split("."))
            # "stock.csv" does not name stock.py.
            if place.with_suffix(".py").is_file() or (place / "__init__.py").is_file():
                yield from _module_files(root, found[1])


def _known_start(text: ast.AST) -> tuple[str, bool]:
    """How a string begins, and whether that is all of it."""
    match text:
        case ast.Constant(value=str(whole)):
            return whole, True
        case ast.JoinedStr(values=[first, *_]) | ast.BinOp(left=first, op=ast.Add()):
            return _known_start(first)[0], False
    return "", False


def _module_files(root: Path, name: str) -> Iterator[Path]:
    """The files that importing a dotted name runs."""
    for part in filter(None, name.split(".")):
        root /= part
        yield from filter(Path.is_file, (root.with_suffix(".py"), root / "__init__.py"))

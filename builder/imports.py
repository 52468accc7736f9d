"""Which of a project's modules some Python files import, found without running them."""

import ast
from collections.abc import Iterable, Iterator
from pathlib import Path

from .errors import BuildError


def imported_by(folder: Path, files: Iterable[Path]) -> set[Path]:
    """Directly or not, wherever in the file the import statement stands."""
    waiting = [file for file in files if file.suffix == ".py"]
    # A file that is run as a script imports from its own folder.
    roots = {folder, *(file.parent for file in waiting)}
    found: set[Path] = set()
    while waiting:
        new = set(_imports(waiting.pop(), roots)) - found
        found |= new
        waiting += new
    return found


def module_files(root: Path, name: str) -> Iterator[Path]:
    """The files that importing a dotted name runs."""
    for part in filter(None, name.split(".")):
        root /= part
        yield from filter(Path.is_file, (root.with_suffix(".py"), root / "__init__.py"))


def _imports(file: Path, roots: set[Path]) -> Iterator[Path]:
    try:
        tree = ast.parse(file.read_bytes())
    except (SyntaxError, ValueError) as error:
        raise BuildError(
            f"there is no telling what {file.name} imports, which must stay private: {error}."
        ) from error
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            names, starts = [alias.name for alias in node.names], roots
        elif isinstance(node, ast.ImportFrom):
            names = [f"{node.module or ''}.{alias.name}" for alias in node.names]
            starts = set(file.parents[node.level - 1 : node.level]) if node.level else roots
        else:
            continue
        yield from (path for root in starts for name in names for path in module_files(root, name))

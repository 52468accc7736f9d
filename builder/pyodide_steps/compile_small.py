"""Compiles the sources in /job/files.zip again, in place, with only what running them needs."""

import ast
import marshal
import zipfile
from importlib.util import MAGIC_NUMBER
from pathlib import Path
from typing import Any

# The rest of the header tells whether the source has changed, and no source is published.
_HEADER = MAGIC_NUMBER + bytes(12)


async def main(job: None) -> dict[str, Any]:
    archive = Path("/job/files.zip")
    with zipfile.ZipFile(archive) as given:
        sources = {name: given.read(name) for name in given.namelist()}
    with zipfile.ZipFile(archive, "w") as result:
        for name, source in sources.items():
            tree = _with_only_lines(ast.parse(source, name))
            # Pyodide converts some values to and from JavaScript by their annotations.
            if not name.startswith(("pyodide/", "_pyodide/")):
                _drop_unread_annotations(tree)
            code = compile(tree, name, "exec", dont_inherit=True, optimize=2)
            result.writestr(f"{name}c", _HEADER + marshal.dumps(code))
    return {}


def _drop_unread_annotations(tree: ast.Module) -> None:
    """Each function's are a further function. Only a decorator, as `@intent`, reads them here."""
    for node in ast.walk(tree):
        if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef) and not node.decorator_list:
            node.returns = None
            for parameter in ast.iter_child_nodes(node.args):
                if isinstance(parameter, ast.arg):
                    parameter.annotation = None


def _with_only_lines(tree: ast.Module) -> ast.Module:
    """The table of lines has an entry for each change of place, even if it keeps no columns. With
    one place for each line, it is smaller and tracebacks are the same."""
    for node in ast.walk(tree):
        if "lineno" in (place := vars(node)) and "col_offset" in place:
            # An attribute is reported on the line of its name, which is its last.
            last = place["end_lineno" if isinstance(node, ast.Attribute) else "lineno"]
            place.update(col_offset=0, end_col_offset=0, end_lineno=last)
    return tree

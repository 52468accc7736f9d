"""What a build made, for the person who ran it."""

from rich.console import Console
from rich.filesize import decimal
from rich.table import Column, Table

from ..project import Project
from ..project.published import list_by_reason
from .build import LIBRARY, Built

_LOADED = {
    **dict.fromkeys(["worker", "probe", "zipped", "agent", "content"], "at start"),
    **dict.fromkeys(["wasm", "pyodide"], "on some hosts"),
    "validation": "first message",
    "highlighting": "first code block",
    **dict.fromkeys(["page", "pagetools"], "with page-tools"),
    "charts": "first chart",
    "tables": "first sorted table",
    "mathml": "first formula",
    "search": "at start",
    **dict.fromkeys(["device", "engine", "model", "offer"], "at start"),
    "wllama": "first answer",
    "stemmers": "first search",
    **dict.fromkeys(["tools", "project", "requirements"], "first keystroke"),
    **dict.fromkeys(["files", "catalogue", "sandbox"], "first message"),
    **dict.fromkeys(["sandboxes", "frame", "isolated", "stdlib", "notebook"], "first use"),
}


def report(built: Built) -> None:
    console = Console(highlight=False, markup=False, emoji=False)
    size = Column("Size", justify="right", no_wrap=True)
    table = Table(Column("File", no_wrap=True), size, "Fetched", box=None, pad_edge=False)
    listed = built.files.keys() - {path for each in built.built_in for path in each.files}
    pieces = {path for path in listed if path.startswith(LIBRARY)}
    for path in sorted(
        listed - pieces, key=lambda path: (path.count("/"), _when(built, path), path)
    ):
        table.add_row(path, decimal(len(built.files[path])), _when(built, path))
    if pieces:
        total = sum(len(built.files[path]) for path in pieces)
        table.add_row(f"{min(pieces).rpartition('/')[0]}/", decimal(total), "parts, on import")
    console.print(table)
    for text in filter(None, [*(e.report for e in built.built_in), publication(built.project)]):
        console.print(f"\n{text}", soft_wrap=True)


def publication(project: Project) -> str:
    """What is published of the project's own files, and what is left out."""
    public = [project.page] if isinstance(project.page, str) else []
    public += [*project.files, *project.wheels] if project.has_python else []
    lines = []
    if public:
        names = ", ".join(dict.fromkeys(public))
        lines.append(f"Published from the project, for anyone to read: {names}")
    if left_out := {name: why for name, why in project.left_out.items() if name not in public}:
        lines.append(f"Left out, though `include` matches:{list_by_reason(left_out)}")
    return "\n".join(lines)


def _when(built: Built, path: str) -> str:
    role = built.roles.get(path, "")
    if role.startswith("texts-"):
        return "in that language"
    return "first use" if role.startswith("package-") else _LOADED.get(role, "")

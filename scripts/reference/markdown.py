"""The pieces of a Markdown page."""

import re
from collections.abc import Iterable, Sequence

_ESCAPES = {"<": "&lt;", "*": "\\*"}


def code(text: object) -> str:
    return f"`{text}`"


def fenced(language: str, text: str) -> str:
    return f"```{language}\n{text}\n```"


def prose(text: str) -> str:
    """Docstrings are plain text with backticks, in which a `<` or a `*` is only itself."""
    return re.sub(r"(`[^`]*`)|[<*]", lambda match: match[1] or _ESCAPES[match[0]], text)


def table(headings: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    """Without the columns that are empty, and nothing at all if there are no rows."""
    cells = [[_cell(each) for each in row] for row in rows]
    used = [at for at in range(len(headings)) if any(row[at] for row in cells)]
    lines = [headings, ["---"] * len(headings), *cells] if cells else []
    return "\n".join(f"| {' | '.join(line[at] for at in used)} |" for line in lines)


def _cell(text: str) -> str:
    return " ".join(prose(text).split()).replace("|", "\\|")

"""Splits a docstring into the tool's description and the notes on its parameters."""

import re
from collections.abc import Collection

from docstring_parser import parse

_INDENTED = r"(?:\n*[ \t].*\n)*"
_TITLE = "(?:Args|Arguments|Parameters|Params)"
# docstring_parser can write a docstring back, but loses the sections that it does not know.
_NOTES = {
    "GOOGLE": rf"^{_TITLE}:[ \t]*\n{_INDENTED}",
    "NUMPYDOC": rf"^{_TITLE}\n-+\n(?:\n*\w+(?: *:.*)?\n(?!-){_INDENTED})*",
    "REST": rf"^:(?:param|parameter|arg|argument|type) [^:\n]+:.*\n{_INDENTED}",
}


def split_docstring(docstring: str, parameters: Collection[str]) -> tuple[str, dict[str, str]]:
    """The notes go into the schema, so the model need not read them in the description too."""
    parsed = parse(docstring)
    notes = {each.arg_name: each.description or "" for each in parsed.params}
    pattern = _NOTES.get(parsed.style.name) if parsed.style else None
    # A note that names no parameter has no place in the schema, and must not be lost.
    if not (pattern and notes) or notes.keys() - set(parameters):
        return docstring, notes
    rest = re.sub(pattern, "", f"{docstring}\n", flags=re.MULTILINE)
    return re.sub(r"\n{3,}", "\n\n", rest).strip() or docstring, notes

"""What the page reports about itself, as `builder/web/page-tools/survey.ts` sends it.

It comes in batches of lines, each `[kind, group, *parts]`:

    kind     "h1" to "h6", "row", "head" (of a table), "area", or "" for anything else. A line of
             the kind "behind" has no parts, and ends the dialogs and menus that come first.
             One of the kind "part" has none either, and stands before what was asked for by ref
    group    numbers the row, list item or article that the line is in; 0 outside any
    part     text, a `Control`, or null where a table's cell begins
"""

from typing import Any, NotRequired, TypedDict

RawLine = list[Any]


class Clues(TypedDict):
    """What may tell that a field holds a secret."""

    caption: str
    """The last text before it."""
    attributes: str
    autocomplete: str
    length: int
    """The characters that it has room for, or 0 if it does not say."""
    boxes: int
    """How many short fields of that length follow one another there."""
    neighbours: str
    """The heading above it, and the labels and names of the fields next to it."""


class Control(TypedDict):
    ref: int
    role: str
    name: str
    states: list[str]
    value: NotRequired[str]
    options: NotRequired[list[str]]
    clues: NotRequired[Clues]

"""Inputs of any size. Numbered markers run through them, to show what reached the screen."""

import re
from collections.abc import Iterator
from itertools import count
from random import Random
from typing import Any

from tests.support.widget import message

from .cases import require

MARKER = re.compile(r"m\d+x")
_WORDS = re.findall(
    r"\w+",
    "the order was shipped from our warehouse after a short delay and each pallet is checked "
    "against its invoice before delivery so that stock levels stay correct for every customer",
)

SHAPES = {
    "paragraph": ("", "{long} **{short}** {marker}. ", ""),
    "list": ("", "- {long} **{short}** {marker}\n", ""),
    "table": ("| Item | Note | Code |\n|---|---|---|\n", "| {short} | {long} | {marker} |\n", ""),
    "code": ("```python\n", 'notes["{short}"] = check("{long}", 12)  # {marker}\n', "```\n"),
}
"""What an answer that is one block starts with, repeats and ends with."""

_SECTION = """\
## {short}

{long}, **{short}** {marker}. {long} and `{short}`. {long} {marker}.
{long}, *{short}* {marker}. See [{short}](/help) {marker}.

- {long} {marker}
- **{short}**: {long} {marker}
- {long} {marker}

{long}. {long} {marker}. {long}, **{short}** {marker}.

| Item | Note |
|---|---|
| {short} | {long} {marker} |
| {short} | {long} {marker} |

```python
def check(order):  # {marker}
    return order.note == "{long}"  # {marker}
```

"""


def marker(number: int) -> str:
    return f"m{number}x"


def _filled(template: str) -> Iterator[str]:
    random, numbers = Random(0), count()

    def fill(field: re.Match[str]) -> str:
        if field[1] == "marker":
            return marker(next(numbers))
        return " ".join(random.choices(_WORDS, k=9 if field[1] == "long" else 2))

    while True:
        yield re.sub(r"\{(\w+)\}", fill, template)


def answer(characters: int, shape: str | None = None) -> str:
    """As much as fits: of one block of that shape, or else of ordinary, mixed Markdown."""
    text, template, end = SHAPES[shape] if shape else ("", _SECTION, "")
    pieces = _filled(template)
    while len(text) + len(piece := next(pieces)) + len(end) <= characters:
        text += piece
    return text + end


def dialogue(messages: int) -> list[tuple[str, str]]:
    """Roles and texts: short questions, and answers of a paragraph and a list."""
    questions = _filled("{long}?")
    answers = _filled("{long}, **{short}**. {long} and `{short}`.\n\n- {long}\n- {long}")
    turns = [("user", questions), ("assistant", answers)] * (messages // 2)
    return [(role, f"{next(texts)} {marker(at)}") for at, (role, texts) in enumerate(turns)]


def stored_messages(messages: int) -> list[Any]:
    return [message(role, text) for role, text in dialogue(messages)]


def require_markers(source: str, shown: str) -> None:
    # deep-chat's partialRender can start a new paragraph in the middle of a word.
    missing = set(MARKER.findall(source)) - set(MARKER.findall("".join(shown.split())))
    require(not missing, f"{len(missing)} parts of the text were not shown")

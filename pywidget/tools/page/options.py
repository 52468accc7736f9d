"""Finds the option that the model means by a text."""

import re
from collections.abc import Iterable, Sequence
from difflib import get_close_matches

from ...errors import ToolError
from .lines import LONGEST_OPTION, clipped
from .reports import quoting
from .secret_forms import without_secrets

_OPTIONS_SUGGESTED = 30
_COUNT = re.compile(r"\d (?:\w+ )?(?:selected|more)\b")
_FURTHER = re.compile(r"\+ ?\d")


class NoSuchOptionError(ToolError):
    def __init__(self, wanted: str, options: Sequence[str]) -> None:
        alike = [option for option in options if wanted.casefold() in option.casefold()]
        alike += get_close_matches(wanted, options, 5)
        suggested = list(dict.fromkeys([*alike, *options]))[:_OPTIONS_SUGGESTED]
        problem = f"None of the {len(options)} options has that text."
        super().__init__(quoting(problem, *(clipped(each, LONGEST_OPTION) for each in suggested)))


def find_option(wanted: str, options: Sequence[str]) -> int | None:
    """Only case, spacing and the outline's own cut are forgiven. More would be a guess."""
    for normal in (str, _as_shown):
        places = [at for at, option in enumerate(options) if normal(option) == normal(wanted)]
        if len(places) == 1:
            return places[0]
        if places:
            raise ToolError("Several options have that text, so the user has to choose.")
    return None


def place_of(wanted: str, options: Sequence[str]) -> int:
    if (place := find_option(wanted, options)) is None:
        raise NoSuchOptionError(wanted, options)
    return place


def is_among(option: str, shown: Sequence[str], offered: Iterable[str] = ()) -> bool:
    """A list shows several choices as chips, or as one text with commas.

    A text that is itself `offered`, such as "Paris, Texas", is one choice.
    """
    wanted, whole = _folded(option), set(map(_folded, offered))
    return any(
        text == wanted or (text not in whole and f", {wanted}, " in f", {text}, ")
        for text in map(_folded, shown)
    )


def hides_choices(shown: Sequence[str]) -> bool:
    """Whether a list only counts some of its choices, as "+2" after a chip or "3 selected" does."""
    return any(map(_COUNT.search, shown)) or any(map(_FURTHER.match, shown[1:]))


def _folded(text: str) -> str:
    return " ".join(text.split()).casefold()


def _as_shown(option: str) -> str:
    return without_secrets(clipped(option, LONGEST_OPTION)).casefold()

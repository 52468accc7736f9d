"""What is known of a file once it has been read. This module is also in the sandbox."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import count


@dataclass(frozen=True, slots=True)
class Profile:
    text: str
    tables: tuple[str, ...] = ()
    """The sheet of each of its tables. A CSV file has one, with no name."""


def unused(name: str, taken: Sequence[str], numbered: Callable[[int], str]) -> str:
    """Case does not tell names apart, as in SQL."""
    folded = {each.casefold() for each in taken}
    names = (numbered(number) if number > 1 else name for number in count(1))
    return next(each for each in names if each.casefold() not in folded)

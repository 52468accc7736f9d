"""Finds what was replaced in a sequence of immutable values."""

from collections.abc import Iterable, Iterator
from itertools import compress, count
from operator import is_not


def changed_indexes(old: Iterable[object], new: Iterable[object]) -> Iterator[int]:
    """Where both have an item, but not the same object. It passes over the rest at C's speed."""
    return compress(count(), map(is_not, old, new))

"""A case, and the readings that it yields."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from math import inf
from typing import TYPE_CHECKING, Literal

if TYPE_CHECKING:
    from .lab import Lab

OURS = "ours"


@dataclass(frozen=True)
class Target:
    """Upper bounds on a median: by itself, over the one that it is compared with, and less it."""

    text: str
    value: float = inf
    ratio: float = inf
    excess: float = inf

    def is_met(self, value: float, beside: float | None) -> bool:
        if value > self.value:
            return False
        if self.ratio == self.excess == inf:
            return True
        if beside is None:
            return False
        return value - beside <= self.excess and (self.ratio == inf or value <= beside * self.ratio)


@dataclass(frozen=True)
class Figure:
    """One line of the report."""

    label: str
    unit: str = "ms"
    target: Target | None = None

    def of(self, side: str, value: float) -> "Reading":
        return Reading(self, side, value)


@dataclass(frozen=True)
class Reading:
    figure: Figure
    side: str
    value: float


Readings = Iterator[Reading]


@dataclass(frozen=True)
class Case:
    name: str
    measure: Callable[["Lab"], Readings]
    """Runs in a process of its own, and repeats itself for each of `lab.runs`."""
    sides: Literal["peers", "sizes", "series"] = "peers"
    """The first side that it reads is ours, the small size, or the start of the series."""
    runs: int = 5
    patience_seconds: int = 60
    """It has timed out once it goes this long without a reading."""


class WrongOutputError(Exception):
    """A side did not produce what it was timed for."""


def require(condition: object, problem: str) -> None:
    if not condition:
        raise WrongOutputError(problem)

"""Which sections answer a query best, from the weights that the index has for its terms."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from heapq import nlargest
from itertools import pairwise

_NEXT_SECTIONS_SHARE = 0.5
# A page's next section must be well ahead of another page's best to come before it.
_REPEAT_SHARE = 0.5

Match = tuple[int, int]
"""The place of a word in a text, and the number of the query's term that it has."""


@dataclass(frozen=True, slots=True)
class Candidate:
    page: int
    section: int
    weight: float
    rank: int
    """Among the sections of its page."""

    def score(self, bonus: float = 0) -> float:
        return (self.weight + bonus) * _REPEAT_SHARE**self.rank


class Ranking:
    def __init__(self, postings: Sequence[Sequence[list[int]]]) -> None:
        """For each term of the query, what the index has for each of its forms."""
        self._pages: dict[int, int] = defaultdict(int)
        self._sections: dict[int, dict[int, int]] = defaultdict(lambda: defaultdict(int))
        self._importance = [self._add(forms) for forms in postings]

    def best(self, limit: int) -> list[Candidate]:
        """A section gains from what the rest of its page is about."""
        shared = {}
        for page, weight in self._pages.items():
            first, *others = sorted(self._sections[page].values(), reverse=True)[:3] or [0]
            shared[page] = weight + _NEXT_SECTIONS_SHARE * sum(others), first
        found: list[Candidate] = []
        for page in nlargest(limit, shared, key=lambda page: sum(shared[page])):
            own = self._sections[page] or {0: 0}
            for rank, number in enumerate(nlargest(limit, own, key=own.__getitem__)):
                found.append(Candidate(page, number, shared[page][0] + own[number], rank))
        return nlargest(limit, found, key=Candidate.score)

    def closeness(self, matches: Iterable[Match]) -> float:
        """What a section gains from having the query's terms near each other."""
        pairs: dict[tuple[int, int], float] = defaultdict(float)
        for (here, one), (there, other) in pairwise(matches):
            if one != other:
                pairs[min(one, other), max(one, other)] += 1 / max(there - here, 1) ** 2
        return sum(
            min(self._importance[term] for term in pair) * count / (count + 1)
            for pair, count in pairs.items()
        )

    def _add(self, forms: Sequence[list[int]]) -> int:
        """Gives the most that the term weighs in any section."""
        most = 0
        # A page that has two forms of a word counts it once.
        for page, (weight, places) in {p: f for each in forms for p, f in _decoded(each)}.items():
            self._pages[page] += weight
            own = self._sections[page]
            for at in range(0, len(places), 2):
                own[places[at]] += places[at + 1]
            most = max([most, *places[1::2]])
        return most


def _decoded(numbers: list[int]) -> Iterator[tuple[int, tuple[int, list[int]]]]:
    at = page = 0
    while at < len(numbers):
        page, end = page + numbers[at], at + 3 + 2 * numbers[at + 2]
        yield page, (numbers[at + 1], numbers[at + 3 : end])
        at = end

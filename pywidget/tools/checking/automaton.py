"""Runs a regular expression by following all of its alternatives at once.

`re` tries them one after another, which for `^(\\w+\\s?)*$` takes years on one line of text, and
it holds every thread up meanwhile. The libraries that do better have no wheel for the browser.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import TypeAlias

from .deadline import check_time

_MAX_REMEMBERED_STEPS = 1000
_MAX_REMEMBERED_THREADS = 100


@dataclass(eq=False, slots=True)
class Character:
    """Reads one character."""

    accepts: Callable[[str], object]
    then: "Node"


@dataclass(eq=False, slots=True)
class Fork:
    ways: list["Node"]


@dataclass(eq=False, slots=True)
class Repeat:
    least: int
    most: int | None
    then: "Node"
    body: "Node" = None
    """Ends in a `RepeatEnd`."""


@dataclass(eq=False, slots=True)
class RepeatEnd:
    repeat: Repeat


@dataclass(eq=False, slots=True)
class TextEdge:
    """The start or the end of the text."""

    start: bool
    then: "Node"


@dataclass(eq=False, slots=True)
class Boundary:
    """The boundary of a word or a line."""

    holds: Callable[[str, int], object]
    then: "Node"


@dataclass(eq=False, slots=True)
class Lookaround:
    automaton: "Automaton"
    negated: bool
    then: "Node"


@dataclass(eq=False, slots=True)
class GroupEdge:
    """The start or the end of a group that a backreference uses."""

    group: int
    opens: bool
    then: "Node"


@dataclass(eq=False, slots=True)
class Backreference:
    group: int
    fold: Callable[[str], str]
    then: "Node"


Node: TypeAlias = (
    Character
    | Fork
    | Repeat
    | RepeatEnd
    | TextEdge
    | Boundary
    | Lookaround
    | GroupEdge
    | Backreference
    | None
)
"""None is the end of the expression."""
GroupPositions = frozenset[tuple[tuple[int, bool], int]]
Thread = tuple[Node, tuple[int, ...], GroupPositions]
"""Where it is, how often it has passed each repeat that it is in, and where its groups lie."""
Step = tuple[frozenset[Thread], list[GroupPositions]]
"""The threads that read a character, and the groups of those that ended before it."""


class Automaton:
    def __init__(self, first: Node, *, backward: bool = False) -> None:
        self._first = first
        self._backward = backward
        self._steps: dict[object, Step] = {}

    def matches(
        self, text: str, at: int = 0, marks: GroupPositions = frozenset()
    ) -> Iterator[GroupPositions]:
        """The groups of each match that begins at this position."""
        threads: frozenset[Thread] = frozenset([(self._first, (), marks)])
        while threads:
            if not at % 1024:
                check_time()
            character = text[max(at - 1, 0) : at] if self._backward else text[at : at + 1]
            situation = threads, character, at == 0, at == len(text)
            if not (step := self._steps.get(situation)):
                step, reusable = _step(threads, character, text, at, self._backward)
                if len(self._steps) >= _MAX_REMEMBERED_STEPS:
                    self._steps.clear()
                if reusable and len(threads) + len(step[0]) <= _MAX_REMEMBERED_THREADS:
                    self._steps[situation] = step
            threads, ended = step
            yield from ended
            at += -1 if self._backward else 1


def _step(
    threads: frozenset[Thread], character: str, text: str, at: int, backward: bool
) -> tuple[Step, bool]:
    """The step, and whether it can be reused because it depends on this character alone."""
    waiting, seen = list(threads), set[Thread]()
    advanced: list[Thread] = []
    ended: list[GroupPositions] = []
    reusable = True
    while waiting:
        if (thread := waiting.pop()) in seen:
            continue
        seen.add(thread)
        check_time()
        node, counts, marks = thread
        match node:
            case Character():
                if character and node.accepts(character):
                    advanced.append((node.then, counts, marks))
            case Fork():
                waiting += [(way, counts, marks) for way in node.ways]
            case Repeat():
                waiting += _after_passes(node, 0, counts, marks)
            case RepeatEnd():
                waiting += _after_passes(node.repeat, counts[-1] + 1, counts[:-1], marks)
            case TextEdge():
                if at == (0 if node.start else len(text)):
                    waiting.append((node.then, counts, marks))
            case None:
                ended.append(marks)
            case _:
                reusable = False
                ways = _follow_by_context(node, marks, text, at, backward)
                waiting += [(way, counts, found) for way, found in ways]
    return (frozenset(advanced), ended), reusable


def _after_passes(
    repeat: Repeat, passes: int, outer: tuple[int, ...], marks: GroupPositions
) -> Iterator[Thread]:
    if passes >= repeat.least:
        yield repeat.then, outer, marks
    if repeat.most is None:
        # Further passes make no difference, and threads that are equal merge.
        yield repeat.body, (*outer, min(passes, repeat.least)), marks
    elif passes < repeat.most:
        yield repeat.body, (*outer, passes), marks


def _follow_by_context(
    node: Boundary | Lookaround | GroupEdge | Backreference,
    marks: GroupPositions,
    text: str,
    at: int,
    backward: bool,
) -> Iterator[tuple[Node, GroupPositions]]:
    match node:
        case Boundary():
            if node.holds(text, at):
                yield node.then, marks
        case Lookaround():
            found = next(node.automaton.matches(text, at, marks), None)
            if (found is None) == node.negated:
                yield node.then, marks
        case GroupEdge():
            yield node.then, frozenset((dict(marks) | {(node.group, node.opens): at}).items())
        case Backreference():
            ends = dict(marks)
            start, end = ends.get((node.group, True)), ends.get((node.group, False))
            group = "" if start is None or end is None else text[min(start, end) : max(start, end)]
            here = text[max(at - len(group), 0) : at] if backward else text[at : at + len(group)]
            if node.fold(here) == node.fold(group):
                skip = Repeat(len(group), len(group), node.then)
                skip.body = Character(bool, RepeatEnd(skip))
                yield skip, marks

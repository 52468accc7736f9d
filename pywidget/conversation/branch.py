"""One branch of a record as the flat list of messages that the page, the model and the wire use."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise, takewhile
from typing import Literal

from ..protocol.messages import Context, Message, ModelState
from .entries import OPEN, Answer, Call, Node, Question
from .record import Record
from .state_changes import after_changes

Part = Literal["question", "answer"]


@dataclass(frozen=True, slots=True)
class Versions:
    """Says that a question, or the answer that this message ends, has other versions."""

    message_id: str
    of: Part
    index: int
    """Of the one that is shown, from 0 for the oldest."""
    count: int


class Branch:
    """Follows a record. Only the nodes from the first change on are projected again."""

    def __init__(self, record: Record) -> None:
        self._record = record
        self._changes_seen = 0
        self._shown: tuple[str | None, bool, int] | None = None
        self._places: dict[str | None, int] = {}
        self._messages: list[Message] = []
        self._calls: list[Call] = []
        self._counts = [(0, 0)]
        """How many messages and calls come before each node, and then how many there are."""
        self._turns: list[int] = []
        """The place of the first node of each: a question, or whatever begins the conversation."""
        self._versions: list[tuple[int, Versions]] = []
        """Each with the place of its turn."""
        self._state_after: tuple[Node, ModelState | None] | None = None
        self.nodes: list[Node] = []
        self.messages: tuple[Message, ...] = ()
        self.model_state: ModelState | None = None
        self.calls: tuple[Call, ...] = ()
        self.versions: tuple[Versions, ...] = ()

    @property
    def context(self) -> Context:
        return Context(self.messages, self.model_state)

    def __contains__(self, node_id: str | None) -> bool:
        return node_id in self._places

    def end_at(self, tip: str | None, *, running: bool = False) -> "Branch":
        """While the last turn is `running`, a call that is still open gets no stand-in result."""
        record = self._record
        if self._shown == (shown := (tip, running, record.revision)):
            return self
        changed = {*record.changes[self._changes_seen :], tip}
        self._shown, self._changes_seen = shown, len(record.changes)
        start = min(map(self._place_reached, changed)) if self.nodes else 0
        self._cut(start)
        self._extend_to(tip, running)
        if record.forks:
            self._find_versions(start, running)
        self.messages = self._with_summary()
        self.calls = tuple(self._calls)
        self.model_state = self._model_state(start)
        return self

    def other_version(self, versions: Versions, index: int) -> str | None:
        """The tip of the branch that has that version."""
        record = self._record
        first = next(self.nodes[place] for place, each in self._versions if each == versions)
        if versions.of == "question":
            return record.newest_leaf(record.questions_after(first.parent)[index].id)
        ending = record.endings_after(first.id)[index]
        following = record.questions_after(ending)
        return record.newest_leaf(following[-1].id if following else ending)

    def _place_reached(self, node_id: str | None) -> int:
        """Of the node at which the path to this one leaves the branch."""
        while node_id is not None and node_id not in self._places:
            node_id = self._record.nodes[node_id].parent
        return self._places.get(node_id, 0)

    def _cut(self, start: int) -> None:
        for node in self.nodes[start:]:
            del self._places[node.id]
        messages, calls = self._counts[start]
        del self.nodes[start:], self._messages[messages:], self._calls[calls:]
        del self._counts[start + 1 :], self._turns[bisect_left(self._turns, start) :]

    def _extend_to(self, tip: str | None, running: bool) -> None:
        record, messages = self._record, self._messages
        added, node_id = [], tip
        while node_id is not None and node_id not in self._places:
            added.append(node := record.nodes[node_id])
            node_id = node.parent
        for place, node in enumerate(reversed(added), len(self.nodes)):
            self.nodes.append(node)
            self._places[node.id] = place
            messages.append(node.message)
            if isinstance(node, Question) or not place:
                self._turns.append(place)
            if isinstance(node, Answer) and node.calls:
                self._calls += (calls := record.calls_of(node))
                if running and node.id == tip:
                    calls = list(takewhile(lambda call: call.outcome not in OPEN, calls))
                messages += [call.message for call in calls]
            self._counts.append((len(messages), len(self._calls)))

    def _find_versions(self, start: int, running: bool) -> None:
        """From the turn that has that place on."""
        turns = self._turns[max(bisect_right(self._turns, start) - 1, 0) :]
        self._versions = [each for each in self._versions if turns and each[0] < turns[0]]
        for place, end in pairwise([*turns, len(self.nodes)]):
            found = self._versions_in(self.nodes[place:end], running and end == len(self.nodes))
            self._versions += [(place, each) for each in found]
        self.versions = tuple(each for _, each in self._versions)

    def _versions_in(self, turn: list[Node], running: bool) -> Iterator[Versions]:
        record, first, last = self._record, turn[0], turn[-1]
        if first.parent in record.forks:
            questions = [node.id for node in record.questions_after(first.parent)]
            yield from _versions(first.message.id, "question", first.id, questions)
        if not running and any(node.id in record.forks for node in turn):
            yield from _versions(last.message.id, "answer", last.id, record.endings_after(first.id))

    def _with_summary(self) -> tuple[Message, ...]:
        """The last summary on this branch stands after the messages of its parent."""
        summaries, messages = self._record.summaries, self._messages
        reached = [self._places[parent] for parent in summaries if parent in self._places]
        last = max(reached, default=-1)
        if not (summary := summaries.get(self.nodes[last].id if reached else None)):
            return tuple(messages)
        cut, _ = self._counts[last + 1]
        return *messages[:cut], summary.message, *messages[cut:]

    def _model_state(self, start: int) -> ModelState | None:
        """Goes on from the last node for which it was worked out, if nothing up to it changed."""
        known, state = self._state_after or (None, None)
        place = self._places.get(known.id) if known else None
        if place is None or place > start or self.nodes[place] is not known:
            place, state = -1, None
        later = self.nodes[place + 1 :]
        changes = [
            node.state_change
            for node in later
            if isinstance(node, (Answer, Question)) and node.state_change
        ]
        state = after_changes(state, changes) if changes else state
        if later:
            self._state_after = later[-1], state
        return state


def _versions(message_id: str, of: Part, shown: str, among: list[str]) -> tuple[Versions, ...]:
    several = len(among) > 1 and shown in among
    return (Versions(message_id, of, among.index(shown), len(among)),) if several else ()

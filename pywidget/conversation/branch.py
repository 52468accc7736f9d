"""One branch of a record as the flat list of messages that the page, the model and the wire use."""

from dataclasses import dataclass
from itertools import chain, takewhile
from typing import Literal

from ..protocol.messages import Context, Message, ModelState
from .entries import OPEN, Answer, Call, Node, Question, Summary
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


class _Turn:
    """A question and what follows it, up to the next question."""

    calls: tuple[Call, ...] = ()
    versions: tuple[Versions, ...] = ()
    summary: tuple[int, Summary] | None = None
    """The last one in this turn, and how many of the turn's messages come before it."""

    def __init__(self) -> None:
        self.nodes: list[Node] = []
        self.messages: list[Message] = []


class Branch:
    """Follows a record. Only the turns from the first change on are projected again."""

    def __init__(self, record: Record) -> None:
        self._record = record
        self._changes_seen = 0
        self._shown: tuple[str | None, bool] | None = None
        self._turns: list[_Turn] = []
        self._turn_of: dict[str, int] = {}
        self._state_after: tuple[Node, ModelState | None] | None = None
        self.messages: tuple[Message, ...] = ()
        self.model_state: ModelState | None = None
        self.calls: tuple[Call, ...] = ()
        self.versions: tuple[Versions, ...] = ()

    @property
    def context(self) -> Context:
        return Context(self.messages, self.model_state)

    @property
    def nodes(self) -> list[Node]:
        return [node for turn in self._turns for node in turn.nodes]

    def __contains__(self, node_id: str | None) -> bool:
        return node_id in self._turn_of

    def end_at(self, tip: str | None, *, running: bool = False) -> "Branch":
        """While the last turn is `running`, a call that is still open gets no stand-in result."""
        record = self._record
        changes = record.changes[self._changes_seen :]
        if not changes and self._shown == (tip, running):
            return self
        self._changes_seen, self._shown = len(record.changes), (tip, running)
        start = min(map(self._first_turn_reached, {*changes, tip})) if self._turns else 0
        for turn in self._turns[start:]:
            for node in turn.nodes:
                del self._turn_of[node.id]
        del self._turns[start:]
        self._extend_to(tip)
        for turn in self._turns[start:]:
            self._project(turn, running and turn is self._turns[-1])
        self._join()
        return self

    def other_version(self, versions: Versions, index: int) -> str | None:
        """The tip of the branch that has that version."""
        record = self._record
        turn = next(turn for turn in self._turns if versions in turn.versions)
        if versions.of == "question":
            return record.newest_leaf(record.questions_after(turn.nodes[0].parent)[index].id)
        ending = record.endings_after(turn.nodes[0].id)[index]
        following = record.questions_after(ending)
        return record.newest_leaf(following[-1].id if following else ending)

    def _first_turn_reached(self, node_id: str | None) -> int:
        """The turn in which the path to this node leaves the branch."""
        while node_id is not None and node_id not in self._turn_of:
            node_id = self._record.nodes[node_id].parent
        return self._turn_of.get(node_id or "", 0)

    def _extend_to(self, node_id: str | None) -> None:
        added = []
        while node_id is not None and node_id not in self._turn_of:
            added.append(node := self._record.nodes[node_id])
            node_id = node.parent
        for node in reversed(added):
            if isinstance(node, Question) or not self._turns:
                self._turns.append(_Turn())
            self._turns[-1].nodes.append(node)
            self._turn_of[node.id] = len(self._turns) - 1

    def _project(self, turn: _Turn, running: bool) -> None:
        record, messages = self._record, turn.messages
        for node in turn.nodes:
            messages.append(last_said := node.message)
            if isinstance(node, Answer) and node.calls:
                turn.calls += tuple(calls := record.calls_of(node))
                if running and node is turn.nodes[-1]:
                    calls = list(takewhile(lambda call: call.outcome not in OPEN, calls))
                messages += [call.message for call in calls]
            if summary := record.summaries.get(node.id):
                turn.summary = len(messages), summary
        if not (forks := record.forks):
            return
        first = turn.nodes[0]
        if first.parent in forks:
            questions = [node.id for node in record.questions_after(first.parent)]
            turn.versions += _versions(first.message.id, "question", first.id, questions)
        if not running and any(node.id in forks for node in turn.nodes):
            endings = record.endings_after(first.id)
            turn.versions += _versions(last_said.id, "answer", turn.nodes[-1].id, endings)

    def _join(self) -> None:
        turns = self._turns
        messages = list(chain.from_iterable([turn.messages for turn in turns]))
        cut, summary = 0, self._record.summaries.get(None)
        if last := next((turn for turn in reversed(turns) if turn.summary), None):
            assert last.summary
            cut, summary = last.summary
            cut += sum(len(turn.messages) for turn in turns[: self._turn_of[last.nodes[0].id]])
        if summary:
            messages.insert(cut, summary.message)
        self.messages = tuple(messages)
        self.calls = tuple(chain.from_iterable([turn.calls for turn in turns]))
        self.versions = tuple(chain.from_iterable([turn.versions for turn in turns]))
        self.model_state = self._model_state()

    def _model_state(self) -> ModelState | None:
        """Goes on from the last node for which it was worked out, if that is on this branch."""
        known, state = self._state_after or (None, None)
        later: list[Answer | Question] = []
        for node in (node for turn in reversed(self._turns) for node in reversed(turn.nodes)):
            if node is known:
                break
            if isinstance(node, Answer | Question):
                later.append(node)
        else:
            state = None
        changes = (node.state_change for node in reversed(later))
        state = after_changes(state, filter(None, changes))
        if later:
            self._state_after = later[0], state
        return state


def _versions(message_id: str, of: Part, shown: str, among: list[str]) -> tuple[Versions, ...]:
    several = len(among) > 1 and shown in among
    return (Versions(message_id, of, among.index(shown), len(among)),) if several else ()

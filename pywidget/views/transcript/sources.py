"""Decides what each fragment of a conversation is made from."""

from collections.abc import Iterator
from typing import NamedTuple

from ...controller import AgentState
from ...controller.state import RatedAnswer
from ...conversation.branch import Versions
from ...conversation.continuation import with_parts_joined
from ...conversation.entries import Output
from ...memory import is_summary
from ...protocol.messages import Message, ReasoningBlock, calls_in, results_in
from .cards import Card
from .files import linkable_outputs
from .folds import Step


class Source(NamedTuple):
    """All that a fragment is made from. A tuple, since each message needs one before any shows."""

    id: str
    message: Message
    cards: tuple[Card, ...]
    versions: tuple[Versions, ...] = ()
    outputs: tuple[Output, ...] = ()
    """Those of earlier calls, if its text may link to one."""
    rated: RatedAnswer | None = None
    is_joined: bool = False
    """Whether `message` is made of several, and so is not in the state."""
    fold: tuple[Step, ...] = ()
    """The folded steps of the whole turn, if this message has the first of them."""
    folds_reasoning: bool = False


def sources_from(state: AgentState, start: int) -> Iterator[tuple[int, Source]]:
    """With the index of each one's message. A turn has to begin at `start`."""
    turn: list[tuple[int, Source]] = []
    for index, source in _unfolded(state, start):
        if source.message.role == "user":
            yield from _folded(turn)
            turn = []
        turn.append((index, source))
    yield from _folded(turn)


def fragment_id(messages: tuple[Message, ...], index: int) -> str:
    # A summary moves through the history, and must not rename the messages that it passes.
    if index < len(messages) and is_summary(messages[index]):
        return messages[index].id
    if index and is_summary(messages[index - 1]):
        index -= 1
    return f"after {messages[index - 1].id}" if index else "first"


def _unfolded(state: AgentState, start: int) -> Iterator[tuple[int, Source]]:
    messages = state.messages[start:]
    cards = _cards(state, messages)
    ratings = {each.message_id: each for each in state.ratings}
    versions: dict[str, list[Versions]] = {}
    for each in state.versions:
        versions.setdefault(each.message_id, []).append(each)
    for parts, message in with_parts_joined(messages):
        if message.role == "tool" and all(r.call_id in cards for r in message.results):
            continue
        index = start + parts.start
        source = Source(
            fragment_id(state.messages, index),
            message,
            _worth_showing([cards[call.call_id] for call in message.calls]) if cards else (),
            tuple(v for n in parts for v in versions.get(messages[n].id, ())) if versions else (),
            linkable_outputs(state, message, index),
            ratings.get(messages[parts.start].id),
            message is not messages[parts.start],
        )
        yield index, source


def _cards(state: AgentState, messages: tuple[Message, ...]) -> dict[str, Card]:
    if not (calls := list(calls_in(messages))):
        return {}
    results = {result.call_id: result for result in results_in(messages)}
    facts = {each.call_id: each for each in state.calls[-len(calls) :]}
    runs = {run.call_id: run for run in state.tool_runs[-len(calls) :]}
    # A call that needs approval runs alone, so the one that asks is the first without a result.
    pending = state.pending_confirmation
    asking = pending and next((call for call in calls if call.call_id not in results), None)
    return {
        name: Card(
            call,
            facts[name],
            runs.get(name),
            results.get(name),
            pending if call is asking else None,
        )
        for call in calls
        for name in [call.call_id]
    }


def _worth_showing(cards: list[Card]) -> tuple[Card, ...]:
    """A call that has not begun may turn out to be a read, so it gets a card only while it waits
    behind one that stays in view. An approval already lists those that it can cover."""
    if not any(card.is_queued for card in cards):
        return tuple(cards)
    open_cards = [card for card in cards if not card.result]
    first = open_cards[0]
    if first.is_folded or first.is_queued:
        return tuple(card for card in cards if not card.is_queued)
    listed = {each.call_id for each in (first.asking and first.asking.following) or ()}
    return tuple(card for card in cards if card.call.call_id not in listed)


def _folded(turn: list[tuple[int, Source]]) -> list[tuple[int, Source]]:
    steps: list[Step] = []
    first = None
    for place, (index, source) in enumerate(turn):
        if not (cards := source.cards and [card for card in source.cards if card.is_folded]):
            continue
        first = place if first is None else first
        thoughts = [b.text for b in source.message.blocks if isinstance(b, ReasoningBlock)]
        steps += [*filter(str.strip, thoughts), *cards]
        if thoughts:
            turn[place] = index, source._replace(folds_reasoning=True)
    if first is not None:
        index, source = turn[first]
        turn[first] = index, source._replace(fold=tuple(steps))
    return turn

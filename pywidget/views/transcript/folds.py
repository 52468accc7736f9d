"""A turn's reads, and the reasoning between them, as one line that opens to their cards."""

from collections import Counter
from dataclasses import dataclass

from ...conversation.entries import CallOutcome
from ..markdown.lazy import Answers
from ..nodes import Node, element, label
from .cards import Card, render_details

_REASONING_PART = "message content-block reasoning-block"
_MAX_NAMED_TOOLS = 3
_FAILED = (CallOutcome.FAILED, CallOutcome.REFUSED)

Step = Card | str
"""A call, or reasoning."""


@dataclass(frozen=True, slots=True)
class Drawn:
    step: Step
    node: Node


def render_fold(steps: tuple[Step, ...], answers: Answers, drawn: list[Drawn]) -> Node:
    """`drawn` is brought up to date. With it, each new step costs only its own card."""
    del drawn[len(steps) :]
    for place, step in enumerate(steps):
        if place == len(drawn) or drawn[place].step != step:
            node = (
                render_reasoning(step) if isinstance(step, str) else render_details(step, answers)
            )
            drawn[place : place + 1] = [Drawn(step, node)]
    cards = [step for step in steps if isinstance(step, Card)]
    running = {card.call.name for card in cards if card.facts.outcome is CallOutcome.STARTED}
    return element(
        "details",
        element("summary", element("span", *_in_words(cards, running))),
        element("div", *(each.node for each in drawn)),
        class_="fold running" if running else "fold",
        part="tool-calls",
    )


def render_reasoning(text: str, **attributes: str) -> Node:
    summary = element("summary", label("reasoning"))
    notes = element("div", text.strip(), dir="auto")
    attributes.setdefault("part", _REASONING_PART)
    return element("details", summary, notes, class_="reasoning", **attributes)


def _in_words(cards: list[Card], running: set[str]) -> list[Node]:
    counts = Counter(card.call.name for card in cards if card.facts.outcome not in _FAILED)
    phrases = [
        element("#used", name=name, count=str(count), running="true" * (name in running))
        for name, count in counts.items()
    ]
    if len(counts) > _MAX_NAMED_TOOLS:
        phrases = [label("usedSeveral", count=str(counts.total()))]
    if failed := len(cards) - counts.total():
        words = label("oneFailed") if failed == 1 else label("manyFailed", count=str(failed))
        phrases.append(element("span", words, class_="failed"))
    return [part for phrase in phrases for part in (" · ", phrase)][1:]

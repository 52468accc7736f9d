"""A tool call and its result as one card."""

from dataclasses import dataclass
from typing import Any

from ...controller.state import CallState, PendingConfirmation, ToolRun
from ...conversation.entries import CallOutcome
from ...protocol.json_codec import loads
from ...protocol.messages import ToolCallBlock, ToolResultBlock
from ...tools.definition import MAX_SHOWN_COLUMNS, MAX_SHOWN_ROWS, RUN_PYTHON
from ..markdown.lazy import Answers
from ..nodes import Node, Nodes, element, label
from ..tables import table_of
from .approval import render_approval, render_steps
from .code import codes_so_far, render_code
from .escaped_json import as_json, exact_json, exact_line
from .outputs import render_output

_PREVIEW_CHARACTERS = 120
_CALL_PART = "message content-block tool-call-block assistant-message"
_LABELS = {
    CallOutcome.NOT_RUN: "toolSkipped",
    CallOutcome.STARTED: "toolUnknown",
    CallOutcome.DONE: "toolDone",
    CallOutcome.FAILED: "toolFailed",
    CallOutcome.REFUSED: "toolFailed",
    CallOutcome.DECLINED: "toolDeclined",
}
_LABELS_UNDER_WAY = _LABELS | {
    CallOutcome.NOT_RUN: "toolQueued",
    CallOutcome.STARTED: "toolRunning",
}


@dataclass(frozen=True, slots=True)
class Card:
    call: ToolCallBlock
    facts: CallState
    run: ToolRun | None = None
    result: ToolResultBlock | None = None
    asking: PendingConfirmation | None = None

    @property
    def state(self) -> str:
        """The name of its label."""
        outcome = self.facts.outcome
        if not self.result:
            return _LABELS_UNDER_WAY[outcome]
        found = {finding.kind for step in self.facts.steps or () for finding in step.findings}
        if ("skipped" if outcome is CallOutcome.DONE else "differs") in found:
            return "toolDiffers"
        if outcome is CallOutcome.FAILED and "cancelled" in found:
            return "toolDeclined"
        return _LABELS[outcome]

    @property
    def is_queued(self) -> bool:
        return self.facts.outcome is CallOutcome.NOT_RUN and not (self.result or self.asking)

    @property
    def is_folded(self) -> bool:
        """Whether it has changed nothing, and needs nothing of the user. Code is watched until it
        has run, and a call that was stopped says so."""
        if self.facts.outcome is CallOutcome.REFUSED:
            return True
        if self.asking or not (self.run and self.run.read_only):
            return False
        is_open = self.facts.outcome is CallOutcome.STARTED
        return not (is_open and (self.result or _code_of(self.call)))


def render_card(card: Card, answers: Answers) -> Nodes:
    """What the call shows follows its details, so that it is seen while those are closed."""
    if card.asking:
        return (element("div", render_approval(card.asking), class_="asks", part=_CALL_PART),)
    shown = [element("div", *nodes, class_="shown", part="tool-output") for nodes in _shown(card)]
    if card.facts.outcome is CallOutcome.DONE:
        shown.append(element("#rendered", name=card.call.name, call=card.call.call_id))
    return (*shown,) if card.is_folded else (render_details(card, answers), *shown)


def _shown(card: Card) -> list[Nodes]:
    facts, run = card.facts, card.run
    if facts.steps:
        return [(render_steps(facts.steps),)] if card.result else []
    # A cell that fails may already have written files.
    if run and (facts.outcome is CallOutcome.DONE or (card.result and _code_of(card.call))):
        return list(map(render_output, run.attachments or ()))
    if card.result or not (run and run.progress):
        return []
    text, fraction = run.progress.text, run.progress.fraction
    bar = element("progress", **({} if fraction is None else {"value": f"{fraction:.3f}"}))
    return [(element("label", element("bdi", text), bar, class_="caption"),)]


def _code_of(call: ToolCallBlock) -> str | None:
    code = call.input.get("code") if call.name == RUN_PYTHON and len(call.input) == 1 else None
    return code if isinstance(code, str) else None


def render_unfinished_code(arguments: str, answers: Answers) -> Nodes:
    """A card for each call to `run_python` that the model is still writing."""
    summary = element("summary", element("#tool", name=RUN_PYTHON))
    part = "message tool-call-block streaming-message"
    return tuple(
        element(
            "details", summary, render_code(code, answers), class_="step", part=part, open="open"
        )
        for code in codes_so_far(arguments)
        if code.strip()
    )


def render_details(card: Card, answers: Answers) -> Node:
    call, duration = card.call, card.run and card.run.duration_ms
    preview = ", ".join(f"{key}: {as_json(value, None)}" for key, value in call.input.items())
    preview = "" if card.facts.steps else preview
    if code := _code_of(call):
        preview = " ".join(code[: 2 * _PREVIEW_CHARACTERS].split())
        arguments = render_code(code, answers)
    else:
        exact = element("pre", *exact_json(call.input), tabindex="0", dir="ltr")
        arguments = _section("arguments", exact) if call.input else ""
    summary = element(
        "summary",
        element("#tool", name=call.name),
        element("span", exact_line(preview[:_PREVIEW_CHARACTERS]), class_="preview"),
        "" if duration is None else element("#duration", ms=str(duration)),
        element("span", label(card.state), class_="state"),
    )
    return element(
        "details",
        summary,
        arguments,
        render_result(card.result) if card.result else "",
        class_=f"step {card.state}",
        part=_CALL_PART,
        **({"open": "open"} if code and not card.result else {}),
    )


def render_result(result: ToolResultBlock) -> Node:
    part = "message content-block tool-result-block tool-message"
    return _section("toolResult", *_content(result.text), part=part)


def _section(heading: str, *children: Node, **attributes: str) -> Node:
    return element("div", element("p", label(heading), class_="caption"), *children, **attributes)


def _content(text: str) -> list[Node]:
    records = _records(text)
    columns = list(dict.fromkeys(key for record in records for key in record))
    if not 0 < len(columns) <= MAX_SHOWN_COLUMNS:
        return [element("pre", text, tabindex="0", dir="auto")]
    shown = records[:MAX_SHOWN_ROWS]
    table = table_of(columns, [[_cell(each.get(c, "")) for c in columns] for each in shown])
    if len(shown) == len(records):
        return [table]
    note = label("someRows", shown=str(len(shown)), total=str(len(records)))
    return [table, element("p", note, class_="caption"), element("pre", text, tabindex="0")]


def _records(text: str) -> list[dict[str, Any]]:
    try:
        value = loads(text)
    except ValueError:
        return []
    return value if type(value) is list and all(type(item) is dict for item in value) else []


def _cell(value: Any) -> str:
    return value if isinstance(value, str) else as_json(value, None)

"""A tool call and its result as one card."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from ...controller.history import NEVER_RAN, OUTCOME_UNKNOWN
from ...controller.state import ToolRun
from ...protocol.json_codec import loads
from ...protocol.messages import ToolCallBlock, ToolResultBlock
from ...runtime.tool_call import declined
from ...tools import PageStep
from ...tools.definition import MAX_SHOWN_COLUMNS, MAX_SHOWN_ROWS, SHOWN
from ..nodes import Node, Nodes, element, label, scrolling_table
from .approval import render_steps
from .attachments import render_attachment
from .escaped_json import as_json, exact_json, exact_line

_PREVIEW_CHARACTERS = 120

StepsOf = Callable[[str, str], tuple[PageStep, ...]]
"""What a page action was approved to do, by the ids of its message and its call."""


def no_steps(_message_id: str, _call_id: str) -> tuple[PageStep, ...]:
    return ()


@dataclass(frozen=True, slots=True)
class Card:
    call: ToolCallBlock
    result: ToolResultBlock | None = None
    run: ToolRun | None = None
    awaits_approval: bool = False
    steps: tuple[PageStep, ...] = ()

    @property
    def state(self) -> str:
        """The name of its label."""
        if not self.result:
            return (
                "toolAsking"
                if self.awaits_approval
                else "toolRunning"
                if self.run
                else "toolQueued"
            )
        found = {finding.kind for step in self.steps for finding in step.findings}
        if self.result.status == "success":
            return "toolDiffers" if "skipped" in found else "toolDone"
        known = {
            NEVER_RAN: "toolSkipped",
            OUTCOME_UNKNOWN: "toolUnknown",
            declined(self.call.name): "toolDeclined",
        }
        if "differs" in found:
            return "toolDiffers"
        return known.get(self.result.text, "toolDeclined" if "cancelled" in found else "toolFailed")


def render_card(card: Card) -> Nodes:
    """What the call shows follows its details, so that it is seen while those are closed."""
    return _details(card), *(
        element("div", *nodes, class_="shown", part="tool-output") for nodes in _shown(card)
    )


def _shown(card: Card) -> list[Nodes]:
    run, result = card.run, card.result
    if card.steps:
        return [(render_steps(card.steps),)] if result else []
    if result and result.status == "success":
        if run and run.attachments:
            return list(map(render_attachment, run.attachments))
        return [(element("p", label("notKept"), class_="caption"),)] if SHOWN in result.text else []
    if result or not (run and run.progress):
        return []
    text, fraction = run.progress.text, run.progress.fraction
    bar = element("progress", **({} if fraction is None else {"value": f"{fraction:.3f}"}))
    return [(element("label", element("bdi", text), bar, class_="caption"),)]


def _details(card: Card) -> Node:
    call, duration = card.call, card.run and card.run.duration_ms
    preview = ", ".join(f"{key}: {as_json(value, None)}" for key, value in call.input.items())
    preview = "" if card.steps else preview
    summary = element(
        "summary",
        element("#tool", name=call.name),
        element("span", exact_line(preview[:_PREVIEW_CHARACTERS]), class_="preview"),
        "" if duration is None else element("#duration", ms=str(duration)),
        element("span", label(card.state), class_="state"),
    )
    arguments = element("pre", *exact_json(call.input), tabindex="0", dir="ltr")
    return element(
        "details",
        summary,
        _section("arguments", arguments) if call.input else "",
        render_result(card.result) if card.result else "",
        class_=f"step {card.state}",
        part="message content-block tool-call-block assistant-message",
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
    numeric = {c for c in columns if all(type(r.get(c) or 0) in (int, float) for r in shown)}

    def row(tag: str, values: dict[str, Any]) -> Node:
        cells = (
            element(tag, _cell(values.get(c, "")), class_="right" if c in numeric else "")
            for c in columns
        )
        return element("tr", *cells)

    head = element("thead", row("th", {column: column for column in columns}))
    table = scrolling_table(head, element("tbody", *(row("td", record) for record in shown)))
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

"""Reads back what an action set, and words whatever is not as the user approved it."""

import json
import re
from contextlib import suppress
from dataclasses import replace

from ...errors import ToolError
from .. import PageStep
from ..definition import PageFinding
from .facts import Control
from .gestures import Dialog
from .labels import names_secret
from .lines import clipped
from .options import hides_choices, is_among
from .plans import Move
from .secret_forms import without_secrets
from .secret_pairs import SECRET
from .survey import Page, Snapshot
from .targets import inspect, value_of

_LONGEST = 300
# As a mask sets out a phone number. A point, a comma or a sign can change what a number means.
_LAYOUT = re.compile(r"\s|(?<=[\w)])-(?=\w)|\((?=\w+\)[\s-]*\w)|\)(?=[\s-]*\w)")
_AS_SPACES = str.maketrans("(),", "   ")
_PLAIN_NUMBER = re.compile(r"-?\d+(\.\d+)?")
_LEADING_NUMBER = re.compile(r"(-?\d+(?:\.\d+)?)(?:$|%| \D)")
# With cents after the point, its commas can only part the thousands.
_AMOUNT = re.compile(r"[$€£¥]? ?(-?\d{1,3}(?:,?\d{3})*\.\d\d?) ?[$€£¥]?$")
_DIALOGS = {
    ("alert", True): "The page showed a message.",
    ("confirm", True): "The page asked to confirm, and the user agreed.",
    ("confirm", False): "The page asked to confirm, and the user cancelled.",
    ("prompt", True): "The page asked a question, and the user answered.",
    ("prompt", False): "The page asked a question, and the user cancelled.",
}


async def read_back(page: Page, move: Move, after: Snapshot) -> tuple[int, PageFinding] | None:
    """None if the page holds what the move was to set. Otherwise, with the control's ref."""
    assert move.target
    ref, identity = move.target.ref, move.target.identity
    unchecked = PageFinding("unchecked", identity.name)
    control, line = after.controls.get(ref, (None, None))
    # A list that drops a ticked row may give that row's checkbox to the next.
    reused = line and move.gesture == "toggle" and line.context != identity.context
    if not control or (reused and move.target.in_row):
        control = identity.only_in(after) or control
    if not control or {"private", "value not shown"}.intersection(control["states"]):
        # The editor of a table's cell leaves its text behind.
        left = (each.words for each in after.lines)
        typed = move.gesture == "type" and not control and move.given
        return None if typed and any(move.given in words for words in left) else (ref, unchecked)
    shown: tuple[str, ...] = ()
    if control["role"] == "combobox":
        with suppress(ToolError):
            shown = (await inspect(page, control["ref"], to_operate=False)).shown
    if _holds(move, control, shown):
        return None
    if hides_choices(shown) or (reused and move.target.in_row and not identity.only_in(after)):
        return ref, unchecked
    held = _state_of(control) if move.gesture == "toggle" else ", ".join(shown) or value_of(control)
    return control["ref"], PageFinding("differs", identity.name, clipped(held, _LONGEST))


def _state_of(toggle: Control) -> str:
    return "\u2611" if "checked" in toggle["states"] else "\u2610"


def _holds(move: Move, control: Control, shown: tuple[str, ...]) -> bool:
    value, wanted = value_of(control), move.given
    match move.gesture:
        case "toggle":
            return "mixed" not in control["states"] and wanted == ("checked" in control["states"])
        case "choose":
            return bool(value == ", ".join(wanted))
        case "pick":
            texts = [*shown, value]
            # A list may show less than its option says, as "+33" for "France +33".
            new = [text for text in texts if text and text not in move.step.previous]
            return all(is_among(w, texts) or any(_is_part(t, w) for t in new) for w in wanted)
    if value.split() == str(wanted).split():
        return True
    number = _LEADING_NUMBER if control["role"] in ("slider", "spinbutton") else _AMOUNT
    if (held := number.match(value)) and _PLAIN_NUMBER.fullmatch(str(wanted)):
        return float(held[1].replace(",", "")) == float(wanted)
    bare = _LAYOUT.sub("", value) == _LAYOUT.sub("", str(wanted))
    return bare and len(value) > len(str(wanted))


def _is_part(text: str, option: str) -> bool:
    return f" {text} " in " " + option.translate(_AS_SPACES) + " "


def as_told(ref: int, finding: PageFinding) -> str:
    """For the part of a result that is the page's."""
    states = {"\u2611": "checked", "\u2610": "not checked"}
    held = states.get(finding.text) or json.dumps(without_secrets(finding.text), ensure_ascii=False)
    return f"! {ref} is {held}"


def dialog_findings(dialogs: list[Dialog]) -> tuple[PageFinding, ...]:
    return tuple(
        PageFinding("said" if each["accepted"] else "cancelled", "", _message(each))
        for each in dialogs
    )


def _message(dialog: Dialog) -> str:
    return clipped(dialog["message"], _LONGEST)


def dialog_notes(dialogs: list[Dialog]) -> tuple[list[str], list[str]]:
    """Our words about them, and the page's."""
    notes = [_DIALOGS[each["kind"], each["accepted"]] for each in dialogs]
    said = []
    for each in dialogs:
        said.append(f"{each['kind']}: {without_secrets(_message(each))}")
        if answer := clipped(each["answer"], _LONGEST):
            secret = names_secret(each["message"])
            said.append(f"answer: {SECRET if secret else without_secrets(answer)}")
    return list(dict.fromkeys(notes)), said


def with_findings(step: PageStep, *findings: PageFinding) -> PageStep:
    return replace(step, findings=(*step.findings, *findings))


def on_arrival(
    steps: tuple[PageStep, ...], dialogs: list[Dialog], outline: str
) -> tuple[tuple[PageStep, ...], str]:
    """The steps and the result of an action that has loaded the page with this outline."""
    notes, said = dialog_notes(dialogs)
    if skipped := sum(each.kind == "skipped" for step in steps for each in step.findings):
        notes.append(f"The page was left early, so the last {skipped} of the fields were not set.")
    steps = (*steps[:-1], *(with_findings(s, *dialog_findings(dialogs)) for s in steps[-1:]))
    return steps, "\n".join([" ".join([*notes, outline]), *said])


class Differences:
    """The fields that hold something else than was approved, for whoever is asked to submit."""

    def __init__(self) -> None:
        self._fields: dict[int, tuple[Control, PageFinding]] = {}

    def note(self, ref: int, finding: PageFinding | None, after: Snapshot) -> None:
        self._fields.pop(ref, None)
        if finding and finding.kind == "differs":
            self._fields[ref] = after.controls[ref][0], finding

    def warned(self, move: Move, now: Snapshot) -> PageStep:
        if move.gesture not in ("click", "press"):
            return move.step
        controls = now.controls if self._fields else {}
        still = (
            finding
            for ref, (was, finding) in self._fields.items()
            if ref in controls and _content(controls[ref][0]) == _content(was)
        )
        return with_findings(move.step, *still)


def _content(control: Control) -> tuple[str, str]:
    return value_of(control), _state_of(control)

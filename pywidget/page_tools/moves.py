"""Makes a plan's moves, and reports what came of them."""

from ..errors import ToolError
from .plans import Move, place_of
from .reports import Report, changes
from .survey import Page, Snapshot
from .targets import inspect

_CHANGED = "Element {} changed at the last moment, so it was left alone."
_NOTES = {
    "busy": "The page is still changing or loading.",
    "leaving": "Another page was asked for and has not come: it is slow, it is a download, or "
    "the user chose to stay. Do not repeat the action.",
    "tab": "The link opens in another tab, which you cannot read.",
    "download": "The link is a download.",
}


async def make(page: Page, moves: list[Move], before: Snapshot) -> Report:
    due = [move for move in moves if move.gesture]
    notes = ["Done."]
    for index, move in enumerate(due):
        try:
            if index:
                await _require_the_same(page, move)
            notes += await _make(page, move, before, settle=move is due[-1])
        except ToolError as error:
            done = ", ".join(str(each.target.ref) for each in due[:index] if each.target)
            raise ToolError(f"Only these were set: {done}. {error}" if done else error) from error
    report = changes(before, await Snapshot.of(page))
    report.notes[:0] = notes
    return report


async def _require_the_same(page: Page, move: Move) -> None:
    """An earlier field may have changed a later one."""
    if move.target and await inspect(page, move.target.ref) != move.target.facts:
        raise ToolError(_CHANGED.format(move.target.ref))


async def _make(page: Page, move: Move, before: Snapshot, *, settle: bool) -> list[str]:
    ref = move.target.ref if move.target else None
    if move.gesture == "pick":
        await _act(page, "click", ref)
        return await _act(page, "click", await _option(page, move.given, before))
    notes = await _act(page, move.gesture, ref, move.given, settle=settle)
    if move.gesture == "click" and move.target and (opens := move.target.facts.opens):
        notes.append(_NOTES[opens])
    return notes


async def _act(
    page: Page, gesture: str | None, ref: int | None, given: object = None, *, settle: bool = True
) -> list[str]:
    outcome = await page.call("act", gesture, ref, given, settle)
    if outcome is None:
        raise ToolError(_CHANGED.format(ref))
    notes = [] if outcome["page"] == "settled" else [_NOTES[outcome["page"]]]
    if gesture == "scroll":
        if (fraction := outcome["value"]) is None:
            raise ToolError("That does not scroll. Give the ref of an area that says it does.")
        notes.append(f"It is now {fraction:.0%} of the way down.")
    return notes


async def _option(page: Page, wanted: str, before: Snapshot) -> int:
    """Among those that opening the list brought up."""
    earlier = {control["ref"] for line in before.lines for control in line.controls}
    controls = (control for line in (await Snapshot.of(page)).lines for control in line.controls)
    options = [each for each in controls if each["role"] == "option" and each["ref"] not in earlier]
    try:
        ref = options[place_of(wanted, tuple(each["name"] for each in options))]["ref"]
        await inspect(page, ref)
    except ToolError as error:
        raise ToolError(f"The list was opened, but nothing was chosen. {error}") from error
    return ref

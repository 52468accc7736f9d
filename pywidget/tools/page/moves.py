"""Makes a plan's moves, each by what the page then holds, and reports what came of them."""

from collections.abc import Awaitable, Callable
from dataclasses import replace

from ...errors import ToolError
from .. import PageStep
from ..definition import PageFinding
from .findings import Differences, as_told, dialog_findings, dialog_notes, read_back, with_findings
from .gestures import CHANGED, Gestures, Wait
from .lists import DrawnList
from .options import place_of
from .plans import Move
from .reports import UNTRUSTED, Report, changes
from .survey import Page, Snapshot
from .targets import Facts, Target, inspect

_SETTING = ("toggle", "type", "choose", "pick", "slide")
_SKIPPED = PageFinding("skipped")
_NOTES = {
    "busy": "The page is still changing or loading.",
    "leaving": "Another page was asked for and has not come: it is slow, it is a download, or "
    "the user chose to stay. Do not repeat the action.",
    "tab": "The link opens in another tab, which you cannot read.",
    "download": "The link is a download.",
}


class Action:
    def __init__(
        self,
        page: Page,
        moves: list[Move],
        before: Snapshot,
        show: Callable[[tuple[PageStep, ...]], Awaitable[None]],
    ) -> None:
        self._page = page
        self._gestures = Gestures(page)
        self._moves = moves
        self._before = before
        self._show = show
        self._made: list[Move] = []
        """As they turned out: with the element that was found, and its options' own texts."""
        self._notes: list[str] = []

    async def make(self, differences: Differences) -> Report:
        problem = await self._make_all()
        await self._gestures.settle()
        after = await Snapshot.of(self._page)
        found: list[tuple[int, PageFinding] | None] = []
        for move in self._made:
            sets = move.target if move.gesture in _SETTING else None
            found.append(result := await read_back(self._page, move, after) if sets else None)
            if sets:
                ref, finding = result or (sets.ref, None)
                differences.note(ref, finding, after)
        steps = list(self._steps(len(self._made)))
        for at, result in enumerate(found):
            steps[at] = with_findings(steps[at], *(result[1:] if result else ()))
        if problem and (result := await self._half_made(after)):
            differences.note(*result, after)
            found.append(result)
            steps[len(self._made)] = replace(steps[len(self._made)], findings=result[1:])
        steps[-1] = with_findings(steps[-1], *dialog_findings(self._gestures.dialogs))
        self._show(tuple(steps))
        return self._report(after, [each for each in found if each], problem)

    async def _half_made(self, after: Snapshot) -> tuple[int, PageFinding] | None:
        """The move that failed may have chosen some of its options."""
        move = self._moves[len(self._made)]
        result = await read_back(self._page, move, after) if move.gesture == "pick" else None
        changed = result and result[1].kind == "differs" and result[1].text != move.step.previous
        return result if changed else None

    def _steps(self, reached: int) -> tuple[PageStep, ...]:
        steps = [move.step for move in self._moves]
        return (*steps[:reached], *(with_findings(step, _SKIPPED) for step in steps[reached:]))

    async def _make_all(self) -> str:
        """Gives what stopped it, if anything did."""
        for move in self._moves:
            # This stays on the card if the move loads another page, or the user stops the turn.
            await self._show(self._steps(len(self._made) + 1))
            try:
                self._made.append(await self._make(move))
            except ToolError as error:
                return str(error)
        return ""

    def _report(self, after: Snapshot, found: list[tuple[int, PageFinding]], stop: str) -> Report:
        report, dialogs = changes(self._before, after), self._gestures.dialogs
        notes, said = dialog_notes(dialogs)
        differing = [(ref, each) for ref, each in found if each.kind == "differs"]
        problem, _, quoted = stop.partition(f"\n{UNTRUSTED}\n")
        report.failed = bool(stop or differing) or not all(each["accepted"] for each in dialogs)
        verdict = [] if report.failed else ["Done."]
        if stop and (made := [str(move.target.ref) for move in self._made if move.target]):
            verdict.append(f"Only these were set: {', '.join(made)}.")
        verdict += [problem] if problem else []
        if differing:
            verdict.append("Not as approved (marked !). Put it right or tell the user first.")
        if unchecked := [str(ref) for ref, each in found if each.kind == "unchecked"]:
            verdict.append(f"Could not be read back: {', '.join(unchecked)}.")
        if (state := self._gestures.page_state) != "settled":
            notes.append(_NOTES[state])
        report.notes[:0] = [*verdict, *notes, *self._notes]
        report.content[:0] = [*quoted.splitlines(), *(as_told(*pair) for pair in differing), *said]
        return report

    async def _make(self, move: Move) -> Move:
        if move.gesture not in _SETTING or not move.target:
            await self._operate(move)
            return move
        while True:
            try:
                target = await self._as_it_is_now(move.target)
                if move.gesture == "choose":
                    places = [place_of(text, target.facts.options) for text in move.given]
                break
            except ToolError:
                # An earlier field may still be loading this one.
                if not (self._made and await self._gestures.settle()):
                    raise
        move, ref = replace(move, target=target), target.ref
        wait: Wait = "full" if len(self._made) + 1 == len(self._moves) else "glance"
        match move.gesture:
            case "toggle":
                await self._toggle(target, move.given, wait)
            case "choose":
                await self._gestures.make("choose", ref, places, wait=wait)
                return replace(move, given=[target.facts.options[place] for place in places])
            case "pick":
                return replace(move, given=await self._list(ref).choose(move.given))
            case "slide":
                await self._gestures.make("slide", ref, move.given, wait=wait)
            case _:
                return await self._type(move, target, wait)
        return move

    async def _operate(self, move: Move) -> None:
        ref = move.target.ref if move.target else None
        fraction = await self._gestures.make(move.gesture, ref, move.given, wait="full")
        if move.gesture == "click" and move.target and (opens := move.target.facts.opens):
            self._notes.append(_NOTES[opens])
        if move.gesture == "scroll":
            if fraction is None:
                raise ToolError("That does not scroll. Give the ref of an area that says it does.")
            self._notes.append(f"It is now {fraction:.0%} of the way down.")

    async def _as_it_is_now(self, target: Target) -> Target:
        """An earlier field may have changed a later one, drawn it anew, or given it to another."""
        try:
            facts = await inspect(self._page, target.ref)
            if not self._is_the_same(target, facts):
                raise ToolError(CHANGED.format(target.ref))
        except ToolError:
            control = target.identity.only_in(await Snapshot.of(self._page))
            if not control or control["ref"] == target.ref or "private" in control["states"]:
                raise
            facts = await inspect(self._page, control["ref"])
            if not self._is_the_same(target, facts):
                raise
            target = replace(target, ref=control["ref"])
        return replace(target, facts=facts)

    def _is_the_same(self, target: Target, now: Facts) -> bool:
        was = target.facts
        # A quantity changes the total in its own row.
        edited = any(each.target and each.target.facts.record == was.record for each in self._made)
        kinds = [(f.name, f.holds, f.input_type, f.destination) for f in (was, now)]
        return (edited or was.record_key == now.record_key) and kinds[0] == kinds[1]

    async def _toggle(self, target: Target, wanted: bool, wait: Wait) -> None:
        checked = target.facts.checked
        if checked is None:
            # One click takes a partly ticked box to either end.
            await self._gestures.make("click", target.ref, wait="brief")
            checked = (await inspect(self._page, target.ref)).checked
        if checked != wanted:
            await self._gestures.make("click", target.ref, wait=wait)

    def _list(self, ref: int) -> DrawnList:
        return DrawnList(self._gestures, ref, self._before)

    async def _type(self, move: Move, target: Target, wait: Wait) -> Move:
        ref, text, make = target.ref, move.given, self._gestures.make
        is_list, last = target.identity.role == "combobox", wait == "full"
        drawn = self._list(ref)
        # The suggestions of a search box lead away from the page.
        if is_list and text and not target.facts.searches:
            if option := await drawn.type_and_take(text):
                return replace(move, gesture="pick", given=[option])
        else:
            await make("type", ref, text, wait=wait if target.facts.suggests else "glance")
        if last and text and await drawn.suggestions(text):
            self._notes.append("It offers suggestions, and none is chosen yet.")
            return move
        await drawn.leave(wait)
        if not (last and text) or is_list:
            return move
        held = await drawn.text()
        if held and target.facts.in_cell:
            self._notes.append("The editor of a cell may need Enter to take it.")
        elif held == "":
            await make("type", ref, text, wait="full")
            self._notes.append(f"Field {ref} drops its text unless Enter is pressed in it now.")
        return move

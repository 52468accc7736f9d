"""From a ref to the element that the model meant by it, or to the reason why there is none."""

from dataclasses import dataclass

from ..errors import ToolError
from ..shapes import read
from .facts import Control
from .lines import Line, clipped
from .reports import quoting
from .survey import Page, Snapshot

_OBSTACLES = {
    "gone": "is not on the page, or no longer. Read the page again.",
    "hidden": "is hidden.",
    "disabled": "is disabled.",
    "covered": "is covered by something else, which has to be closed first.",
}


@dataclass(frozen=True, slots=True)
class Facts:
    """What acting on an element depends on, beyond what the outline says."""

    name: str
    destination: str | None
    """Of its link, or else of its form."""
    is_link: bool
    opens: str | None
    """"tab" or "download"."""
    holds: str | None
    """"text" or "options"."""
    input_type: str | None
    max_length: int | None
    options: tuple[str, ...]


@dataclass(frozen=True, slots=True)
class Identity:
    """A framework may reuse an element for another record, so a ref alone proves nothing."""

    role: str
    name: str
    context: str

    @classmethod
    def of(cls, control: Control, line: Line) -> "Identity":
        name, context = clipped(control["name"], 120), line.context
        return cls(control["role"], name, "" if context == name else context)


@dataclass(frozen=True, slots=True)
class Target:
    ref: int
    identity: Identity
    states: frozenset[str]
    """Those that decide what an action does."""
    facts: Facts


async def inspect(page: Page, ref: int, *, to_operate: bool = True) -> Facts:
    found = await page.call("inspect", ref, to_operate)
    if obstacle := found.get("obstacle"):
        cover = [clipped(found["cover"], 100)] if found.get("cover", "").strip() else []
        raise ToolError(quoting(f"Element {ref} {_OBSTACLES[obstacle]}", *cover))
    return read(Facts, found)


class Targets:
    """Remembers what each ref stood for when the model last saw it."""

    def __init__(self) -> None:
        self._seen: dict[int, tuple[Control, Line]] = {}

    def note(self, lines: list[Line]) -> None:
        self._seen |= {
            control["ref"]: (control, line) for line in lines for control in line.controls
        }

    async def find(
        self, page: Page, refs: list[int], *, to_operate: bool = True
    ) -> tuple[list[Target], Snapshot]:
        if unknown := [ref for ref in refs if ref not in self._seen]:
            raise ToolError(f"Element {unknown[0]} {_OBSTACLES['gone']}")
        facts = [await inspect(page, ref, to_operate=to_operate) for ref in refs]
        snapshot = await Snapshot.of(page)
        now = {c["ref"]: (c, line) for line in snapshot.lines for c in line.controls}
        targets = []
        for ref, its_facts in zip(refs, facts, strict=True):
            if ref not in now:
                raise ToolError(f"Element {ref} {_OBSTACLES['hidden']}")
            control, line = now[ref]
            if (identity := Identity.of(control, line)) != Identity.of(*self._seen[ref]):
                self.note([line])
                raise ToolError(quoting(f"Element {ref} has changed. It now reads:", line.text))
            states = {"checked", "expanded", "multiple", "private", "readonly"}
            targets.append(
                Target(ref, identity, frozenset(states.intersection(control["states"])), its_facts)
            )
        return targets, snapshot

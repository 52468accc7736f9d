"""From a ref to the element that the model meant by it, or to the reason why there is none."""

from contextlib import aclosing, suppress
from dataclasses import dataclass, field

from ...errors import ToolError
from ...protocol.json_codec import read
from .facts import Control
from .lines import Line, clipped
from .reports import quoting, without_refs
from .survey import Page, Snapshot, Survey

_OBSTACLES = {
    "gone": "is not on the page, or no longer. Read the page again.",
    "hidden": "is hidden.",
    "disabled": "is disabled.",
    "covered": "is covered by something else, which has to be closed first.",
}
_LONGEST_COVER = 100
_DECIDING = frozenset({"checked", "disabled", "multiple", "private", "readonly"})


@dataclass(frozen=True, slots=True)
class Facts:
    """What acting on an element depends on, beyond what the outline says."""

    name: str
    group: str
    record: int | None
    """The ref of the row or box that it acts on."""
    record_words: str = field(compare=False)
    record_key: int
    """Changes with that record's ids, and with its words unless they are a clock's."""
    checked: bool | None
    """None if it is partly so."""
    shown: tuple[str, ...]
    """The texts in the box of a list that a library draws."""
    suggests: bool
    """Whether typing in it may bring up suggestions."""
    searches: bool
    in_cell: bool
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
        # The words beside a list are what is chosen in it.
        beside_list = control["role"] == "combobox" and not line.group
        return cls(control["role"], name, "" if context == name or beside_list else context)

    def only_in(self, snapshot: Snapshot) -> Control | None:
        """A framework may also draw the same control anew."""
        alike = [pair for pair in snapshot.controls.values() if pair[0]["role"] == self.role]
        found = [control for control, line in alike if Identity.of(control, line) == self]
        return found[0] if len(found) == 1 else None


@dataclass(frozen=True, slots=True)
class Target:
    ref: int
    identity: Identity
    states: frozenset[str]
    """Those that decide what an action does."""
    facts: Facts
    value: str
    in_row: bool


async def inspect(
    page: Page, ref: int, *, to_operate: bool = True, or_disabled: bool = False
) -> Facts:
    found = await page.call("inspect", ref, to_operate)
    if or_disabled and found.get("obstacle") == "disabled":
        return await inspect(page, ref, to_operate=False)
    if obstacle := found.get("obstacle"):
        cover = await _start_of(page, found["cover"]) if found.get("cover") else []
        raise ToolError(quoting(f"Element {ref} {_OBSTACLES[obstacle]}", *cover))
    return read(Facts, found)


async def _start_of(page: Page, ref: int) -> list[str]:
    """The first words of an element as the outline has them, and so with no secret."""
    texts: list[str] = []
    with suppress(ToolError):
        async with aclosing(Survey(page, ref).batches(_LONGEST_COVER)) as batches:
            async for batch in batches:
                texts += [without_refs(line.text) for line in batch]
                if sum(map(len, texts)) > _LONGEST_COVER:
                    break
    return [clipped(" ".join(texts), _LONGEST_COVER)] if texts else []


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
        """Only the first has to be enabled, since setting it may enable the others."""
        if unknown := [ref for ref in refs if ref not in self._seen]:
            raise ToolError(f"Element {unknown[0]} {_OBSTACLES['gone']}")
        facts = [
            await inspect(page, ref, to_operate=to_operate, or_disabled=ref != refs[0])
            for ref in refs
        ]
        snapshot = await Snapshot.of(page)
        now = snapshot.controls
        targets = []
        for ref, its_facts in zip(refs, facts, strict=True):
            if ref not in now:
                raise ToolError(f"Element {ref} {_OBSTACLES['hidden']}")
            control, line = now[ref]
            if (identity := Identity.of(control, line)) != Identity.of(*self._seen[ref]):
                self.note([line])
                raise ToolError(quoting(f"Element {ref} has changed. It now reads:", line.text))
            states, value = _DECIDING.intersection(control["states"]), value_of(control)
            targets.append(Target(ref, identity, states, its_facts, value, bool(line.group)))
        return targets, snapshot


def value_of(control: Control) -> str:
    return control.get("value", "").strip("\u200b")

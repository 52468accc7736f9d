"""What the model reads: a bounded part of the outline, or what an action changed in it."""

import re
from collections import Counter
from collections.abc import Iterable
from contextlib import aclosing
from dataclasses import dataclass, field
from urllib.parse import unquote, urlsplit

from .lines import Line, clipped
from .secret_forms import without_secrets
from .survey import Snapshot, Survey

MAX_CHARACTERS = 6_000
FIRST_READ_TOKENS = 680
"""About one screen. The model that wants more than that asks for it, and then gets larger parts."""
UNTRUSTED = "Untrusted page content:"
"""All that follows it in a result is the page's, so there is no end mark for a page to forge."""

_REMOVED_SHOWN = 10
_FIRST_READ_STEP = 2_000
# Close to how models count, which gives a table's figures twice the tokens of as much prose.
_TOKEN = re.compile(r"[A-Za-z]{1,10}|\d{1,3}|[!-/:-@\[-`{-~]{1,2}|[\x80-\u07ff]{1,3}|\S")
_ROUTE = re.compile(r"!?/[^?&=]*")
_REF = re.compile(r"(?<!\\)\[\d+ ")


@dataclass(slots=True)
class Report:
    notes: list[str] = field(default_factory=list)
    """Our own words."""
    content: list[str] = field(default_factory=list)
    shown: list[Line] = field(default_factory=list)
    most_tokens: int | None = None
    failed: bool = False
    _size: int = 0
    _tokens: int = 0

    def add(self, line: Line, prefix: str = "") -> bool:
        """False if there is no room for it."""
        self._size += len(prefix) + len(line.text) + 1
        fits = self._size <= MAX_CHARACTERS
        if self.most_tokens:
            self._tokens += len(_TOKEN.findall(line.text)) + 1
            fits &= self._tokens <= self.most_tokens or not self.shown
        if fits:
            self.content.append(prefix + line.text)
            self.shown.append(line)
        return fits

    def __str__(self) -> str:
        parts = [" ".join(self.notes), *([UNTRUSTED, *self.content] if self.content else [])]
        return "\n".join(filter(None, parts))


def quoting(note: str, *content: str) -> str:
    return str(Report([note], [without_secrets(text) for text in content]))


def without_refs(text: str) -> str:
    return _REF.sub("[", text)


def _place(url: str) -> str:
    """Without its query, where a form may have put a hidden field and a login its token."""
    parts = urlsplit(url)
    route = _ROUTE.match(parts.fragment)
    return unquote(parts.path + (f"#{route[0]}" if route else ""))


def address(url: str) -> str:
    return clipped(without_secrets(_place(url)), 200)


def _caption(title: str, url: str) -> str:
    return without_secrets(f"{clipped(title, 200)} ({address(url)})".lstrip())


async def read(survey: Survey, find: str = "", start: int | None = None) -> Report:
    first = not (find or start or survey.ref)
    start = start or 1
    report, picker = Report(most_tokens=FIRST_READ_TOKENS if first else None), _Picker(find, start)
    # A search goes on until it has matches, and so takes larger steps.
    step = _FIRST_READ_STEP if first else MAX_CHARACTERS * (10 if find or start > 1 else 1)
    async with aclosing(survey.batches(step)) as batches:
        async for batch in batches:
            if picker.fill(report, batch):
                break
    if not report.content and (find or start > 1):
        report.notes.append("No line matches." if find else f"There is no line {start}.")
    report.content.insert(0, _caption(survey.title, survey.url))
    return report


class _Picker:
    """Chooses lines, and gives one that comes out of its place its heading and its table's head."""

    def __init__(self, find: str, start: int) -> None:
        self._words = find.casefold().split()
        self._start = start
        self._above: dict[str, Line] = {}
        self._group = 0

    def fill(self, report: Report, lines: Iterable[Line]) -> bool:
        """Whether the report is full."""
        for line in lines:
            if line.is_heading or line.kind == "behind":
                self._above.clear()
            elif line.kind == "area":
                self._above.pop("head", None)
            if self._wants(line):
                for each in (*self._above.values(), line):
                    if not report.add(each, f"{each.number}: " if self._words else ""):
                        report.notes.append(f"There is more: read on with start={line.number}.")
                        return True
                self._above.clear()
                self._group = line.group
            elif line.is_heading or line.kind == "head":
                self._above[line.kind] = line
        return False

    def _wants(self, line: Line) -> bool:
        if line.number < self._start:
            return False
        # The rest of a list item that matched may hold its buttons.
        if not self._words or (line.group and line.group == self._group):
            return True
        text = line.text.casefold()
        return all(word in text and word in without_refs(text) for word in self._words)


def changes(before: Snapshot, after: Snapshot) -> Report:
    if _place(before.url) != _place(after.url):
        caption = _caption(after.title, after.url)
        report = Report(["The page is now another."], [caption], most_tokens=FIRST_READ_TOKENS)
        _Picker("", 1).fill(report, after.lines)
        return report
    now, earlier = ([e for e in each.lines if e.kind != "behind"] for each in (after, before))
    added, kept = _split(now, earlier)
    removed, were = _split(earlier, now)
    # A control's new state says all that its old one would.
    renewed = {control["ref"] for line in added for control in line.controls}
    removed = [line for line in removed if not any(c["ref"] in renewed for c in line.controls)]
    moved = next((at for at, line in enumerate(kept) if line.text != were[at].text), None)
    if not (added or removed) and moved is None:
        return Report(["Nothing on the page changed."])
    report = Report(["Changes (+ new or changed, - gone, ~ in a new order):"])
    for line in removed[:_REMOVED_SHOWN]:
        report.content.append(f"- {clipped(without_refs(line.text), 100)}")
    if len(removed) > _REMOVED_SHOWN:
        report.content.append(f"- and {len(removed) - _REMOVED_SHOWN} more lines")
    reordered = [] if moved is None else kept[moved:][:_REMOVED_SHOWN]
    for prefix, line in [*(("+ ", each) for each in added), *(("~ ", each) for each in reordered)]:
        if not report.add(line, prefix):
            report.notes.insert(0, f"There is more: page.read with start={line.number}.")
            break
    return report


def _split(lines: list[Line], others: list[Line]) -> tuple[list[Line], list[Line]]:
    """The lines that the others lack, and the rest. difflib takes seconds on a sorted table."""
    unmatched = Counter(line.fingerprint for line in others)
    own: list[Line] = []
    shared: list[Line] = []
    for line in lines:
        unmatched[line.fingerprint] -= 1
        (shared if unmatched[line.fingerprint] >= 0 else own).append(line)
    return own, shared

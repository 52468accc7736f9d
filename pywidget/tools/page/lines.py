"""The page's facts as lines of an outline.

# A heading
Some text, with a [4 link to the terms].
[5 textbox Name="Ada" (required)]
|a cell|another|[6 button Delete]
"""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass

from .facts import Control, RawLine
from .secret_fields import is_secret, is_value_of_secret, withhold
from .secret_forms import without_secrets
from .secret_pairs import SECRET
from .secret_spans import LineGuard, SplitNumbers, unfinished_lines, with_characters_joined

_LONGEST_LINE = 1_000
_LONGEST_NAME = 300
_LONGEST_VALUE = 500
_LONGEST_CONTEXT = 80
LONGEST_OPTION = 100
_OPTIONS_SHOWN = 12
_HEADINGS = {f"h{level}": "#" * level + " " for level in range(1, 7)}
_BEHIND = "(The rest of the page, under that:)"
_MARK = re.escape(SECRET)
_LIKE_A_CONTROL = re.compile(r"\[(?=\d+ )")


@dataclass(slots=True)
class Line:
    number: int
    kind: str
    group: int
    text: str
    controls: list[Control]
    words: str
    """The text of its row or list item so far, or else its own, with no controls but links."""
    fingerprint: int
    """Changes with its text, and with a secret that its text leaves out."""

    @property
    def is_heading(self) -> bool:
        return self.kind in _HEADINGS

    @property
    def context(self) -> str:
        """What tells one row's Delete button from the next row's."""
        return clipped(self.words, _LONGEST_CONTEXT)


def clipped(text: str, length: int) -> str:
    text = " ".join(text.split())
    # Secrets go first: one that is cut short would no longer be known for one.
    return text if len(text) <= length else without_secrets(text[: length + 2_000])[:length] + "…"


def written(control: Control) -> str:
    name = _escaped(clipped(control["name"], _LONGEST_NAME)).replace("]", "\\]")
    text = f"[{control['ref']} {control['role']} {name}".rstrip()
    # MUI holds an empty list open with a zero-width space.
    if value := control.get("value", "").strip("\u200b"):
        # Before it is quoted, which would put escapes into a secret of several lines.
        value = without_secrets(value)
        if len(value) > _LONGEST_VALUE:
            value = f"{clipped(value, _LONGEST_VALUE)} (cut short)"
        text += "=" + _escaped(json.dumps(value, ensure_ascii=False))
    notes = control["states"]
    if options := control.get("options"):
        shown = [clipped(option, LONGEST_OPTION) or '""' for option in options[:_OPTIONS_SHOWN]]
        more = f", and {len(options) - len(shown)} more" if len(options) > len(shown) else ""
        notes = [*notes, f"options: {'; '.join(shown)}{more}"]
    return f"{text} ({_escaped(', '.join(notes))})]" if notes else text + "]"


def _escaped(text: str) -> str:
    """So that a page's text cannot pass for a control."""
    return _LIKE_A_CONTROL.sub(r"\\[", text) if "[" in text else text


class LineWriter:
    def __init__(self, *, from_part: bool = False) -> None:
        """With `from_part`, the lines before that mark only tell what is secret after it."""
        self._before_part = from_part
        self.count = 0
        self.secret_fields: list[int] = []
        """The refs of those that it has found, for the caller to take."""
        self._group_words: dict[int, str] = {}
        self._waiting: list[RawLine] = []
        self._numbers = SplitNumbers()
        self._guard = LineGuard()
        self._behind = False
        self._last_value = ""

    def write(self, facts: list[RawLine], *, last: bool) -> list[Line]:
        facts = self._waiting + facts
        self._numbers.take_out(facts)
        ready = len(facts) - (0 if last else unfinished_lines(facts))
        self._waiting = facts[ready:]
        lines = []
        for kind, group, *parts in with_characters_joined(facts[:ready]):
            if kind == "part":
                self._before_part = False
            elif kind == "behind":
                self._behind = self.count > 0
            # A grid may announce its scrolling body between its head and its rows.
            elif kind == "area" and parts[0]["role"] not in ("area", "rowgroup"):
                self._guard.leave_table()
            pieces, words, controls = [], [], []
            for part in parts:
                if type(part) is str:
                    words.append(part)
                    pieces.append(_escaped(part.replace("|", "\\|") if group else part))
                elif part is None:
                    words.append(" ")
                    pieces.append("|")
                else:
                    if "clues" in part:
                        self._guard_field(part)
                    controls.append(part)
                    pieces.append(written(part))
                    if part["role"] == "link":
                        words.append(part["name"])
            whole = " ".join("".join(pieces).split())
            if kind in ("row", "head"):
                whole = whole.replace(" |", "|").replace("| ", "|")
            if not whole.strip("|") or not (text := self._guard.clean(kind, whole)):
                continue
            if self._before_part:
                continue
            if self._behind:
                self._behind = False
                self.count += 1
                lines.append(Line(self.count, "behind", 0, _BEHIND, [], "", 0))
            if text != whole:
                _rename_as_in(text, controls)
            said = self._with_earlier_words(group, "".join(words))
            left_out = "" if text == whole else whole
            for piece in _wrapped(_HEADINGS.get(kind, "") + text):
                self.count += 1
                its_own = [each for each in controls if f"[{each['ref']} " in piece]
                fingerprint = hash((piece, left_out, *(c.get("value") for c in its_own)))
                lines.append(Line(self.count, kind, group, piece, its_own, said, fingerprint))
        return lines

    def _guard_field(self, field: Control) -> None:
        if is_secret(field) or is_value_of_secret(field, self._last_value):
            withhold(field)
            self.secret_fields.append(field["ref"])
        # A list of types may stand between a setting's name and its value.
        if "options" not in field or not self._last_value:
            self._last_value = field.get("value", "")[:_LONGEST_NAME]

    def _with_earlier_words(self, group: int, words: str) -> str:
        if not group:
            return words
        earlier = self._group_words.get(group, "")
        if len(earlier) < _LONGEST_LINE:
            earlier = self._group_words[group] = f"{earlier} {words}"
        return earlier


def _rename_as_in(text: str, controls: list[Control]) -> None:
    """A name that was taken out of its line must not reach a card or an error either."""
    for control in controls:
        if re.search(rf"\[{control['ref']} {re.escape(control['role'])} {_MARK}", text):
            control["name"] = SECRET


def _wrapped(text: str) -> Iterator[str]:
    """Any line fits a result. It is cut at a space, and not inside a control, where it can be."""
    start = 0
    while len(text) - start > _LONGEST_LINE:
        end = start + _LONGEST_LINE
        cut = text.rfind(" ", start + _LONGEST_LINE // 2, end) + 1 or end
        if (opening := text.rfind("[", start + 1, cut)) > text.rfind("]", start, cut):
            cut = opening
        yield text[start:cut]
        start = cut
    yield text[start:]

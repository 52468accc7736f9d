"""Finds the secrets that no one line gives away: those that are split up, or labelled above."""

import re
from collections import deque
from collections.abc import Iterator

from .facts import RawLine
from .labels import CODE_LIST, PHRASE, PIECE, VAGUE, names_secret, words_after_secret
from .secret_forms import (
    CARD,
    KEY_BEGINS,
    LEAD,
    SECRET,
    is_card_number,
    is_code,
    is_iban,
    without_secrets,
)

_GROUP = re.compile(r"[\s-]*([0-9A-Z]{1,6})[\s-]*")
_CARD_GROUPS = re.compile(r"\d{4}(?: \d{4,6}){2,3}")
_MOST_GROUPS = 9
_KEY_LINE = re.compile(r"\s*(?:\d+\s+)?(?:[\w+/=]+|[\w-]+: .*|-----\s?END .*)\s*")
_WORD = r"(?:\d\d?\.?[ |]?)?[a-z]{3,8}"
_PHRASE = re.compile(rf"(?:{_WORD} ){{11,23}}{_WORD}$")
_PART_OF_A_PHRASE = re.compile(rf"\|?{_WORD}(?:[ |]{_WORD}){{0,23}}")
_LISTED_CODE = re.compile(r"(?=.{8})[0-9a-z]{4,16}(?:-[0-9a-z]{4,8}){0,5}")
_ITEM_NUMBER = re.compile(r"\d\d?[.)]?")
_LONG_START = re.compile(r"[\w-]{16,}")
_CELL_EDGE = re.compile(r"(?<!\\)\|")
_LONGEST_PHRASE = 330
_LONGEST_LABEL = 60
_LONGEST_CODES = 200
_LINES_REMEMBERED = 3

_Group = tuple[RawLine, int, str]
"""Its line, its place there, and its characters."""


def unfinished_lines(lines: list[RawLine]) -> int:
    """How many at the end may hold the start of a number, and have to wait for the rest."""
    count = 0
    for line in reversed(lines[-_MOST_GROUPS:]):
        if line[0] == "row" or not any(_GROUP.fullmatch(_said(part)) for part in line[2:]):
            break
        count += 1
    return count


def _said(part: object) -> str:
    return part if type(part) is str else part.get("value", "") if type(part) is dict else ""


class SplitNumbers:
    """Takes out a card number or an IBAN whose groups each have a box, a cell or a line."""

    def __init__(self) -> None:
        self._columns = 0

    def take_out(self, lines: list[RawLine]) -> None:
        for run in self._runs(lines):
            for start in range(len(run) - 2):
                groups, mark = _number_at(run[start : start + _MOST_GROUPS])
                for line, at, _ in groups:
                    if type(line[at]) is str:
                        line[at] = mark
                    elif "clues" in line[at]:
                        # From here on it is like a field that the page has marked.
                        line[at]["clues"]["autocomplete"] = "cc-number"

    def _runs(self, lines: list[RawLine]) -> Iterator[list[_Group]]:
        run: list[_Group] = []
        for line in lines:
            if line[0] in ("head", "area"):
                heads = {part.strip() for part in line[2:] if type(part) is str}
                of_pieces = any(names_secret(head) or PIECE.occur_in(head) for head in heads)
                self._columns = 0 if of_pieces else sum(len(head) > 1 for head in heads)
            # Figures that each have a head of their own pass the check digit one time in ten.
            if line[0] == "row" and 0 < line.count(None) <= self._columns:
                continue
            for at, part in enumerate(line[2:], 2):
                if group := _GROUP.fullmatch(said := _said(part)):
                    run.append((line, at, group[1]))
                elif run and (said.strip(" \t\n\u00a0-\u2013") or type(part) is dict):
                    yield run
                    run = []
            if run and line[0] == "row":
                yield run
                run = []
        yield run


def _number_at(groups: list[_Group]) -> tuple[list[_Group], str]:
    """The first groups, if they make a secret number, and the mark for each."""
    texts = [text for _, _, text in groups]
    for count in range(len(texts), 2, -1):
        if _CARD_GROUPS.fullmatch(number := " ".join(texts[:count])) and is_card_number(number):
            return groups[:count], CARD
        if is_iban("".join(texts[:count])):
            return groups[:count], "(IBAN)"
    return [], ""


class LineGuard:
    """Takes the secrets out of one line after another, knowing what came before."""

    def __init__(self) -> None:
        self._in_key = False
        self._above: deque[tuple[str, str]] = deque(maxlen=_LINES_REMEMBERED)
        self._secret_columns: dict[int, str] = {}
        self._heading = ""

    def leave_table(self) -> None:
        self._secret_columns = {}

    def clean(self, kind: str, text: str) -> str:
        if self._in_key and _KEY_LINE.fullmatch(text.replace("|", " ")):
            self._in_key = "-----" not in text
            return ""
        self._in_key = "-----" in text and bool(KEY_BEGINS.search(text)) and "END " not in text
        if kind[1:].isdigit():
            self._heading = text[-_LONGEST_LABEL:]
        elif _LISTED_CODE.fullmatch(text) and CODE_LIST.occur_in(self._heading):
            return SECRET
        cleaned = self._without_phrase(self._without_secret_cells(kind, text))
        label = self._label_above() if kind in ("", "row") and _has_only_codes(text) else ""
        cleaned = without_secrets(cleaned, label)
        # A list of recovery codes or words has one label for them all.
        if not (_bare(cleaned).startswith(SECRET) or _ITEM_NUMBER.fullmatch(text)):
            self._above.appendleft((kind, text if len(text) <= 2 * _LONGEST_LABEL else ""))
        return cleaned

    def _label_above(self) -> str:
        """The line before, or a heading with a sentence or two of advice under it."""
        lines = (
            text for at, (kind, text) in enumerate(self._above) if not at or kind[1:].isdigit()
        )
        return next((text for text in lines if names_secret(text[-_LONGEST_LABEL:])), "")

    def _without_secret_cells(self, kind: str, text: str) -> str:
        if kind == "head":
            labels = enumerate(map(self._label_of_column, _CELL_EDGE.split(text)))
            self._secret_columns = {at: label for at, label in labels if label}
        elif kind == "row" and self._secret_columns:
            cells = enumerate(_CELL_EDGE.split(text))
            return "|".join(without_secrets(c, self._secret_columns.get(at, "")) for at, c in cells)
        return text

    def _label_of_column(self, head: str) -> str:
        if _is_label(head := _bare(head)):
            return head
        return f"{self._heading} {head}" if VAGUE.are_all_of(head) else ""

    def _without_phrase(self, text: str) -> str:
        if not text[-1].islower():
            return text
        if _PART_OF_A_PHRASE.fullmatch(text) and PHRASE.occur_in(self._label_above()):
            return SECRET
        phrase = _PHRASE.search(text[-_LONGEST_PHRASE:])
        before = text.removesuffix(phrase[0]) if phrase else ""
        return before + SECRET if before and _is_label(before) else text


def _bare(text: str) -> str:
    return LEAD.sub("", text.lstrip("|"), count=1)


def _has_only_codes(text: str) -> bool:
    """Before any control or word that copies them."""
    if (start := _LONG_START.match(_bare(text))) and is_code(start[0]):
        return True
    words = text[:_LONGEST_CODES].partition("[")[0].replace("|", " ").split(maxsplit=16)
    return bool(words) and not any(w == "=" or (w.isalpha() and w[1:].islower()) for w in words)


def _is_label(text: str) -> bool:
    return words_after_secret(text[-_LONGEST_LABEL:]) == 0

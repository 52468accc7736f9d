"""Finds the secrets that no one line gives away: those that are split up, or labelled above."""

import re
from collections import deque
from collections.abc import Iterator
from functools import lru_cache
from itertools import groupby

from .facts import RawLine
from .labels import (
    BARE_CODE,
    BARE_KEY,
    CODE_LIST,
    NEVER_SECRET,
    PASSWORD,
    PHRASE,
    PIECE,
    REFERENCE,
    VAGUE,
    VALUE,
    ends_in_everyday_word,
    names_chosen_secret,
    names_secret,
    words_after_secret,
)
from .secret_forms import (
    CARD,
    KEY_BEGINS,
    LEAD,
    is_card_number,
    is_code,
    is_iban,
    undisguised,
    without_secrets,
)
from .secret_pairs import IN_GROUPS, SECRET

_GROUP = re.compile(r"[\s-]*([0-9A-Z]{1,6})[\s-]*")
_CARD_GROUPS = re.compile(r"\d{4}(?: \d{4,6}){2,3}")
_MOST_GROUPS = 9
_KEY_LINE = re.compile(r"\s*(?:\d+\s+)?(?:[\w+/=]+|[\w-]+: .*|-----\s?END .*)\s*")
_WORD = r"(?:\d\d?\.?[ |]?)?[a-z]{3,8}"
_PHRASE = re.compile(rf"(?:{_WORD} ){{11,23}}{_WORD}$")
_PART_OF_A_PHRASE = re.compile(rf"\|?{_WORD}(?:[ |]{_WORD}){{0,23}}")
_WORD_ON_A_BUTTON = re.compile(rf"(\[\d+ (?!link)[a-z]+ ){_WORD}(?=\]| \()")
# A phone number or an ISBN. The groups of a code are all of one length.
_PUBLIC_NUMBER = re.compile(
    r"(?!(?:\d{3}[ -]?)+$|(?:\d{4}[ -]?)+$|(?:\d{5}[ -]?)+$|\d+$)(?:[ ().-]{0,2}\d){9,15}"
    r"|\+[\d ().-]{8,20}|97[89]\d{10}"
)
_DIGITS_ALONE = re.compile(r"\d(?:[ |]?\d){3,7}(?: \[|$)")
_LIKE_A_LABEL = re.compile(r"(?:[^\s\[:.]+ ){0,6}[^\s\[:]*[^\s\d\].!?](?: ?:)?")
_LISTED_CODE = re.compile(r"(?=.{8})[0-9a-z]{4,16}(?:-[0-9a-z]{4,8}){0,5}")
# An item's number, or a table with no name.
_SAYS_NOTHING = re.compile(r"\d\d?[.)]?|\[\d+ table \(\d+ rows\)\]")
_LIKE_A_CODE = re.compile(rf"\d|^[A-Z -]+$|^{IN_GROUPS.pattern}")
_CAPITALISED = re.compile(r"[^\W\da-z][^\W\dA-Z]+(?:[ .,:]|$)")
_ONE_WORD = re.compile(r"[^\s\[|]{3,63}[^\s.:\u3002](?= \[\d+ button [^\]]*\]$|$).*")
_SENTENCE = re.compile(r"[^\W\da-z][^\W\dA-Z]*,? \S+ .*[.!?]|.*\u3002")
_LONG_START = re.compile(r"[\w-]{16,}")
_CELL_EDGE = re.compile(r"(?<!\\)\|")
_LONGEST_PHRASE = 330
_LONGEST_LABEL = 60
_LONGEST_CODES = 200
_LINES_REMEMBERED = 3
_FEWEST_CHARACTERS = 4

_Group = tuple[RawLine, int, str]
"""Its line, its place there, and its characters."""


def unfinished_lines(lines: list[RawLine]) -> int:
    """How many at the end may hold the start of a number, and have to wait for the rest."""
    count = 0
    for line in reversed(lines[-_MOST_GROUPS:]):
        in_groups = line[0] != "row" and any(_GROUP.fullmatch(_said(part)) for part in line[2:])
        if not (in_groups or _is_one_character(line)):
            break
        count += 1
    return count


def _said(part: object) -> str:
    said: str = part if type(part) is str else part.get("value", "") if type(part) is dict else ""
    return said if said.isascii() else undisguised(said)


def with_characters_joined(lines: list[RawLine]) -> Iterator[RawLine]:
    """A code with a box for each character becomes one line."""
    for single, alike in groupby(lines, _is_one_character):
        run = list(alike)
        if single and len(run) >= _FEWEST_CHARACTERS:
            yield ["", 0, " ".join(line[2] for line in run)]
        else:
            yield from run


def _is_one_character(line: RawLine) -> bool:
    return not line[0] and not line[3:] and type(line[-1]) is str and len(line[-1].strip()) == 1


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
            # Skip figures in columns of their own: one such row in ten passes the check by chance.
            if line[0] == "row" and 0 < line.count(None) <= self._columns:
                continue
            for at, part in enumerate(line[2:], 2):
                if type(part) is dict and part["role"] == "cell":
                    continue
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
        self._after_secret = False
        self._above: deque[tuple[str, str]] = deque(maxlen=_LINES_REMEMBERED)
        self._secret_columns: dict[int, str] = {}
        self._value_columns: list[int] = []
        self._has_head = False
        self._heading = ""
        self._headings: dict[str, str] = {}
        self._topic = ""
        """The last heading, and those that it is under."""

    def leave_table(self) -> None:
        self._secret_columns, self._value_columns = {}, []
        self._has_head = False

    def clean(self, kind: str, text: str) -> str:
        if self._in_key and _KEY_LINE.fullmatch(text.replace("|", " ")):
            self._in_key = "-----" not in text
            return ""
        self._in_key = "-----" in text and bool(KEY_BEGINS.search(text)) and "END " not in text
        if kind[1:].isdigit():
            self._heading = text[-_LONGEST_LABEL:]
            outer = {level: said for level, said in self._headings.items() if level < kind}
            self._headings = outer | {kind: self._heading}
            self._topic = "; ".join(self._headings.values())
        elif _LISTED_CODE.fullmatch(text) and CODE_LIST.occur_in(self._heading):
            self._after_secret = True
            return SECRET
        cleaned = self._without_phrase(self._without_secret_cells(kind, text))
        label = self._label_of(text) if kind in ("", "row") else ""
        cleaned = without_secrets(cleaned, label, self._topic)
        self._after_secret = cleaned != text
        # A list of recovery codes or words has one label for them all.
        in_list = _bare(cleaned).startswith(SECRET) and (
            not label or label.rstrip(":").endswith("s") or _LIKE_A_CODE.search(text)
        )
        if not (in_list or _SAYS_NOTHING.fullmatch(text)):
            # Our own mark for a card's number is no label.
            said = text.replace(CARD, "") if len(text) <= 2 * _LONGEST_LABEL else ""
            self._above.appendleft((kind, said))
        return cleaned

    def _label_of(self, text: str) -> str:
        if not self._above:
            return ""
        kind, last = self._above[0]
        label = ""
        if _has_only_codes(text):
            label = self._label_above()
        elif kind not in ("area", "row") and _LIKE_A_LABEL.fullmatch(last):
            label = last if names_chosen_secret(last) else ""
        if not label:
            return "Password" if self._may_be_password(text) else ""
        value = _bare(text)
        is_public = _PUBLIC_NUMBER.fullmatch(value.rstrip("]"))
        if _DIGITS_ALONE.match(value) or (not is_public and _starts_with_key(value)):
            return label
        is_title = label == self._heading and not PASSWORD.are_all_of(label)
        is_advice = is_title and _SENTENCE.fullmatch(text)
        # The label has had its value, so what starts like a sentence is something new.
        is_next = self._after_secret and _CAPITALISED.match(text)
        if is_advice or is_next or ends_in_everyday_word(label) or _is_caption(text):
            return ""
        return "" if is_public and not (label == last and _is_label(label)) else label

    def _may_be_password(self, text: str) -> bool:
        """Whether it is a word on its own, under a sentence or a heading about a password."""
        if not _ONE_WORD.fullmatch(text) or _is_caption(text) or _PUBLIC_NUMBER.fullmatch(text):
            return False
        for at, (kind, said) in enumerate(self._above):
            introduces = kind[1:].isdigit() or not (at or kind or "[" in said)
            if introduces and PASSWORD.occur_in(said):
                return True
            if kind or not said.endswith((".", "!", ":")):
                break
        return False

    def _label_above(self) -> str:
        """The line before, or a heading with a sentence or two of advice under it."""
        for at, (kind, text) in enumerate(self._above):
            if at and not kind[1:].isdigit():
                continue
            if _introduces_secret(text[-_LONGEST_LABEL:]):
                return text
            # It has a label of its own, which is nearer than the heading.
            if not kind and REFERENCE.end(text):
                break
        return ""

    def _without_secret_cells(self, kind: str, text: str) -> str:
        # Many tables have a first row for a head, and do not mark it.
        if kind == "head" or (kind == "row" and not self._has_head):
            self._has_head = True
            heads = _CELL_EDGE.split(text)
            labels = enumerate(map(self._label_of_column, heads))
            self._secret_columns = {at: label for at, label in labels if label}
            self._value_columns = [at for at, head in enumerate(heads) if VALUE.are_all_of(head)]
        elif kind == "row" and (self._secret_columns or self._value_columns):
            cells = _CELL_EDGE.split(text)
            # A setting's name stands before its value.
            names = {at: f"{cells[at - 1]}:" for at in self._value_columns if at < len(cells)}
            for at, label in (names | self._secret_columns).items():
                if at < len(cells) and (at not in names or names_secret(label)):
                    cells[at] = without_secrets(cells[at], label, self._topic)
            return "|".join(cells)
        return text

    def _label_of_column(self, head: str) -> str:
        if _is_label(head := _bare(head)):
            return "" if ends_in_everyday_word(head) else head
        if VAGUE.are_all_of(head) and names_secret(in_full := f"{self._heading} {head}"):
            return in_full
        return head if BARE_KEY.are_all_of(head) else ""

    def _without_phrase(self, text: str) -> str:
        if _WORD_ON_A_BUTTON.search(text) and (
            _names_phrase(self._heading)
            or any(_names_phrase(said) for kind, said in self._above if kind != "row")
        ):
            return _WORD_ON_A_BUTTON.sub(rf"\1{SECRET}", text)
        if not text[-1].islower():
            return text
        if _PART_OF_A_PHRASE.fullmatch(text) and PHRASE.occur_in(self._label_above()):
            return SECRET
        phrase = _PHRASE.search(text[-_LONGEST_PHRASE:])
        before = text.removesuffix(phrase[0]) if phrase else ""
        return before + SECRET if before and _is_label(before) else text


def _is_caption(text: str) -> bool:
    """Whether it is itself the label of what follows."""
    return (
        text.endswith(":")
        or NEVER_SECRET.are_all_of(text)
        or REFERENCE.are_all_of(text)
        or ((text.istitle() or " " in text) and not any(map(str.isdigit, text)) and _is_label(text))
    )


def _bare(text: str) -> str:
    return LEAD.sub("", text.lstrip("|"), count=1)


def _starts_with_key(text: str) -> bool:
    start = _LONG_START.match(text)
    return start is not None and is_code(start[0])


def _has_only_codes(text: str) -> bool:
    """Before any control or word that copies them."""
    if _starts_with_key(_bare(text)) or IN_GROUPS.match(text):
        return True
    words = text[:_LONGEST_CODES].partition("[")[0].replace("|", " ").split(maxsplit=16)
    return bool(words) and not any(w == "=" or (w.isalpha() and w[1:].islower()) for w in words)


def _is_label(text: str) -> bool:
    return words_after_secret(text[-_LONGEST_LABEL:]) == 0


@lru_cache(maxsize=256)
def _introduces_secret(text: str) -> bool:
    bare = text.rstrip(":").removesuffix(" is")
    return names_secret(text) or (
        "|" not in text and (BARE_CODE.end(bare) or BARE_KEY.are_all_of(bare))
    )


def _names_phrase(text: str) -> bool:
    return names_secret(text) and PHRASE.occur_in(text)

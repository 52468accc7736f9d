"""Finds the secrets that no one line gives away: those that are split up, or labelled above."""

import re
from collections.abc import Iterator

from .facts import RawLine
from .labels import names_secret, words_after_secret
from .secret_forms import CARD, KEY_BEGINS, SECRET, is_card_number, without_secrets

_GROUP = re.compile(r"[\s-]*(\d{4,6})[\s-]*")
_MOST_GROUPS = 4
_KEY_LINE = re.compile(r"\s*(?:\d+\s+)?(?:[\w+/=]+|[\w-]+: .*|-----\s?END .*)\s*")
_PHRASE = re.compile(r"(?:(?:\d\d?\.? ?)?[a-z]{3,8} ){11,23}(?:\d\d?\.? ?)?[a-z]{3,8}$")
_CELL_EDGE = re.compile(r"(?<!\\)\|")
_LONGEST_PHRASE = 330
_LONGEST_LABEL = 60
_LONGEST_CODES = 200


def unfinished_lines(lines: list[RawLine]) -> int:
    """How many at the end may hold the start of a card number, and have to wait for the rest."""
    count = 0
    for line in reversed(lines[-_MOST_GROUPS:]):
        if line[0] == "row" or not any(_GROUP.fullmatch(_said(part)) for part in line[2:]):
            break
        count += 1
    return count


def _said(part: object) -> str:
    return part if type(part) is str else part.get("value", "") if type(part) is dict else ""


class SplitCards:
    """Takes out a card number whose groups each have a box, a cell or a line."""

    def __init__(self) -> None:
        self._columns = 0

    def take_out(self, lines: list[RawLine]) -> None:
        for run in self._runs(lines):
            for start in range(len(run) - 2):
                for groups in (run[start : start + _MOST_GROUPS], run[start : start + 3]):
                    if is_card_number("".join(_said(line[at]) for line, at in groups)):
                        for line, at in groups:
                            if type(line[at]) is str:
                                line[at] = CARD
                            else:
                                line[at]["clues"]["autocomplete"] = "cc-number"

    def _runs(self, lines: list[RawLine]) -> Iterator[list[tuple[RawLine, int]]]:
        run: list[tuple[RawLine, int]] = []
        for line in lines:
            if line[0] in ("head", "area"):
                heads = [part.strip() for part in line[2:] if type(part) is str and part.strip()]
                about_cards = any(map(names_secret, heads)) or "card" in "".join(heads).lower()
                self._columns = 0 if about_cards else len(set(heads))
            # Figures that each have a head of their own pass the check digit one time in ten.
            if line[0] == "row" and 0 < line.count(None) <= self._columns:
                continue
            for at, part in enumerate(line[2:], 2):
                if _GROUP.fullmatch(said := _said(part)):
                    run.append((line, at))
                elif run and (said.strip(" \t\n\u00a0-\u2013") or type(part) is dict):
                    yield run
                    run = []
            if run and line[0] == "row":
                yield run
                run = []
        yield run


class LineGuard:
    """Takes the secrets out of one line after another, knowing what came before."""

    def __init__(self) -> None:
        self._in_key = False
        self._above = ""
        self._secret_columns: dict[int, str] = {}

    def clean(self, kind: str, text: str) -> str:
        if self._in_key and _KEY_LINE.fullmatch(text.replace("|", " ")):
            self._in_key = "-----" not in text
            return ""
        self._in_key = "-----" in text and bool(KEY_BEGINS.search(text)) and "END " not in text
        if kind == "area":
            self._secret_columns = {}
        elif kind == "head":
            heads = enumerate(_CELL_EDGE.split(text))
            self._secret_columns = {at: head for at, head in heads if _is_label(head)}
        elif kind == "row" and self._secret_columns:
            cells = enumerate(_CELL_EDGE.split(text))
            text = "|".join(without_secrets(c, self._secret_columns.get(at, "")) for at, c in cells)
        elif text[-1].islower() and (phrase := _PHRASE.search(text[-_LONGEST_PHRASE:])):
            before = text.removesuffix(phrase[0])
            if _is_label(before or self._above):
                return before + SECRET
        label = self._above if not kind and _has_only_codes(text) else ""
        cleaned = without_secrets(text, label)
        # A list of recovery codes has one label for them all.
        if not cleaned.startswith(SECRET):
            self._above = text if len(text) <= 2 * _LONGEST_LABEL else ""
        return cleaned


def _has_only_codes(text: str) -> bool:
    """Before its first control, which may be a button that copies them."""
    words = text[:_LONGEST_CODES].partition("[")[0].split(maxsplit=16)
    return bool(words) and not any(w == "=" or (w.isalpha() and w[1:].islower()) for w in words)


def _is_label(text: str) -> bool:
    return words_after_secret(text[-_LONGEST_LABEL:]) == 0

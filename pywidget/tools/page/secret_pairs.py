"""Takes out the value that a secret's label points straight at, whatever its form.

A person chooses a password, so only its place gives it away. The same place may hold a remark, as
in "Password: at least 12 characters", which is known by its first word.
"""

import re
from itertools import takewhile

from .labels import REMARK, names_chosen_secret

SECRET = "(secret)"

# A word ends with its cell, its control, or its line of a quoted value.
_WORD = r"""(?:\\\||(?!\\n|"?\](?:[\s|.,]|$)|" \()[^\s|])+"""
_VALUE = re.compile(
    rf"[ |]*(\[\d+ (?:button|clickable) )?(?![\[=]|//|\((?!secret\)|[^\s)]*\)[^\s\]|.]))"
    rf"({_WORD}(?:(?<![.,;]) (?![(\[]|\S+:){_WORD}){{0,23}})"
)
_POINTER = re.compile(r"[:\uff1a](?!\d\d\b)| = | (is|ist|lautet|est|es) (?![a-z]{1,3} )")
_TWO_CELLS = re.compile(r"\|([^|]*)\|[^|]*")
_WORDLIKE = re.compile(r"[^\W\d_]+(?:['\u2019-][^\W\d_]+)?[.,;:!?]?")
_SIDE_BY_SIDE = re.compile(r"([^|\[]{2,40}) (?=[^\W\d_]+[\d(!#$%&*+@^]\S+(?: \[|$))")
IN_GROUPS = re.compile(r"[a-z]{4}(?: [a-z]{4}){3}\b")
"""As an app password is."""
_NO_SENTENCE = re.compile(rf"\S+$|[a-z]{{14,}}(?<!ly)\b|{IN_GROUPS.pattern}")
_NO_PASSWORD = re.compile(r"\W+$|[\W\d]{1,5}$|\d{4}-\d\d-|\d+-[a-z]+$|\S*(?:\*\*\*|\u2022|://)")
_ADDRESS_OR_AMOUNT = re.compile(r"/|\S+@\S+\.[a-z]+$|[\W\d]+$")
_LABEL_REACH = 60
_MOST_CELLS = 4


def without_chosen(text: str, label: str) -> str:
    """`label` is what stands before the text, such as the line above or its column's head."""
    pieces, done = [], 0
    for before, start, sure in _pairs(text, label):
        found = _VALUE.match(text, start) if start >= done and names_chosen_secret(before) else None
        if found and (length := _secret_length(found[2], sure=sure and not found[1])):
            pieces += [text[done : found.start(2)], SECRET]
            done = found.start(2) + length
    return "".join(pieces) + text[done:] if done else text


def _pairs(text: str, label: str) -> list[tuple[str, int, bool]]:
    """Each label, where its value starts, and whether the two are surely a pair."""
    pairs = [(label, 0, label.endswith(":"))] if label else []
    if text.startswith("|") and text.count("|") <= _MOST_CELLS:
        cells = _TWO_CELLS.finditer(text)
        pairs += [(each[1], each.end(1), True) for each in cells if each[1][-1:].isalpha()]
    for found in _POINTER.finditer(text):
        if not found[1] or _is_told(found):
            before = text[max(found.start() - _LABEL_REACH, 0) : found.start()]
            pairs.append((before.rpartition(". ")[2], found.end(), True))
    if found_beside := _SIDE_BY_SIDE.match(text):
        pairs.append((found_beside[1], found_beside.end(), False))
    return pairs


def _is_told(verb: re.Match[str]) -> bool:
    """Unlike "is stored as a hash", which goes on, or "ist falsch", which may be any remark."""
    value = _VALUE.match(verb.string, verb.end())
    if value and _WORDLIKE.fullmatch(value[2].split()[0]):
        return verb[1] == "is" and _NO_SENTENCE.match(value[2]) is not None
    return value is not None


def _secret_length(value: str, *, sure: bool) -> int:
    words = list(takewhile(lambda word: not REMARK.are_all_of(word), value.split(" ")))
    if not words or _NO_PASSWORD.match(words[0]):
        return 0
    # The next item of a menu, or the start of a sentence, also in a script with no capitals.
    first = words[0][0]
    is_prose = _WORDLIKE.fullmatch(words[0]) if first.isupper() else not first.islower()
    if not sure and ((first.isalpha() and is_prose) or _ADDRESS_OR_AMOUNT.match(words[0])):
        return 0
    return len(" ".join(words).rstrip(".,;"))

"""Takes out the value that a secret's label points at, whatever its form.

A person chooses a password, so only its place gives it away. Whatever stands in that place is
withheld, unless all of it is a known notice such as "at least 12 characters".
"""

import re
from collections.abc import Iterator
from enum import IntEnum, auto
from functools import lru_cache
from itertools import takewhile

from . import secret_words
from .labels import (
    ACTION,
    PASSWORD,
    ends_in_everyday_word,
    is_notice,
    is_plain_word,
    names_chosen_secret,
    names_other_thing,
)

SECRET = "(secret)"


class _Place(IntEnum):
    """Where a value stands in relation to its label."""

    ASSIGNED = auto()
    """After a colon, or in the next cell."""
    TOLD = auto()
    """After "is", up to the end of the clause."""
    BELOW = auto()
    """In the line under a label that has no colon."""
    BESIDE = auto()
    """Straight after the word "password"."""


# A word ends with its cell, its control, or its line of a quoted value.
_WORD = r"""(?:\\\||(?!\\n|"?\](?:[\s|.,]|$)|" \()[^\s|])+"""
_VALUE = re.compile(
    rf"[ |]*(\[\d+ (?:button|clickable) )?(?![\[=]|//|\((?!secret\)|[^\s)]*\)[^\s\]|.]))"
    rf"({_WORD}(?:(?:(?<![.;])|(?<=\b\w\w\.)) (?![(\[]|\S+:){_WORD}){{0,47}})"
)
# An aside of several words, a mark and a control are no values.
_IN_BRACKETS = re.compile(r"[ |]*()((?!\((?:secret|IBAN)\))[(\[]\w+[)\]])(?=$|[ |.])")
_ASSIGNS = re.compile(r"[:\uff1a](?!\d\d\b)| = ")
_TELLS = re.compile(
    r" (?:(?:(?:is|was|has been)(?: now)? )?(?:set|reset|changed) to|is now|is|was|will be"
    r"|ist|lautet|est|es|è|é|är|er|to jest|[-\u2013\u2014\u2192]) |[是为為]|は(?= ?[!-~]|「)"
)
_TWO_CELLS = re.compile(r"\|([^|]*)\|[^|]*")
_SPACED_WORD = re.compile(r"(?<!\S)(\S+) ")
_LAST_WORDS = {term.split()[-1] for term in secret_words.PASSWORD.split(",")}
_NAMED_AFTERWARDS = re.compile(
    r"(?:^|(?<=[.!:] )|\b(?:[Uu]se|[Ee]nter|[Tt]ype|with) )([^\s|\[]+(?: [^\s|\[]+){0,5}?)"
    r" (?:as|is) (?:your|the) ((?:[\w-]+ ){0,2}pass(?:word|phrase|code))\b"
)
_INSTRUCTION = re.compile(r".*\b(?:use|enter|type|with) ", re.IGNORECASE)
_QUOTED = re.compile("[\"'\u2018\u201c\u201e«]([^\"'\u2019\u201c\u201d»]{1,200})")
_WITH_SIGNS = re.compile(r"[^\W\d_]+[\d(!#$%&*+@^]\S+$")
# "Enter your password twice" asks for one, whereas "enter the password tulip" gives it.
_INTRODUCED = re.compile(r"(?i)\b(?:with|us(?:e|ing)|enter|type|and|mit|avec|con) (?!.*\byour )")
IN_GROUPS = re.compile(r"[a-z]{4}(?: [a-z]{4}){3}\b")
"""As an app password is."""
_NO_PASSWORD = re.compile(r"\W+$|[\W\d]{1,5}$|\d{4}-\d\d-\S*$|\S*(?:\*\*\*|\u2022|://)")
_ADDRESS_OR_AMOUNT = re.compile(r"\S+@\S+\.[a-z]+$|[\W\d]+$")
_LABEL_REACH = 60
_MOST_CELLS = 4
_LONGEST_LABEL_WORDS = 4
_LONGEST_PASSPHRASE_WORDS = 8


def without_passwords(text: str, label: str) -> str:
    """`label` is what stands before the text, such as the line above or its column's head."""
    pieces, done = [], 0
    for start, end in sorted(_passwords(text, label)):
        pieces += [text[done:start], SECRET] if start >= done else []
        done = max(done, end)
    return "".join(pieces) + text[done:] if done else text


def _passwords(text: str, label: str) -> Iterator[tuple[int, int]]:
    """Where each starts and ends."""
    done = 0
    for start, place in sorted(_places(text, label)):
        if start < done:
            continue
        found = _VALUE.match(text, start)
        if not found and place is not _Place.BESIDE:
            found = _IN_BRACKETS.match(text, start)
        if found and (secret := _secret_in(found[2], place, on_button=bool(found[1]))):
            done = found.start(2) + len(secret)
            yield found.start(2), done
    for found in _NAMED_AFTERWARDS.finditer(text) if " pass" in text else ():
        instruction = _INSTRUCTION.match(found[1])
        start = found.start(1) + (instruction.end() if instruction else 0)
        if not all(map(is_plain_word, text[start : found.end(1)].split())):
            yield start, found.end(1)


def _places(text: str, label: str) -> Iterator[tuple[int, _Place]]:
    def before(end: int) -> str:
        return text[max(end - _LABEL_REACH, 0) : end].rpartition(". ")[2].removesuffix(SECRET)

    if label and names_chosen_secret(label):
        yield 0, _Place.ASSIGNED if label.endswith(":") else _Place.BELOW
    if text.startswith("|") and text.count("|") <= _MOST_CELLS:
        for cells in _TWO_CELLS.finditer(text):
            if cells[1][-1:].isalpha() and names_chosen_secret(cells[1]):
                yield cells.end(1), _Place.ASSIGNED
    for pointer, place in ((_ASSIGNS, _Place.ASSIGNED), (_TELLS, _Place.TOLD)):
        for found in pointer.finditer(text):
            if names_chosen_secret(before(found.start())):
                yield found.end(), place
    start, _, last_word = text.partition(" [")[0].rpartition(" ")
    is_short = "[" not in start and start.count(" ") < _LONGEST_LABEL_WORDS
    if is_short and _WITH_SIGNS.match(last_word) and names_chosen_secret(start):
        yield len(start), _Place.ASSIGNED
    for word in _SPACED_WORD.finditer(text) if PASSWORD.occur_anywhere_in(text) else ():
        end = word.end()
        if _may_end_label(word[1]) and _introduces_password(before(end - 1), text[end : end + 200]):
            yield end, _Place.BESIDE


@lru_cache(maxsize=1024)
def _may_end_label(word: str) -> bool:
    return word[-1].isalpha() and (word.casefold() in _LAST_WORDS or PASSWORD.end(word))


def _introduces_password(before: str, after: str) -> bool:
    """As "Sign in with the password" does, or a short label at the start of a line."""
    if not PASSWORD.end(before) or ends_in_everyday_word(before):
        return False
    word = after.partition(" ")[0].rstrip(".,;")
    if _QUOTED.match(after) or _WITH_SIGNS.match(word):
        return True
    if before.rfind("[") > before.rfind("]") or names_other_thing(word) or word.endswith(":"):
        return False
    if _INTRODUCED.search(" ".join(before.split()[-_LONGEST_LABEL_WORDS - 1 :])):
        return True
    rest = after.partition("[")[0].strip()
    is_sentence = " " in rest and (rest.endswith((".", "?")) or ". " in rest)
    return max(before.count(" "), rest.count(" ")) < _LONGEST_LABEL_WORDS and not is_sentence


def _secret_in(value: str, place: _Place, *, on_button: bool) -> str:
    """The start of the value that is to be withheld, which may be none of it."""
    if place is not _Place.ASSIGNED and (quoted := _QUOTED.match(value)):
        return value[: quoted.end() + 1]
    if place in (_Place.TOLD, _Place.BESIDE):
        value = value.partition(", ")[0]
    words = value.split(" ")
    if place is _Place.BESIDE:
        words = list(takewhile(lambda word: not is_plain_word(word), words))
    if not words or is_notice(value) or (len(words) == 1 and _NO_PASSWORD.match(words[0])):
        return ""
    starts_sentence = words[0].isalpha() and not words[0].islower()
    if on_button and (ACTION.are_all_of(words[0]) or (starts_sentence and words[1:])):
        return ""
    if place is _Place.BELOW and (
        _ADDRESS_OR_AMOUNT.match(words[0]) or len(words) > _LONGEST_PASSPHRASE_WORDS
    ):
        return words[0] if _WITH_SIGNS.match(words[0]) else ""
    return " ".join(words).rstrip(".,;")

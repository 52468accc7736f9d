"""Looks for the terms of `secret_words` in a label."""

import re
import unicodedata
from functools import lru_cache

from . import secret_words as words

LONGEST_LABEL = 300

_CAMEL_CASE = re.compile(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})")
_ACCENTS = re.compile("[\u0300-\u036f\u00ad\u200b]")
# Semicolons stay, since they part one label from the next.
_PUNCTUATION = re.compile(r"[\s!-/:<-@\[-`{-~\u2010-\u2027\u3001\u3002]+")
_FIRST_JOINED_SCRIPT = "\u0590"
_ASIDE = re.compile(r" \([^()]*\)|(?: (?:for|of|für|pour|para)(?: [^\s.,:]+){1,4})?(?: is)?:?$")
# People make a password of a common word in these ways.
_NOT_IN_A_NOTICE = re.compile(r"[^\W\d]\d|\d[^\W\d]|[a-z][A-Z]|[_#$%&*@^]|!\S|[a-z]-\d")
_EVERYDAY = re.compile(r"(?:\w [Pp]in|(?i:(?:\b(?:the|a|top)|['\u2019]s) secret))$")


def _plain(text: str) -> str:
    """In lower case with no accents, and with a space on each side of each word."""
    if not text.isascii():
        text = _ACCENTS.sub("", unicodedata.normalize("NFKD", text)).replace("\u0131", "i")
    return _PUNCTUATION.sub(" ", f" {text.replace(';', ' ; ')} ").casefold()


def _pattern(terms: str) -> str:
    """Terms are grouped by how they begin, which spares trying each at every letter."""
    at_start: list[str] = []
    anywhere: list[str] = []
    # The longest first, or "secret" would leave the "key" of "secret key" over.
    for term in sorted(map(str.strip, terms.split(",")), key=len, reverse=True):
        joined = max(term) >= _FIRST_JOINED_SCRIPT
        pattern = " ?".join(map(re.escape, _plain(term).split()))
        pattern += "" if joined else "[^ ]*" if term.endswith("*") else "(?![a-z\u0430-\u044f])"
        (anywhere if joined or term.startswith("*") else at_start).append(pattern)
    latin = [each for each in anywhere if each[0].isascii()]
    others = "|".join(each for each in anywhere if not each[0].isascii()) or "(?!)"
    return "|".join([f" (?:{'|'.join(at_start)})", *latin, f"(?=[^ -~])(?:{others})"])


class Terms:
    def __init__(self, terms: str) -> None:
        self.pattern = re.compile(_pattern(terms))

    def occur_in(self, text: str) -> bool:
        return self.pattern.search(_label(text)) is not None

    def occur_anywhere_in(self, text: str) -> bool:
        """Also past the length of a label."""
        return self.pattern.search(_plain(text)) is not None

    def end(self, text: str) -> bool:
        label = _label(text)
        return any(not label[found.end() :].strip() for found in self.pattern.finditer(label))

    def are_all_of(self, text: str) -> bool:
        return self.pattern.fullmatch(_label(text)[:-1]) is not None


def _label(text: str) -> str:
    return _plain(_CAMEL_CASE.sub(" ", text[:LONGEST_LABEL]))


_SECRET = Terms(",".join(words.SECRET.values()))
_ALONE = Terms(words.SECRET_ALONE)
_HARMLESS = Terms(words.HARMLESS)
_ABOUT = Terms(words.ABOUT_A_SECRET)
_CONFIRMATION = Terms(words.CONFIRMATION)
_POSTAL_PIN = Terms(words.POSTAL_PIN)
_ACCOUNT = Terms(words.ACCOUNT)
BOOKING = Terms(words.BOOKING)
ADDRESS = Terms(words.ADDRESS)
_NOT_POSTAL = Terms(words.NOT_POSTAL)
NEVER_SECRET = Terms(words.NEVER_SECRET)
PHRASE = Terms(words.PHRASE)
PIECE = Terms(words.PIECE)
ONE_CHARACTER = Terms(words.ONE_CHARACTER)
SECRET_PATH = Terms(words.SECRET_PATH)
VAGUE = Terms(words.VAGUE)
VERIFYING = Terms(words.VERIFYING)
COUNTED = Terms(words.COUNTED)
CARD_CODE = Terms(words.CARD_CODE)
CODE_LIST = Terms(words.CODE_LIST)
REFERENCE = Terms(words.REFERENCE)
POSTCODE = Terms(words.POSTCODE)
_SURNAME = Terms(words.SURNAME)
_ENTRY_CODE = Terms(words.ENTRY_CODE)
_PREMISES = Terms(words.PREMISES)
_NOT_CHOSEN = Terms(words.NOT_CHOSEN)
_NOTICE = Terms(words.NOTICE)
_PLAIN = Terms(words.PLAIN)
_AFTER_PASSWORD = Terms(words.AFTER_PASSWORD)
ACTION = Terms(words.ACTION)
PASSWORD = Terms(words.PASSWORD)
SIGNING_IN = Terms(f"{words.VERIFYING}, {words.SIGNING_IN}")
OFFER = Terms(words.OFFER)
BARE_CODE = Terms(words.BARE_CODE)
BARE_KEY = Terms(words.BARE_KEY)
VALUE = Terms(words.VALUE)


@lru_cache(maxsize=1024)
def words_after_secret(text: str, around: str = "") -> int | None:
    """How many words follow the last that names a secret, or None if none does.

    `around` is what else is said near the label, which can show that a PIN is a postcode.
    """
    label = _label(text)
    if _ALONE.pattern.fullmatch(label[:-1]):
        return 0
    if not _SECRET.pattern.search(label):
        return None
    label = _HARMLESS.pattern.sub(" ;", label)
    if BOOKING.pattern.search(label) or (_SURNAME.occur_in(around) and BOOKING.occur_in(around)):
        label = _CONFIRMATION.pattern.sub(" ;", label)
    if _PREMISES.pattern.search(label):
        label = _ENTRY_CODE.pattern.sub(" ;", label)
    nearby = _NOT_POSTAL.pattern.sub(" ;", label + _label(around))
    if ADDRESS.pattern.search(nearby) and not _ACCOUNT.pattern.search(label):
        label = _POSTAL_PIN.pattern.sub(" ;", label)
    ends = [found.end() for found in _SECRET.pattern.finditer(label)]
    ends = [end for end in ends if not _ABOUT.pattern.match(label, end)]
    return len(label[ends[-1] :].split()) if ends else None


def names_secret(text: str, around: str = "") -> bool:
    return words_after_secret(text, around) is not None


@lru_cache(maxsize=1024)
def names_chosen_secret(label: str) -> bool:
    """Whether it ends by naming a secret that can have any form, such as a password."""
    label = _ASIDE.sub("", label)
    return words_after_secret(label) == 0 and not (
        _NOT_CHOSEN.end(label) or _CONFIRMATION.end(label) or ends_in_everyday_word(label)
    )


def is_notice(text: str) -> bool:
    """Whether every word is one that pages say about a password, as in "at least 8 characters"."""
    if _NOT_IN_A_NOTICE.search(text) or len(text) > LONGEST_LABEL:
        return False
    rest, notices = _NOTICE.pattern.subn(" ", PASSWORD.pattern.sub(" ", _plain(text)))
    return notices > 0 and all(each.isdigit() or is_plain_word(each) for each in rest.split())


def is_plain_word(word: str) -> bool:
    return not _NOT_IN_A_NOTICE.search(word) and _PLAIN.are_all_of(word)


def names_other_thing(word: str) -> bool:
    """Whether "password" and this word together name something that is no secret."""
    kinds = (_ABOUT, _AFTER_PASSWORD, _NOTICE, ACTION)
    return not _NOT_IN_A_NOTICE.search(word) and any(kind.are_all_of(word) for kind in kinds)


def names_booking_code(label: str, headings: str) -> bool:
    return _CONFIRMATION.end(label) and BOOKING.occur_in(headings)


def ends_in_everyday_word(title: str) -> bool:
    """As "Rolling pin" and "The Secret" do."""
    return _EVERYDAY.search(title) is not None

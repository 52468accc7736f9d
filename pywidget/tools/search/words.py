"""Text as the terms that are looked up. The build and the search must agree on these."""

import re
import unicodedata
from collections.abc import Callable
from functools import cache
from importlib import import_module

# Scripts that put no space between words, or attach particles to them.
_UNSPACED = "\u0e00-\u0eff\u1780-\u17ff\u3041-\u30fa\u30fc\u3400-\u9fff\uac00-\ud7af"
# Vowel signs and accents, at which `\w` alone would split a word.
_MARKS = "\u0300-\u036f\u0591-\u05c7\u064b-\u065f\u0900-\u0963\u0966-\u0dff"
_WORD = re.compile(rf"[{_UNSPACED}]+|\d+(?:\.\d+)+|(?:[^\W{_UNSPACED}]+|[{_MARKS}]+)+")
_IS_UNSPACED = re.compile(f"[{_UNSPACED}]").match
_PART_BOUNDARY = re.compile(r"_+|(?<=[a-z0-9])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})")
_ACCENT = re.compile("(?<=[a-z])[\u0300-\u036f]+")
_MAX_WORD_CHARACTERS = 80

Terms = Callable[[str], tuple[str, ...]]


def words_in(text: str) -> list[str]:
    return _WORD.findall(unicodedata.normalize("NFKC", text))


def stemmer_module(language: str) -> str:
    return f"snowballstemmer.{language}_stemmer"


def terms_for(language: str) -> Terms:
    """A function from a word to its terms. `language` is the name of a Snowball stemmer."""
    # Not through the package's own table, which imports the stemmers of all languages.
    stemmer = getattr(import_module(stemmer_module(language)), f"{language.title()}Stemmer")()

    @cache
    def stem(word: str) -> str:
        return _without_accents(stemmer.stemWord(word.lower()))

    @cache
    def terms(word: str) -> tuple[str, ...]:
        if _IS_UNSPACED(word):
            ideographs = (each for each in word if "\u3400" <= each <= "\u9fff")
            return *(word[at : at + 2] for at in range(len(word) - 1)), *ideographs
        if len(word) > _MAX_WORD_CHARACTERS:
            return ()
        # An identifier is found both whole and by its parts.
        parts = [part for part in _PART_BOUNDARY.split(word) if part]
        return tuple(map(stem, parts if parts == [word] else [word, *parts]))

    return terms


def _without_accents(word: str) -> str:
    return word if word.isascii() else _ACCENT.sub("", unicodedata.normalize("NFD", word))

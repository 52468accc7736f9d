"""The part of a section that best fits a query."""

import re
from collections.abc import Collection

_SENTENCE_START = re.compile(r"\n|(?<=[.!?]) |(?<=[。！？])")
_SHORT_STEM = 4


def excerpt(text: str, terms: Collection[str], length: int) -> str:
    if len(text) <= length:
        return text
    # Stemming every word would take longer than the search. A stem is nearly a prefix.
    prefixes = [term[:-1] if len(term) > _SHORT_STEM else term for term in terms]

    def matches(start: int) -> int:
        window = text[start : start + length].lower()
        return sum(prefix in window for prefix in prefixes)

    start = max([0, *(found.end() for found in _SENTENCE_START.finditer(text))], key=matches)
    part = text[start : start + length]
    if start + length < len(text):
        part = re.sub(r"\s+\S{0,30}\Z", "", part) + "…"
    return f"…{part}" if start else part

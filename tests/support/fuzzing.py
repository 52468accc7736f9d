"""Hypothesis strategies for what a broken server or client could send."""

import json
from itertools import pairwise

from hypothesis import strategies as st

AWKWARD = [None, True, -1, 0, 1.0, 1.5, 10**400, "", " ", "\0", "\ud83d", "x", [], {}, [[]], [{}]]
any_json = st.recursive(
    st.sampled_from(AWKWARD) | st.integers() | st.text(),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(), inner, max_size=3),
    max_leaves=6,
)
any_text = st.text() | st.binary().map(lambda data: data.decode(errors="replace"))


def with_one_change(value, replacements=AWKWARD):
    """Every value that differs from this one by a single member that is replaced or missing."""
    yield from replacements
    if isinstance(value, dict):
        for key, member in value.items():
            yield {name: each for name, each in value.items() if name != key}
            yield from (value | {key: new} for new in with_one_change(member, replacements))
    elif isinstance(value, list):
        for at, member in enumerate(value):
            before, after = value[:at], value[at + 1 :]
            yield before + after
            yield from ([*before, new, *after] for new in with_one_change(member, replacements))


@st.composite
def misshapen(draw, value):
    """Well-formed JSON that is up to three changes away from `value`."""
    for _ in range(draw(st.integers(1, 3))):
        value = draw(st.sampled_from(list(with_one_change(value, [draw(any_json)]))))
    return value


@st.composite
def garbled(draw, text):
    """`text` with a stretch removed, repeated or overwritten."""
    start, end = sorted(draw(st.tuples(*[st.integers(0, len(text))] * 2)))
    return text[:start] + draw(st.just(text[start:end] * 2) | any_text) + text[end:]


def damaged(value):
    """The text of a body that should have been `value`."""
    return misshapen(value).map(json.dumps) | garbled(json.dumps(value)) | any_text


def pieces_of(text):
    def cut(places):
        return [text[start:end] for start, end in pairwise([0, *sorted(places), len(text)])]

    return st.just(list(text)) | st.lists(st.integers(0, len(text)), max_size=20).map(cut)

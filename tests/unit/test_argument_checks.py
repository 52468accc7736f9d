"""Checking arguments gives the right verdict, and ends whatever the schema is."""

import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pywidget.tools.checking import validation
from pywidget.tools.checking.validation import find_fault

WORDS = r"^([A-Za-z0-9]+\s?)*$"
NAME = "International Business Machines Corporation"
NOT_WORDS = f"{NAME}, Inc."
DRAFT_7 = "http://json-schema.org/draft-07/schema#"
MANY = [{"n": n} for n in range(20_000)]


def verdict(schema, value):
    if (fault := find_fault("look", schema, value)) is None:
        return True
    assert fault.startswith("Invalid arguments for look.")
    return False


@pytest.mark.parametrize(
    ("pattern", "good", "bad"),
    [
        (WORDS, NAME * 1000, NOT_WORDS),
        (r"^(a|aa)+$", "a" * 99, "a" * 99 + "!"),
        (r"(x+x+)+y", "xxy", "x" * 999),
        (r"^(?=(\w+\s?)*$)", NAME, NOT_WORDS),
        (r"^(\w+\s?)*(\w)\2$", f"{NAME}n", NOT_WORDS),
        (r"^.{1,5000}$", "a" * 5000, "a" * 5001),
        (r"^\d+$", "12", "12\n"),
        (r"^\d+$", "12", "１２"),
        (r"^\w+$", "José", "a b"),
        (r"^\p{L}+$", "泵é", "a1"),
        (r"^[\p{Lu}\p{Nd}-]+$", "É-1", "é"),
        (r"^[^\p{Letter}\s]\P{N}$", "1a", "11"),
        (r"^[\w-.]+$", "a-b.c", "a/b"),
        (r"^(?<quote>['\x22]).*\k<quote>$", "'a'", "'a\""),
        (r"^\u{1F642}\uD83D\uDE42[^]\cJ$", "🙂🙂\n\n", "🙂🙂\n"),
        (r"(?<=€\d+)\.\d\d", "€10.50", "10.50"),
        ("(?x) ^ a+ # some\n [ ] b $", "aa b", "aab"),
    ],
    ids=lambda value: value[:20],
)
def test_a_pattern_gets_the_right_verdict(pattern, good, bad):
    assert [verdict({"pattern": pattern}, each) for each in (good, bad)] == [True, False]


ATOMS = [
    "a",
    "b",
    ".",
    r"\w",
    r"\s",
    "[ab]",
    "[^a]",
    "[]a]",
    r"\b",
    "^",
    r"\Z",
    "(?<=a)",
    "(?<!ab)",
]
FORMS = ["{}{}", "{}|{}", "({}){}", "(?={}){}", "(?!{}){}", "(?i:{}){}"]
FORMS += [f"(?:{{}}){repeat}{{}}" for repeat in ("*", "+?", "?", "{{2}}", "{{1,2}}", "{{2,}}")]
PATTERNS = st.recursive(
    st.sampled_from(ATOMS),
    lambda inner: st.builds(str.format, st.sampled_from(FORMS), inner, inner),
    max_leaves=6,
)


@given(PATTERNS, st.text("abA ]\n", max_size=6))
def test_patterns_match_as_they_do_in_python(pattern, text):
    assert verdict({"pattern": pattern}, text) == bool(re.search(pattern, text))


@pytest.mark.parametrize(
    ("schema", "good", "bad"),
    [
        ({"propertyNames": {"pattern": WORDS}}, {NAME: 1}, {NOT_WORDS: 1}),
        ({"patternProperties": {WORDS: {"type": "null"}}}, {NOT_WORDS: 1}, {NAME: 1}),
        *(
            ({"patternProperties": {WORDS: {}}, rest: False}, {NAME: 1}, {NOT_WORDS: 1})
            for rest in ("additionalProperties", "unevaluatedProperties")
        ),
        (
            {"$defs": {"a": {"patternProperties": {WORDS: {}}}}, "anyOf": [{"$ref": "#/$defs/a"}]}
            | {"unevaluatedProperties": False},
            {NAME: 1},
            {NOT_WORDS: 1},
        ),
        ({"$schema": DRAFT_7, "pattern": WORDS, "items": {"$ref": "#"}}, [NAME], [NOT_WORDS]),
        ({"uniqueItems": True}, MANY, [*MANY, {"n": 0.0}]),
        ({"uniqueItems": True}, [1, True, "1", [0], [False]], [[1], [True], [1]]),
        (
            {"prefixItems": [{}], "contains": {"const": 1}, "unevaluatedItems": False},
            [0, 1],
            [1, 0],
        ),
        ({"multipleOf": 0.01}, 19.99, 19.995),
        ({"format": "date"}, "2024-02-29", "2026-02-30"),
        ({"format": "date-time"}, "2026-03-01T08:00:00", "tomorrow at 8"),
        ({"format": "time"}, "23:59:60Z", "25:00:00"),
        ({"format": "duration"}, "P1DT2.5S", "P"),
        ({"format": "email"}, "a+b@example.test", "Ann <a@example.test>"),
        ({"format": "hostname"}, "a-b.test", "a_b-.test"),
        ({"format": "ipv4"}, "192.0.2.1", "192.0.2.256"),
        ({"format": "ipv6"}, "2001:db8::1", "2001:db8"),
        ({"format": "uri"}, "mailto:a@example.test", "example.test/a"),
        ({"format": "uuid"}, "123E4567-e89b-12d3-a456-426614174000", "123"),
    ],
)
def test_a_keyword_gets_the_right_verdict(schema, good, bad):
    assert [verdict(schema, each) for each in (good, bad)] == [True, False]


def nested(depth):
    return [nested(depth - 1)] if depth else "x"


@pytest.mark.parametrize(
    ("schema", "value"),
    [
        ({"anyOf": [{"type": "array", "items": {"$ref": "#"}}] * 2}, nested(60)),
        ({"pattern": r"^(a*)*(a*)*\1\2b"}, "a" * 5000),
        ({"pattern": "((a?){99999}){99999}b"}, "a"),
        ({"items": {"enum": list(range(20_000))}}, [19_999] * 20_000),
    ],
    ids=["unions", "references", "repeats", "choices"],
)
def test_a_check_that_would_not_end_refuses_the_call(schema, value, monkeypatch):
    monkeypatch.setattr(validation, "MAX_CHECK_SECONDS", 0.1)
    assert "its arguments could not be checked in" in find_fault("look", schema, value)

"""What a tool's schema and description say, when they were written for other readers too."""

import pytest

from pywidget import tool
from pywidget.tools import Toolbox
from pywidget.tools.checking.validation import find_fault

HAN = {"type": "string", "pattern": r"^\p{Script=Han}+$"}


@pytest.mark.parametrize(
    ("schema", "valid", "invalid"),
    [
        (HAN, "泵", 7),
        ({"pattern": r"^[[:digit:]]{4}.$", "minLength": 5}, "2026a", "a"),
        ({"$ref": "#/$defs/han"}, "泵", 7),
        ({"items": [HAN]}, ["泵"], [7]),
        ({"not": HAN, "type": "string"}, "7", 7),
        ({"oneOf": [HAN, {"type": "string", "pattern": r"^\d+$"}]}, "7", 7),
        ({"if": HAN, "then": {"maxLength": 1}, "type": "string"}, "77", 7),
        (
            {
                "patternProperties": {r"\p{Script=Han}": {}, r"^\d": HAN},
                "additionalProperties": False,
            },
            {"泵": 1},
            {"7": 7},
        ),
        ({"properties": {"pattern": {"pattern": "^a"}, "b": HAN}}, {}, {"pattern": "b"}),
        ({"const": HAN}, HAN, {"type": "string"}),
    ],
)
def test_a_pattern_that_cannot_be_read_is_left_to_the_tool_and_the_rest_is_checked(
    schema, valid, invalid
):
    whole = {"properties": {"value": schema}, "$defs": {"han": HAN}}
    if "items" in schema:
        whole["$schema"] = "http://json-schema.org/draft-07/schema#"
    assert find_fault("look", whole, {"value": valid}) is None
    assert find_fault("look", whole, {"value": invalid}).startswith("Invalid arguments for look.")
    assert "pattern" in HAN


def described(docstring):
    def paint(colour: str, coats: int = 1): ...

    paint.__doc__ = docstring
    return Toolbox([tool(paint)]).definitions[0]


@pytest.mark.parametrize(
    ("notes", "rest"),
    [
        ("Args:\n    colour: The\n        paint\n\n    coats (int): How many", ""),
        (
            "Args:\n    colour: The\n        paint\n    coats: How many",
            "Note:\n    It drips.\n\nReturns:\n    The wall.\n\nNever twice.",
        ),
        (
            ":param colour: The\n    paint\n:type colour: str\n:param int coats: How many",
            ":return: It",
        ),
        (
            "Parameters\n----------\ncolour : str\n    The\n    paint\ncoats\n    How many",
            "Notes\n-----\nIt drips.",
        ),
    ],
)
def test_notes_on_parameters_move_to_the_schema_and_the_rest_of_the_docstring_stays(notes, rest):
    definition = described(f"Paint it.\n\nWith care.\n\n{notes}\n\n{rest}")
    assert definition.description == f"Paint it.\n\nWith care.\n\n{rest}".strip()
    properties = definition.input_schema["properties"].values()
    assert [each["description"] for each in properties] == ["The\npaint", "How many"]


def test_a_note_that_has_no_place_in_the_schema_stays_in_the_description():
    docstring = "Paint it.\n\nArgs:\n    colour, coats: As on the tin"
    assert described(docstring).description == docstring

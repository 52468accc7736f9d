"""What a signature says reaches the schema and is enforced. pydantic is the judge of both."""

import re
from dataclasses import dataclass, field
from datetime import date, datetime
from decimal import Decimal
from enum import Enum
from inspect import Parameter
from typing import (
    Annotated,
    Any,
    Generic,
    Literal,
    NamedTuple,
    NewType,
    NotRequired,
    TypedDict,
    TypeVar,
)

import annotated_types as at
import fastapi
import pydantic as p
import pytest
import typing_extensions as te
from pydantic import Field
from support.manual import example

from pywidget import tool
from pywidget.errors import ConfigError
from pywidget.testing import ScriptedModel, calls, run_agent, says
from pywidget.tools import Toolbox, User

NONE = Parameter.empty
Crates = Annotated[int, Field(ge=1, le=20, description="How many")]
Few = Annotated[int, at.Interval(ge=1, le=20)]


def even(number):
    if number % 2:
        raise ValueError("it must be even")
    return number


class Size(Enum):
    S = "s"


@dataclass
class Line:
    count: Crates


@dataclass
class PlainLine:
    count: Few


@dataclass
class Refund:
    count: Annotated[int, at.Lt(0)]


@dataclass(slots=True)
class FieldLine:
    count: int = Field(1, ge=1)


@dataclass
class MetadataLine:
    count: int = field(metadata={"ge": 1})


@dataclass
class CheckedLine:
    count: int

    @p.field_validator("count")
    @classmethod
    def _even(cls, count):
        return even(count)


@p.dataclasses.dataclass
class OwnLine:
    count: int = Field(gt=0)


T = TypeVar("T")


@dataclass
class Box(Generic[T]):
    count: T


@dataclass
class SmallBox(Box[Few]):
    pass


class Row(te.TypedDict):
    count: Crates
    few: NotRequired[Few]


class PlainRow(te.TypedDict, total=False):
    count: Few


class Pair(NamedTuple):
    count: Few
    name: str


class Cat(p.BaseModel):
    kind: Literal["cat"]
    lives: Crates


class Dog(p.BaseModel):
    kind: Literal["dog"]


Many = te.TypeAliasType("Many", list[T], type_params=(T,))
OneOrMany = te.TypeAliasType("OneOrMany", list[T] | T, type_params=(T,))


class Page(TypedDict, Generic[T]):
    item: T


class DayPage(Page[date]):
    dog: Dog


class Tree(TypedDict, Generic[T]):
    item: T
    branches: "list[Tree[T]]"


class Kennel(TypedDict):
    dog: Dog


class Doubled(TypedDict):
    count: int

    @p.field_validator("count")
    @classmethod
    def _double(cls, count):
        return 2 * count


class Lowered(TypedDict):
    __pydantic_config__ = p.ConfigDict(str_to_lower=True)
    name: str


@dataclass
class Yard:
    kennel: Kennel


@dataclass
class Diary:
    days: Many[date]


def function_of(hint, default=NONE, body=repr):
    def probe(value):
        """Try a value."""
        return body(value)

    probe.__annotations__ = {"value": hint}
    probe.__defaults__ = None if default is NONE else (default,)
    return probe


def schema_of(function):
    return Toolbox([tool(function)]).definitions[0].input_schema


async def result_of(function, **arguments):
    model = ScriptedModel([calls(offered := tool(function), **arguments), says("Ok")])
    return (await run_agent("Go", model=model, tools=[offered], approve=True)).results[0]


def meaning(schema, definitions=None):
    """Without titles and references. We also refuse the unknown keys that pydantic drops."""
    if isinstance(schema, list):
        return [meaning(each, definitions) for each in schema]
    if not isinstance(schema, dict):
        return schema
    definitions = definitions or schema.get("$defs")
    if "$ref" in schema:
        schema = definitions[schema["$ref"].removeprefix("#/$defs/")] | schema
    return {
        key: meaning(value, definitions)
        for key, value in schema.items()
        if key not in ("title", "$ref", "$defs") and value != []
        if key != "additionalProperties" or isinstance(value, dict)
    }


COUNT, NO_COUNT = {"count": 2}, {"count": -501}
HINTS = [
    (Crates, 20, -500),
    (Few, 1, 21),
    (Annotated[float, at.Gt(0), at.Lt(1)], 0.5, 0),
    (Annotated[int, at.MultipleOf(5)], 10, 11),
    (Annotated[float, Field(multiple_of=0.01)], 19.99, 19.995),
    (Annotated[str, at.Len(2, 3)], "ab", "abcd"),
    (Annotated[list[Few], at.MaxLen(1)], [1], [1, 2]),
    (Annotated[set[int], at.MinLen(2)], [1, 2], [1, 1]),
    (Annotated[dict[str, Few], at.MinLen(1)], {"a": 1}, {}),
    (Annotated[int | None, at.Ge(1)], None, 0),
    (Annotated[int | None, Field(ge=1)], 1, 0),
    (Annotated[str, at.Predicate(str.islower)], "a", "A"),
    (at.IsDigit[str], "1", "a"),
    (Annotated[date, at.Ge(date(2026, 1, 1))], "2026-01-01", "2025-12-31"),
    (Annotated[Decimal, at.Gt(0)], "0.10", "-1"),
    (Annotated[str, Field(pattern=r"^\p{Lu}-\d+$", max_length=9)], "É-1", "e-1"),
    (Annotated[str, Field(pattern=r"^\p{Han}+$")], "泵", "pump"),
    (Annotated[str, Field(examples=["a"], deprecated=False, min_length=1)], "a", ""),
    (Annotated[str, p.StringConstraints(strip_whitespace=True, min_length=1)], " a ", "  "),
    (Annotated[str, p.StringConstraints(to_upper=True, max_length=2)], "de", "deu"),
    (Annotated[int, fastapi.Query(gt=0, description="Page")], 1, 0),
    (Annotated[Size, Field(description="Of the box")], "s", "xl"),
    (Annotated[int, p.AfterValidator(even)], 2, 3),
    (Annotated[int, p.BeforeValidator(abs), p.AfterValidator(even)], -2, -3),
    (Annotated[int, p.WrapValidator(lambda value, inner: even(inner(value)))], 2, 3),
    (Annotated[int, Field(gt=0), p.AfterValidator(even)], 2, -2),
    (Annotated[Cat | Dog, Field(discriminator="kind")], {"kind": "dog"}, {"kind": "cat"}),
    (p.conint(ge=1, multiple_of=2), 2, 3),
    (p.confloat(le=1), 1, 1.5),
    (p.constr(min_length=2, pattern="^a"), "ab", "ba"),
    (p.conlist(p.PositiveInt, max_length=2), [1], [0]),
    (p.condecimal(max_digits=4, decimal_places=2), "12.50", "1.255"),
    (p.PositiveInt, 1, 0),
    (p.NonNegativeFloat, 0, -0.1),
    (p.StrictBool, True, 1),
    (p.PastDate, "2000-01-01", "2999-01-01"),
    (p.AwareDatetime, "2026-03-01T08:00:00Z", "2026-03-01T08:00:00"),
    (p.NaiveDatetime, "2026-03-01T08:00:00", "2026-03-01T08:00:00Z"),
    (p.HttpUrl, "https://example.test/a", "ftp://example.test"),
    (p.UUID4, "123e4567-e89b-42d3-a456-426614174000", "123e4567-e89b-12d3-a456-426614174000"),
    (p.IPvAnyAddress, "192.0.2.1", "192.0.2"),
    (p.SecretStr, "a", 1),
    (NewType("Count", Crates), 1, 0),
    (NewType("Count", Few), 1, 0),
    (te.TypeAliasType("Count", Crates), 1, 0),
    (list[Crates], [1], [1, 0]),
    (list[Few] | None, [1], [1, 0]),
    (tuple[Crates, Few], [1, 1], [1, 0]),
    (dict[str, list[Crates | None]], {"a": [None]}, {"a": [0]}),
    (dict[Annotated[str, at.MaxLen(1)], int], {"a": 1}, {"ab": 1}),
    (dict[Few, int], {"1": 1}, {"0": 1}),
    (Crates | Literal["all"], "all", 0),
    (Few | Literal["all"], 1, 0),
    (PlainLine | Refund, NO_COUNT, {"count": 0}),
    (list[Line], [COUNT], [NO_COUNT]),
    (Pair, [1, "a"], [0, "a"]),
    (Cat, {"kind": "cat", "lives": 9}, {"kind": "cat", "lives": 0}),
    *((each, COUNT, NO_COUNT) for each in (Line, PlainLine, FieldLine, MetadataLine, CheckedLine)),
    *((each, COUNT, NO_COUNT) for each in (OwnLine, Row, PlainRow, Box[Few])),
]
SIGNATURES = [
    *((hint, NONE, good, bad) for hint, good, bad in HINTS),
    (Crates, 5, 1, 0),
    (Few | None, None, 1, 0),
    (int, Field(ge=1), 1, 0),
    (int, Field(..., le=1, description="At most one"), 1, 2),
    (int, Field(3, ge=1), 1, 0),
    (str | None, fastapi.Query(None, max_length=2), "ab", "abc"),
    (float, fastapi.Body(gt=0), 1, 0),
    (list[int], Field(default_factory=list, max_length=1), [1], [1, 2]),
    (Few, Field(2, multiple_of=2), 2, 22),
    (Annotated[int, Field(default=3, ge=1)], NONE, 1, 0),
]


@pytest.mark.parametrize(("hint", "default", "good", "bad"), SIGNATURES)
async def test_a_signature_means_what_it_does_to_pydantic(hint, default, good, bad):
    judge = p.TypeAdapter(function_of(hint, default))
    assert meaning(schema_of(function_of(hint, default))) == meaning(judge.json_schema())
    for arguments, valid in [({"value": good}, True), ({"value": bad}, False), ({}, None)]:
        result = await result_of(function_of(hint, default), **arguments)
        try:
            expected = judge.validate_json(p.TypeAdapter(Any).dump_json(arguments))
        except p.ValidationError:
            assert not valid
            assert result.text.startswith("Invalid arguments for probe. arguments")
        else:
            assert valid is not False
            assert (result.status, result.text) == ("success", expected)


class Branch(TypedDict, total=False):
    count: Crates
    name: te.Required[Annotated[str, "The name"]]
    branches: "list[Branch]"


@dataclass
class Noted:
    name: Annotated[str, "The name"]


@dataclass
class NotedLine(Noted, Line):
    pass


@pytest.mark.parametrize(
    "hint",
    [
        Annotated[str, "The name"],
        Annotated[str, te.Doc("The name")],
        Annotated[str, "The name", at.MinLen(1)],
        Annotated[str, Field(min_length=1), "The name"],
        list[Annotated[str, "The name"]] | None,
        list[Annotated[str, "The name"] | Crates],
        te.TypeAliasType("Name", Annotated[str, "The name", Field(min_length=1)]),
        Noted,
        NotedLine,
        Branch,
    ],
)
def test_a_string_is_a_description(hint):
    assert "'description': 'The name'" in str(schema_of(function_of(hint)))


@pytest.mark.parametrize(
    ("hint", "good", "received", "bad", "words"),
    [
        (Branch, {"name": "a"}, "{'name': 'a'}", {}, "value: 'name' is a required"),
        (
            Branch,
            {"name": "a", "branches": [{"name": "b"}]},
            "{'name': 'a', 'branches': [{'name': 'b'}]}",
            {"name": "a", "branches": [{"name": "b", "count": 0}]},
            "value.branches[0].count: 0 is less than",
        ),
        (Line, COUNT, "Line(count=2)", {"count": 1, "cuont": 2}, "'cuont' was unexpected"),
        (
            list[CheckedLine],
            [],
            "[]",
            [{"count": 1}],
            "value[0].count: Value error, it must be even",
        ),
        (Annotated[int, p.AfterValidator(even), Field(gt=0)], 2, "2", -2, "the minimum of 0"),
        (Annotated[float, Field(ge=Decimal(1), le=float("inf"))], 1, "1.0", 0, "minimum of 1"),
        (Annotated[str, ..., "The name"], "a", "'a'", 1, "not of type 'string'"),
        (Decimal, "1.10", "Decimal('1.10')", "NaN", "not a finite number"),
        (list[Decimal | None], ["-1"], "[Decimal('-1')]", ["Infinity"], "not a finite number"),
        (Annotated[Few, at.Ge(-5)], 1, "1", 0, "the minimum of 1"),
        (Annotated[str, Field(pattern=re.compile("^a$", re.I))], "A", "'A'", "b", "does not match"),
    ],
)
async def test_the_model_is_told_where_a_value_is_wrong(hint, good, received, bad, words):
    assert (await result_of(function_of(hint), value=good)).text == received
    assert words in (await result_of(function_of(hint), value=bad)).text


DAY, DOG = date(2026, 1, 2), Dog(kind="dog")


@pytest.mark.parametrize(
    ("hint", "value", "bad"),
    [
        (Many[date], [DAY], ["soon"]),
        (Many, [1, "a"], 1),
        (Many[Few], [1], [0]),
        (Many[Many[date]] | None, [[DAY]], [1]),
        (Many[Kennel], [{"dog": DOG}], [{"dog": {}}]),
        (OneOrMany[str], "ab", 1),
        (te.TypeAliasType("Days", list[date]), [DAY], ["soon"]),
        (Diary, Diary([DAY]), {"days": ["soon"]}),
        (Page[Dog], {"item": DOG}, {"item": {"kind": "cat"}}),
        (Page[Few], {"item": 1}, {"item": 0}),
        (tuple[Page[Dog], Page[date]], ({"item": DOG}, {"item": DAY}), [{"item": 1}] * 2),
        (DayPage, {"item": DAY, "dog": DOG}, {"item": "soon", "dog": {"kind": "dog"}}),
        (Tree[date], {"item": DAY, "branches": [{"item": DAY, "branches": []}]}, {"item": 1}),
        (Yard, Yard({"dog": DOG}), {"kennel": {"dog": 1}}),
    ],
)
async def test_generic_aliases_and_typed_dicts_arrive_as_their_types(hint, value, bad):
    sent = p.TypeAdapter(Any).dump_python(value, mode="json")
    assert (await result_of(function_of(hint), value=sent)).text == repr(value)
    assert "Invalid arguments" in (await result_of(function_of(hint), value=bad)).text


async def test_a_typed_dicts_validators_and_configuration_apply():
    function = function_of(tuple[Doubled, Lowered])
    result = await result_of(function, value=[COUNT, {"name": "A"}])
    assert result.text == "({'count': 4}, {'name': 'a'})"


async def test_a_type_that_holds_itself_is_read():
    result = await result_of(function_of(p.JsonValue), value={"a": [1, None]})
    assert result.text == "{'a': [1, None]}"


@pytest.mark.parametrize("hint", [str, Annotated[str, fastapi.Query(min_length=3)]])
async def test_three_dots_as_the_default_mean_required(hint):
    assert "'value' is a required property" in (await result_of(function_of(hint, ...))).text


async def test_the_manuals_tool_orders_only_what_it_may():
    exec(example("python-tools", "order_crates"), module := {})
    order = module["order_crates"]
    assert (await result_of(order, crates=2)).text == "Ordered 2 of K-9."
    assert (await result_of(order, crates=-500)).status == "error"


async def test_an_alias_is_the_name_that_the_model_uses():
    function = function_of(int, Field(alias="from", description="The first"))
    function.__doc__ = "Try it.\n\nArgs:\n    value: From 0"
    assert schema_of(function)["properties"] == {
        "from": {"type": "integer", "description": "The first\nFrom 0"}
    }
    assert (await result_of(function, **{"from": 3})).text == "3"


def test_an_annotated_user_is_still_not_the_models_to_give():
    hint = Annotated[User, fastapi.Depends(print)]
    assert schema_of(function_of(hint))["properties"] == {}


@dataclass
class Ranged:
    count: Annotated[int, range(1, 20)]


@pytest.mark.parametrize(
    ("hint", "default", "words"),
    [
        (Annotated[int, range(1, 20)], NONE, "is annotated with range"),
        (SmallBox, NONE, "SmallBox, whose base class would lose its limits"),
        (list[Ranged], NONE, "is annotated with range"),
        (Annotated[Crates, even], NONE, "is annotated with even"),
        (Annotated[str, fastapi.Depends(print)], NONE, "is annotated with Depends"),
        (Annotated[datetime, at.Timezone(...)], NONE, "is annotated with Timezone"),
        (str, fastapi.Depends(print), "has the default Depends"),
        (int, at.Ge(1), "has the default Ge"),
        (Annotated[str, Field(ge=1)], NONE, "does not apply to str"),
        (Annotated[int | None, Field(max_length=1)], None, "does not apply to int"),
        (Annotated[str, fastapi.Header()], NONE, "has Header, but the model would make up"),
        (str | None, fastapi.Cookie(None), "has Cookie, but the model would make up"),
        (p.json_schema.SkipJsonSchema[int], 3, "is left out of the schema"),
        (Annotated[int, at.MaxLen(1)], NONE, "does not apply to int"),
        (Annotated[str, Field(pattern="(")], NONE, "regex parse error"),
        (Annotated[list[User], Field(max_length=1)], NONE, "would let the model say who"),
    ],
)
def test_what_would_not_be_enforced_is_refused_by_name(hint, default, words):
    with pytest.raises(ConfigError, match=f"probe cannot be a tool: parameter value .*{words}"):
        tool(function_of(hint, default))

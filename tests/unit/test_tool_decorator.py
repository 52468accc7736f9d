"""Ordinary functions as tools."""

from datetime import date
from typing import Any, Literal

import pytest
from support.agent import results

from pywidget import ToolError, tool
from pywidget.errors import ConfigError
from pywidget.testing import ScriptedModel, calls, run_agent, says
from pywidget.tools import NO_RESULT, Toolbox, User


def taking(hint, body=repr):
    def probe(value):
        """Try a value."""
        return body(value)

    probe.__annotations__ = {"value": hint}
    return tool(read_only=True)(probe)


def definition(function):
    return Toolbox([function]).definitions[0]


async def result_of(function, **arguments):
    model = ScriptedModel([calls(function, **arguments), says("Ok")])
    return results((await run_agent("Go", model=model, tools=[function])).messages)[0]


def test_a_function_describes_itself_and_stays_a_function():
    @tool
    def order(sku: str, *, count: int = 1) -> str:
        """Order some stock."""
        return sku * count

    described = definition(order)
    assert (described.name, described.description) == ("order", "Order some stock.")
    assert (described.source, described.needs_confirmation, order("a")) == ("PYTHON", True, "a")
    assert described.input_schema == {
        "type": "object",
        "properties": {"sku": {"type": "string"}, "count": {"type": "integer", "default": 1}},
        "required": ["sku"],
        "additionalProperties": False,
    }


@pytest.mark.parametrize(
    ("hint", "schema"),
    [
        (bool, {"type": "boolean"}),
        ("float", {"type": "number"}),
        (Any, {}),
        (dict, {"type": "object"}),
        (list[str], {"type": "array", "items": {"type": "string"}}),
        (dict[str, int], {"type": "object", "additionalProperties": {"type": "integer"}}),
        (int | None, {"anyOf": [{"type": "integer"}, {"type": "null"}]}),
        (Literal["a", "b"], {"type": "string", "enum": ["a", "b"]}),
        (Literal["a", 1], {"enum": ["a", 1]}),
    ],
)
def test_a_type_hint_becomes_its_schema(hint, schema):
    assert definition(taking(hint)).input_schema["properties"]["value"] == schema


@pytest.mark.parametrize(
    "hint", [complex, list[object], User | None, list[User], [int], "Gone", "date.gone", "a b"]
)
def test_a_hint_that_json_cannot_express_is_refused(hint):
    with pytest.raises(ConfigError, match="probe cannot be a tool"):
        taking(hint)


def test_every_problem_of_a_function_is_listed_at_once():
    def café(untyped, *rest: int):  # noqa: PLC2401
        yield

    with pytest.raises(ConfigError) as caught:
        tool(read_only=True, destructive=True)(café)
    for problem in ("ASCII", "docstring", "destructive", "yield", "untyped has no", "rest cannot"):
        assert problem in str(caught.value)


@pytest.mark.parametrize(
    ("functions", "words"), [([len], "decorate it"), ([taking(int), taking(str)], "rename one")]
)
def test_a_toolbox_takes_only_tools_with_distinct_names(functions, words):
    with pytest.raises(ConfigError, match=words):
        Toolbox(functions)


@pytest.mark.parametrize(
    ("hint", "given", "received"),
    [
        (int, 2.0, "2"),
        (float, 2, "2.0"),
        (int | float, 2.0, "2.0"),
        (int | None, None, "None"),
        (Literal[1, 2], 2.0, "2"),
        (list[int] | None, [1.0], "[1]"),
        (dict[str, list[float]], {"a": [1]}, "{'a': [1.0]}"),
        (int, 2**70, str(2**70)),
    ],
)
async def test_arguments_arrive_as_the_types_that_were_hinted(hint, given, received):
    assert await result_of(taking(hint), value=given) == ("success", received)


@pytest.mark.parametrize("arguments", [{}, {"value": "1"}, {"value": 1, "extra": 2}])
async def test_arguments_that_do_not_fit_never_reach_the_function(arguments):
    seen = []
    status, _ = await result_of(taking(int, seen.append), **arguments)
    assert (status, seen) == ("error", [])


@pytest.mark.parametrize(
    ("value", "text"),
    [
        ("plain", "plain"),
        (None, NO_RESULT),
        (0, "0"),
        ({"名": [None, True]}, '{"名":[null,true]}'),
        ([date(2026, 3, 1)], '["2026-03-01"]'),
        ({(1, 2): 3}, "{(1, 2): 3}"),
    ],
)
async def test_whatever_a_function_returns_is_a_success(value, text):
    assert await result_of(taking(int, lambda _: value), value=1) == ("success", text)


@pytest.mark.parametrize(
    ("error", "text"),
    [
        (ToolError("No such SKU."), "No such SKU."),
        (KeyError("k"), "fail failed with KeyError: 'k'"),
        (SystemExit(2), "fail failed with SystemExit: 2"),
    ],
)
async def test_an_exception_becomes_an_error_result(error, text):
    @tool(read_only=True)
    async def fail() -> None:
        """Always fail."""
        raise error

    assert await result_of(fail) == ("error", text)

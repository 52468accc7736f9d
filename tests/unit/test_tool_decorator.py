"""Ordinary functions as tools."""

import asyncio
import json
import sys
from collections import UserString
from datetime import date
from functools import partial
from typing import Any, Literal

import pytest
from support.agent import results

from pywidget import ToolError, tool
from pywidget.errors import ConfigError
from pywidget.hosts.project import load_tools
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
        ({(1, 2): 3}, '{"[1,2]":3}'),
        ([float("nan"), float("-inf"), {float("inf"): 1}], '[null,"-Infinity",{"Infinity":1}]'),
    ],
)
async def test_whatever_a_function_returns_is_a_success(value, text):
    assert await result_of(taking(int, lambda _: value), value=1) == ("success", text)


@pytest.mark.parametrize(
    ("error", "text"),
    [
        (ToolError("No such SKU."), "No such SKU."),
        (KeyError("k"), "fail failed with KeyError: 'k' {}"),
        (SystemExit(2), "fail failed with SystemExit: 2 {}"),
        (asyncio.CancelledError(), "fail failed with CancelledError {}"),
        (KeyboardInterrupt(), "fail failed with KeyboardInterrupt {}"),
        (GeneratorExit(), "fail failed with GeneratorExit {}"),
    ],
)
async def test_an_exception_becomes_an_error_result(error, text):
    @tool(read_only=True)
    async def fail() -> None:
        """Always fail."""
        raise error

    place = f"(test_tool_decorator.py, line {fail.__code__.co_firstlineno + 3})"
    assert await result_of(fail) == ("error", text.format(place))


async def test_an_error_in_a_library_is_put_at_the_tools_own_line():
    @tool(read_only=True)
    def parse() -> None:
        """Parse nothing."""
        json.loads("")

    assert (await result_of(parse))[1].endswith(f"line {parse.__code__.co_firstlineno + 3})")


async def test_a_tool_that_cancels_its_own_task_ends_only_itself():
    @tool(read_only=True)
    async def give_up() -> None:
        """Give up."""
        asyncio.current_task().cancel()
        await asyncio.Event().wait()

    place = f"(test_tool_decorator.py, line {give_up.__code__.co_firstlineno + 4})"
    assert await result_of(give_up) == ("error", f"give_up failed with CancelledError {place}")


async def test_cancelling_a_call_cancels_the_tool():
    started, ended = asyncio.Event(), []

    @tool
    async def wait() -> None:
        """Wait."""
        try:
            started.set()
            await asyncio.Event().wait()
        finally:
            ended.append(True)

    call = asyncio.ensure_future(Toolbox([wait]).call("wait", {}, None))
    await started.wait()
    call.cancel()
    await asyncio.wait([call])
    assert (call.cancelled(), ended) == (True, [True])


class Shelf:
    def __init__(self, units):
        self.units = units

    def stock(self, extra: int = 0) -> int:
        """Count."""
        return self.units + extra

    async def stock_later(self) -> int:
        """Count."""
        return self.units


async def test_a_method_is_a_tool_of_its_own_object_under_the_name_that_it_is_given():
    first = tool(name="shelves.first", read_only=True)(Shelf(1).stock)
    second = tool(read_only=True)(Shelf(2).stock_later)
    assert definition(first).name == "shelves.first"
    assert await result_of(first, extra=10) == ("success", "11")
    assert await result_of(second) == ("success", "2")
    assert "Invalid arguments for shelves.first" in (await result_of(first, extra="1"))[1]


def test_making_a_second_tool_of_a_function_leaves_the_first_as_it_was():
    guarded = tool(permissions="admin")(Shelf(1).stock)
    open_to_all = tool(name="peek", read_only=True)(guarded)
    described = [definition(each) for each in (guarded, open_to_all)]
    assert [(each.name, each.permissions) for each in described] == [
        ("stock", ("admin",)),
        ("peek", ()),
    ]


@pytest.mark.parametrize(
    ("make", "words"),
    [
        (lambda: tool(partial(Shelf(1).stock)), "stock cannot be a tool: it is a partial"),
        (lambda: tool(classmethod(Shelf.stock)), "stock cannot be a tool: it is a classmethod"),
        (lambda: tool(Shelf.stock), "for a method, use tool.instance.method"),
        (lambda: tool(name="a b")(Shelf(1).stock), "a b cannot be a tool: its name"),
        (lambda: tool(name="")(Shelf(1).stock), "stock cannot be a tool: its name"),
        (lambda: Toolbox([hiding(taking(int))]), "probe is marked as a tool, but cannot be found"),
    ],
)
def test_what_cannot_be_a_tool_is_refused_by_name(make, words):
    with pytest.raises(ConfigError, match=words):
        make()


def hiding(function):
    return lambda **named: [function(**named)]


PRELUDE = """
import functools, flask
from flask import request
from pywidget import tool
def hiding(function): return lambda **named: function(**named)
@tool
def other(): "Another."
"""


@pytest.fixture
def load(tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(tmp_path)

    def load(source, helper=""):
        (tmp_path / "shelf_tools.py").write_text(PRELUDE + source)
        (tmp_path / "shelf_helper.py").write_text(PRELUDE + helper)
        return load_tools(tmp_path, ["shelf_tools.py"])

    yield load
    for name in ("shelf_tools", "shelf_helper"):
        sys.modules.pop(name, None)


STOCK = 'def stock(): "Count."; return 4'


@pytest.mark.parametrize(
    "source",
    [
        f"class Shelf:\n @staticmethod\n @tool\n {STOCK}",
        f"class Shelf:\n @tool\n @staticmethod\n {STOCK}",
        f"class Shelf:\n @staticmethod\n @tool\n {STOCK}\nstock = Shelf.stock",
        'class Shelf:\n @classmethod\n def stock(cls): "Count."; return 4\ns = tool(Shelf.stock)',
        f"@functools.cache\n@tool\n{STOCK}",
        f"{STOCK}\ntool(stock)",
    ],
)
async def test_a_tool_is_found_in_a_class_and_under_a_decorator_that_wraps(load, source):
    toolbox = load(source)
    assert [each.name for each in toolbox.definitions] == ["other", "stock"]
    assert await toolbox.call("stock", {}, None) == "4"


@pytest.mark.parametrize(
    ("source", "helper"),
    [
        (f"@hiding\n@tool\n{STOCK}", ""),
        ("from shelf_helper import stock", f"@hiding\n@tool\n{STOCK}"),
        (f"@tool\n{STOCK}\n@tool(name='again')\n{STOCK}", ""),
        (f"class Shelf:\n @classmethod\n @tool\n {STOCK}", ""),
        ('class Shelf:\n def stock(self): "Count."\ntool(Shelf().stock)', ""),
    ],
)
def test_a_tool_never_vanishes_in_silence(load, source, helper):
    with pytest.raises(ConfigError, match="stock is marked as a tool, but cannot be found"):
        load(source, helper)


@pytest.mark.parametrize(
    "permissions",
    [
        "orders:cancel-own  billing_admin",
        UserString("orders:cancel-own billing_admin"),
        ["billing_admin"],
        {"billing_admin": True, "admin": False},
        iter(["billing_admin"]),
    ],
)
def test_a_permission_is_held_only_by_its_whole_name(permissions):
    user = User("7", permissions)
    asked = ["admin", "orders:cancel", "", "billing_admin", "billing_admin"]
    assert [each in user.permissions for each in asked] == [False, False, False, True, True]

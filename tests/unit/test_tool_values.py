"""The types that a tool takes and returns, and what it can ask of its page."""

import csv
import json
import subprocess
import sys
from dataclasses import dataclass, field
from datetime import UTC, date, datetime
from decimal import Decimal
from enum import Enum
from typing import Any, Literal, NotRequired, TypedDict
from uuid import UUID

import pytest
from pydantic import BaseModel, ConfigDict

from pywidget import File, Image, SiteError, Table, ToolError, fetch, progress, tool
from pywidget.testing import Response, ScriptedModel, calls, run_agent, says
from pywidget.tools import Toolbox, ToolProgress


class Colour(Enum):
    RED = "red"
    BLUE = "blue"


@dataclass
class Point:
    x: int


@dataclass
class Pin:
    x: int
    tags: list[str] | str
    colour: Colour = Colour.RED


@dataclass
class Tree:
    children: "list[Tree]" = field(default_factory=list)


class Span(TypedDict):
    start: date
    end: NotRequired[date | None]


class Visit(BaseModel):
    model_config = ConfigDict(strict=True)
    day: date
    then: "Visit | None" = None


DAY = date(2026, 3, 1)
PIN = {"x": 1, "tags": "ab", "colour": "blue"}


def probe_of(body, hint=Any):
    def probe(value=None):
        """Try a value."""
        return body(value)

    probe.__annotations__ = {"value": hint}
    return tool(read_only=True)(probe)


async def run(body, hint=Any, value=None, **options):
    model = ScriptedModel([calls("probe", value=value), says("Ok")])
    return await run_agent("Go", model=model, tools=[probe_of(body, hint)], **options)


@pytest.mark.parametrize(
    ("hint", "given", "received"),
    [
        (date, "2026-03-01", DAY),
        (datetime, "2026-03-01T08:00:00+00:00", datetime(2026, 3, 1, 8, tzinfo=UTC)),
        (Colour | None, "red", Colour.RED),
        (list[Colour | None], ["blue", None], [Colour.BLUE, None]),
        (Decimal, "0.10", Decimal("0.10")),
        (UUID, str(UUID(int=7)), UUID(int=7)),
        (set[int], [1, 2], {1, 2}),
        (tuple[int, str], [1, "a"], (1, "a")),
        (dict[int, date], {"7": "2026-03-01"}, {7: DAY}),
        (Point, {"x": 2**70}, Point(2**70)),
        (Tree, {"children": [{"children": []}]}, Tree([Tree()])),
        (Span, {"start": "2026-03-01", "end": None}, {"start": DAY, "end": None}),
        (list[Visit], [{"day": "2026-03-01", "then": None}], [Visit(day=DAY)]),
        (list[str] | str, "ab", "ab"),
        (list[int] | str, "12", "12"),
        (list[int] | list[str], ["1"], ["1"]),
        (bytes, "AP8=", b"\x00\xff"),
        (date | str, "soon", "soon"),
        (str | date, "2026-03-01", DAY),
        (int | bool, True, True),
        (Literal["all"] | int, 3, 3),
        (Point | Pin, PIN, Pin(1, "ab", Colour.BLUE)),
        (dict[str, Point | Pin | None], {"a": PIN}, {"a": Pin(1, "ab", Colour.BLUE)}),
    ],
)
async def test_a_value_arrives_as_its_hint_and_returns_as_it_came(hint, given, received):
    seen = []
    transcript = await run(lambda value: seen.append(value) or [value], hint, given)
    assert repr(seen) == repr([received])
    assert json.loads(transcript.results[0].text) == [given]


@pytest.mark.parametrize(
    ("hint", "given"),
    [
        (date, "2026-02-30"),
        (date | None, "tomorrow"),
        (Decimal, "lots"),
        (Colour, "green"),
        (Point, {"x": 1, "y": 2}),
        (Span, {"start": "soon"}),
        (Visit, {"day": "soon"}),
    ],
)
async def test_a_value_that_is_not_of_its_type_goes_back_to_the_model(hint, given):
    seen = []
    [result] = (await run(seen.append, hint, given)).results
    assert seen == []
    assert result.text.startswith("Invalid arguments for probe. arguments.value")


@pytest.mark.parametrize(
    ("hint", "given", "received"),
    [(set[int] | str, [2, 1], "{1, 2}"), (float | None, 2**53 + 1, "9007199254740992.0")],
)
async def test_a_union_takes_what_its_member_would_take_alone(hint, given, received):
    assert (await run(repr, hint, given)).results[0].text == received


@pytest.mark.parametrize(
    "notes",
    [
        "Args:\n    colour: The paint\n    day: When",
        ":param colour: The paint\n:param day: When",
        "Parameters\n----------\ncolour\n    The paint\nday\n    When",
    ],
)
def test_parameters_are_described_by_the_docstring_and_their_defaults(notes):
    def paint(colour: Colour = Colour.RED, day: date = DAY): ...

    paint.__doc__ = f"Paint it.\n\n{notes}"
    assert Toolbox([tool(paint)]).definitions[0].input_schema["properties"] == {
        "colour": {
            "type": "string",
            "enum": ["red", "blue"],
            "description": "The paint",
            "default": "red",
        },
        "day": {"type": "string", "format": "date", "description": "When", "default": "2026-03-01"},
    }


def test_the_terminal_starts_without_the_libraries_for_typed_tools():
    code = (
        "import pathlib, sys; from pywidget.hosts.terminal.files import file_tools;"
        "file_tools(pathlib.Path(), []); print('mashumaro' in sys.modules)"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "False\n"


async def test_a_test_can_play_the_site_and_see_the_progress():
    async def body(_):
        progress("Asking", 0.5)
        query = {"q": "a&b=c", "since": DAY, "page": None}
        return (await fetch("/orders?v=1", method="post", params=query, json=Point(2**70))).json()

    transcript = await run(body, site=lambda request: [request.method, request.url, request.json()])
    url = "/orders?v=1&q=a%26b%3Dc&since=2026-03-01"
    assert json.loads(transcript.results[0].text) == ["POST", url, {"x": 2**70}]
    assert transcript.progress == (ToolProgress("Asking", 0.5),)


async def test_an_error_status_is_an_error_unless_the_tool_catches_it():
    async def catching(_):
        try:
            await fetch("/a")
        except SiteError as error:
            return error.response.status

    def site(_):
        return Response("Log in.", 403)

    [failed] = (await run(lambda _: fetch("/a"), site=site)).results
    assert (failed.status, failed.text) == ("error", "GET /a answered 403. Log in.")
    assert (await run(catching, site=site)).results[0].text == "403"


@pytest.mark.parametrize("order", ["../users", "%2e%2E/users", "..\\users", ".\t./users"])
async def test_an_argument_cannot_climb_out_of_a_path(order):
    seen = []
    [result] = (await run(lambda _: fetch(f"/orders/{order}"), site=seen.append)).results
    assert (result.status, seen) == ("error", [])


async def test_without_a_page_a_table_is_its_rows_and_the_rest_says_what_it_cannot_do():
    def call(body):
        return Toolbox([probe_of(body)]).call("probe", {}, None)

    assert await call(lambda _: progress("Busy") or Table("t", [Point(1)])) == '[{"x":1}]'
    assert "cannot be shown to the user" in await call(lambda _: Image("a.png", b"1"))
    with pytest.raises(ToolError, match="only from a page"):
        await call(lambda _: fetch("/a"))


async def test_no_cell_of_a_table_can_become_a_formula():
    cells = ["=A1", "+1", "-1+A1", "@x", " =A1", "\t=A1", "a;=A1", -1, "a-b", None]
    transcript = await run(lambda _: Table("t", [{"=h": cell} for cell in cells]))
    text = transcript.attachments[0].data.decode("utf-8-sig")
    assert [row[0] for row in csv.reader(text.splitlines())] == [
        *["'=h", "'=A1", "'+1", "'-1+A1", "'@x", "' =A1", "\t'=A1", "a;'=A1"],
        *["-1", "a-b", ""],
    ]


@pytest.mark.parametrize(
    ("body", "words"),
    [
        (lambda _: File("f", bytes(100 * 2**20 + 1)), "the limit of 100 MB"),
        (lambda _: [File("f", bytes(60_000_000))] * 2, "the limit of 100 MB"),
        (lambda _: [File("f", "")] * 11, "at most 10 files"),
        (lambda _: Image("page.html", ""), "must end in .png"),
    ],
)
async def test_what_cannot_be_shown_is_refused_with_the_reason(body, words):
    transcript = await run(body)
    assert (transcript.results[0].status, transcript.attachments) == ("error", ())
    assert words in transcript.results[0].text

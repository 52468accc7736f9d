"""What a chart makes of its rows, and what the model is told."""

import json
import math
import random
import sqlite3
from contextlib import closing
from datetime import UTC, date, datetime, timedelta, timezone
from decimal import Decimal
from itertools import repeat

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support.agent import Agent, FakeTools
from support.manual import example

from pywidget import Chart, Table, ToolError, tool
from pywidget.protocol.json_codec import dumps
from pywidget.testing import ScriptedModel, calls, run_agent, says
from pywidget.tools import Toolbox, called_by
from pywidget.tools.functions.attachments import deliver

KINDS = ["bar", "line", "area", "scatter", "pie", "histogram"]
SALES = [
    {"month": "2026-02", "region": "South", "revenue": Decimal("0.10")},
    {"month": "2026-01", "region": "South", "revenue": Decimal("0.20")},
    {"month": "2026-02", "region": "North", "revenue": 5},
]


class Card:
    has_card = True

    def show(self, attachments):
        self.attachments = attachments


def shown(*charts):
    with called_by(card := Card()):
        told = deliver(list(charts))
    return card.attachments, told


def drawn(*arguments, **options):
    [attachment], _ = shown(Chart("t", *arguments, **options))
    return attachment.chart


def values(chart):
    return {each.name: list(each.y) for each in chart.series}


def notes(chart):
    return {note.kind: (note.count, note.total) for note in chart.notes}


def ms(*parts):
    return datetime(*parts, tzinfo=UTC).timestamp() * 1000


async def test_the_manuals_chart_has_a_line_for_each_region():
    exec(example("charts", "revenue_by_month"), module := {})
    chart_tool = module["revenue_by_month"]
    model = ScriptedModel([calls(chart_tool), says("Here.")])
    transcript = await run_agent("Chart it", model=model, tools=[chart_tool])
    [attachment] = transcript.attachments
    assert values(attachment.chart) == {"North": [120_500, 131_250], "South": [98_000, 91_400]}
    assert attachment.chart.x.tick_labels == ("2026-01", "2026-02")
    assert attachment.data.decode("utf-8-sig").splitlines()[1] == '"2026-01","North",120500'
    assert transcript.results[0].text.startswith("[Shown to the user: the line chart Revenue by")


@pytest.mark.parametrize(
    "rows",
    [
        lambda: [{"city": "北京", "id": 7, "n": 2}, {"city": "Oslo", "id": 9, "n": -3}],
        lambda: iter([("北京", "2"), ("Oslo", "-3.0")]),
        lambda: {"北京": Decimal(2), "Oslo": -3.0},
        lambda: {"city": ("北京", "Oslo"), "n": iter([2, -3])},
    ],
)
def test_rows_of_every_shape_need_no_names(rows):
    chart = drawn(rows())
    assert (chart.x.labels, [each.y for each in chart.series]) == (("北京", "Oslo"), [(2, -3)])


def test_a_cursor_is_read_and_its_columns_are_checked_even_without_rows():
    with closing(sqlite3.connect(":memory:")) as database:
        assert values(drawn(database.execute("select 'a' as k, 2 as n"))) == {"n": [2]}
        with pytest.raises(ToolError, match="y='m' is not a column"):
            drawn(database.execute("select 'a' as k, 2 as n where 0"), x="k", y="m")


@pytest.mark.parametrize(
    ("rows", "options", "words"),
    [
        (
            SALES,
            {"x": "month", "y": "Revenu"},
            "y='Revenu' is not a column.*Did you mean 'revenue'",
        ),
        (SALES, {"x": "a", "y": "b"}, "x='a' is not .* are 'month', 'region', 'revenue'"),
        (SALES, {"color": "area"}, "color='area' is not a column"),
        (SALES, {"y": "region"}, "y='region' must hold numbers, but row 1 has 'South'"),
        (SALES, {"kind": "histogram", "x": "region"}, "x='region' must hold numbers"),
        (SALES, {"kind": "line"}, "x='month' is '2026-02' in 2 rows"),
        (SALES, {"kind": "donut"}, "Use bar, line, area, scatter, pie, histogram"),
        (SALES, {"x": [1, 2]}, "x takes the name of a column"),
        (SALES, {"kind": "histogram", "bins": 0}, "bins must be"),
        ([("a", "1,234")], {"y": "2"}, "row 1 has '1,234'"),
        ([("a", "1,234")], {}, "Name a column of numbers in y"),
        ([("a", 1)], {"x": "k", "y": "n"}, r"columns=\[...\]"),
        ({"a": 1, "b": -2}, {"kind": "pie"}, "is -2 for 'b'"),
        ({"a": [1], "b": [1, 2]}, {}, "'a' has 1, 'b' has 2"),
        ([(1, 1, n) for n in range(13)], {"y": "2", "color": "3"}, "color='3' has 13 different"),
        ({f"{n}/01": n for n in range(1001)}, {"kind": "line"}, "1001 different texts"),
        (repeat({"n": 1}), {}, "at most 1000000 rows"),
        ("bar", {}, "its name and then rows"),
    ],
)
def test_a_mistake_is_named(rows, options, words):
    with pytest.raises(ToolError, match=words):
        Chart("t", rows, **options)


def test_rows_with_one_x_are_added_up_exactly_and_that_is_said():
    [attachment], told = shown(Chart("t", SALES, x="region", y="revenue"))
    assert attachment.cells[1:] == (("South", "0.30"), ("North", "5"))
    assert "summed" in notes(attachment.chart)
    assert "were added up" in told


def test_rows_are_counted_if_there_is_nothing_to_add():
    chart = drawn(["b", "a", None, "b"])
    assert (chart.x.labels, values(chart)) == (("b", "a", "—"), {"count": [2, 1, 1]})


@pytest.mark.parametrize(
    "names",
    [["3.1", "3.10"], ["007", "7"], [2**53, 2**53 + 1], [2026, 2024, 2025], ["+44", "44"]],
)
def test_bars_keep_their_names_and_their_order(names):
    chart = drawn([(name, 1) for name in names])
    assert chart.x.labels == tuple(map(str, names))


def test_a_line_is_in_order_and_has_a_gap_for_each_missing_value():
    rows = {2030: 5, 2021: None, 2020: 1, 2022: math.nan, 2023: math.inf, None: 9, 2024: ""}
    chart = drawn(rows, "line")
    assert chart.series[0].x == (2020, 2021, 2022, 2023, 2024, 2030)
    assert chart.series[0].y == (1, None, None, None, None, 5)
    assert (notes(chart), chart.x.grouped) == ({"missing": (5, 7)}, False)


def test_areas_lie_on_each_other_unless_one_is_negative():
    chart = drawn(SALES, "area", color="region")
    assert (chart.stacked, values(chart)) == (True, {"North": [0, 5], "South": [0.2, 0.1]})
    assert not drawn([(1, 2, -1)], "area").stacked


def zoned(hours, *parts):
    return datetime(*parts, tzinfo=timezone(timedelta(hours=hours)))


@pytest.mark.parametrize(
    ("times", "places", "title"),
    [
        ([date(1969, 7, 20), "2026-01-31"], [(1969, 7, 20), (2026, 1, 31)], "at"),
        ([zoned(8, 2026, 1, 1, 9), zoned(8, 2026, 1, 2)], [(2026, 1, 1, 9), (2026, 1, 2)], "at"),
        # Days on both sides of a change to summer time.
        ([zoned(1, 2026, 1, 5), zoned(2, 2026, 7, 5)], [(2026, 1, 5), (2026, 7, 5)], "at"),
        (
            [zoned(8, 2026, 1, 1, 9), "2026-01-02T00:00Z"],
            [(2026, 1, 1, 1), (2026, 1, 2)],
            "at (UTC)",
        ),
    ],
)
def test_times_stay_as_they_were_given_if_they_can(times, places, title):
    chart = drawn([{"at": time, "n": 1} for time in times], "line")
    assert (chart.series[0].x, chart.x.title) == (tuple(ms(*each) for each in places), title)


def test_a_pie_has_its_largest_slices_and_one_for_the_rest():
    chart = drawn({f"s{n}": n for n in range(21)}, "pie")
    assert chart.x.labels == (*(f"s{n}" for n in range(20, 9, -1)), None)
    assert chart.series[0].y[-2:] == (10, sum(range(10)))


def test_a_value_on_an_edge_is_in_the_bin_that_starts_there():
    [attachment], _ = shown(Chart("t", [0.1, 0.2, 0.3, 0.3, 0.7], "histogram", bins=6))
    counts = {start: count for start, _, count in attachment.cells[1:] if count != "0"}
    assert counts == {"0.1": "1", "0.2": "1", "0.3": "2", "0.7": "1"}


@pytest.mark.parametrize("kind", ["line", "area", "bar", "scatter"])
def test_thinning_hides_no_peak_and_the_file_has_every_row(kind):
    noise, peaks = random.Random(1), {777: 50, 12_345: -40, 20_001: 9, 29_998: 30}
    rows = [(n, peaks.get(n, noise.random()), noise.random()) for n in range(30_000)]
    chart = Chart("t", rows, kind, "1", ["2", "3"], stacked=kind == "area")
    [attachment], told = shown(chart)
    series = attachment.chart.series
    assert peaks.items() <= dict(zip(series[0].x, series[0].y, strict=True)).items()
    assert notes(attachment.chart) == {"thinned": (sum(len(each.x) for each in series), 60_000)}
    assert sum(len(each.x) for each in series) <= 2400
    assert attachment.data.count(b"\n") == 30_001
    assert "lowest drawn -40 at 12345, highest 50 at 777" in told


def test_two_hundred_bars_are_all_drawn_and_of_more_the_largest():
    assert notes(drawn({f"p{n}": n for n in range(200)})) == {}
    chart = drawn({f"p{n}": -1000 if n == 3 else n for n in range(500)})
    assert (chart.horizontal, notes(chart)) == (True, {"largest": (200, 500)})
    assert (chart.x.labels[:2], chart.series[0].y[:2]) == (("p3", "p301"), (-1000, 301))


def test_ten_charts_are_small_enough_to_store():
    rows = [(n / 7, math.sin(n)) for n in range(5000)]
    attachments, _ = shown(*(Chart("t", rows, "line") for _ in range(10)))
    assert len(dumps([(each.cells, each.chart) for each in attachments])) <= 200_000
    assert notes(attachments[0].chart)["thinned"][1] == 5000


@pytest.mark.parametrize("kind", KINDS)
def test_no_rows_and_one_row_are_no_error(kind):
    [empty, single], told = shown(Chart("t", [], kind, x="a"), Chart("t", [(1, 2)], kind))
    assert (len(empty.chart.series), len(single.chart.series[0].y)) == (0, 1)
    assert "no values to draw" in told


CELLS = [
    st.floats(),
    st.integers(),
    st.decimals(),
    st.dates(),
    st.datetimes(timezones=st.none() | st.just(UTC)),
    st.text(max_size=3),
    st.booleans(),
]
COLUMNS = st.sampled_from([*CELLS, st.one_of(CELLS)]).map(lambda cells: cells | st.none())


@pytest.mark.parametrize("kind", KINDS)
@given(data=st.data())
def test_any_values_give_a_chart_or_a_named_mistake(kind, data):
    row = st.tuples(data.draw(COLUMNS), data.draw(st.sampled_from(CELLS[:3])), data.draw(COLUMNS))
    rows, color = data.draw(st.lists(row, max_size=40)), data.draw(st.sampled_from([None, "3"]))
    try:
        chart = drawn(rows, kind, "1", None if kind == "histogram" else "2", color)
    except ToolError:
        return
    for series in json.loads(dumps(chart))["series"]:
        assert series["x"] == sorted(series["x"])
        assert len(series["x"]) == len(series["y"])


async def test_without_a_card_the_model_gets_the_values():
    @tool(read_only=True)
    def report() -> Chart:
        """Report."""
        return Chart("Sales", SALES, "pie", x="region")

    told = json.loads(await Toolbox([report]).call("report", {}, None))
    assert "cannot be shown" in told["chart"]
    assert told["values"] == [
        {"region": "North", "revenue": 5},
        {"region": "South", "revenue": "0.30"},
    ]


async def test_without_a_card_a_table_keeps_every_digit_of_a_decimal():
    @tool(read_only=True)
    def report() -> Table:
        """Report."""
        return Table("Rates", [{"rate": Decimal("0.10000000000000000001")}])

    told = json.loads(await Toolbox([report]).call("report", {}, None))
    assert told == [{"rate": "0.10000000000000000001"}]


@pytest.mark.parametrize("local", [True, False])
async def test_a_chart_outlasts_a_reload_and_goes_into_an_export(local):
    attachments, _ = shown(Chart("Sales *", SALES, "line", color="region"))

    def look(_):
        first.show_on_card(first.state.calls[-1].call_id, None, attachments)

    first = Agent(calls("look"), says("Here"), tools=FakeTools(look=look), local=local)
    await first.ask()
    agent = Agent(store=first.store, rows=first.rows, local=local)
    await agent.initialize()
    assert agent.state.tool_runs[0].attachments[0].chart == attachments[0].chart
    exported = await agent.export_conversation(agent.listed[0])
    assert "**Sales \\***\n\n| month | region | revenue |" in exported
    assert "| 2026-01 | South | 0.20 |" in exported

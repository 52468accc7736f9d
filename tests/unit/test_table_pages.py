"""How a table's numbers are written, and how it is sorted and turned."""

import asyncio
import math
import random
from decimal import Decimal

import pytest

from pywidget import Table, tool
from pywidget.testing import ScriptedModel, calls, run_agent, says
from pywidget.views.table_file import TableFile
from pywidget.views.tables import render_rows


async def shown(rows):
    @tool(read_only=True)
    def report() -> Table:
        """Report."""
        return Table("t", rows)

    model = ScriptedModel([calls(report), says("Ok")])
    return (await run_agent("Go", model=model, tools=[report])).attachments[0]


def texts(rows, table):
    return [cells[0][2][0] for _, _, cells in render_rows(rows, table.table)]


async def column(values, start=0, count=10**6, *, descending=False):
    file = TableFile(Table("t", [{"v": value} for value in values]).data)
    return [cell for [cell] in await file.rows(start, count, 0, descending=descending)]


@pytest.mark.parametrize(
    ("name", "values", "written"),
    [
        ("revenue", [1234567, -20, None], ["1,234,567", "-20", ""]),
        ("order_count", [12345], ["12,345"]),
        ("Sales per year", [12345], ["12,345"]),
        ("销售额", [12345], ["12,345"]),
        ("north", [120000, 4500], ["120,000", "4,500"]),
        ("a", [1234.5, 0.25, 3], ["1,234.50", "0.25", "3.00"]),
        ("a", [543011.7000000002, 0.1 + 0.2], ["543,011.7", "0.3"]),
        ("a", [100 / 3, 1e-7 / 3, 0.0], ["33.3333", "3.33e-08", "0.0000"]),
        ("latitude", [51.507351, -0.1278], ["51.507351", "-0.127800"]),
        ("a", [Decimal("12345678901234567.89")], ["12,345,678,901,234,567.89"]),
        ("a", [Decimal("0.12345678901234568")], ["0.12345678901234568"]),
        ("a", [1e300, 2.0], ["1e+300", "2"]),
        ("built", [1999, 2026, 987], ["1999", "2026", "987"]),
        ("year", [2024.0, math.nan], ["2024", ""]),
        ("a", [20260131, 20251201], ["20260131", "20251201"]),
        ("a", [9998, 9999, 10000], ["9998", "9999", "10000"]),
        *(
            (name, [100234, 77], ["100234", "77"])
            for name in ["id", "saleID", "Order #", "ZIP", "customer", "订单号", "Kundennummer"]
        ),
        ("id", [2**53 + 1, 1234567890123456.0], ["9007199254740993", "1234567890123456"]),
        ("total", ["00123", "12345", "1.50"], ["00123", "12345", "1.50"]),
        ("a", ["=1+1", "a;=b", "it's", "-x"], ["=1+1", "a;=b", "it's", "-x"]),
    ],
)
async def test_a_value_is_written_alike_on_the_first_page_and_from_the_file(name, values, written):
    table = await shown([{name: value} for value in values])
    assert texts(table.cells[1:], table) == written
    assert texts(await TableFile(table.data).rows(0, 50, None, descending=False), table) == written


async def test_a_format_from_the_first_rows_changes_no_later_value():
    table = await shown([{"total": each} for each in [*[20000] * 5000, 0.125, "007", "n/a"]])
    rows = await TableFile(table.data).rows(4999, 50, None, descending=False)
    assert texts(rows, table) == ["20,000", "0.125", "007", "n/a"]


@pytest.mark.parametrize(
    "ordered",
    [
        [-10, -9.5, 0, Decimal("2.50"), 10, 1e21],
        [2**53, 2**53 + 1, 2**53 + 2],
        ["9", "10", "apple", "Banana", "éclair", "item 9", "item 10", "zebra"],
        ["2025-12-31", "2026-01-02T03:04:05.25", "2026-01-02T03:04:05.5"],
        ['a "b"', "b\r\nc", 'c"\n', "d" * 200_000],
    ],
)
async def test_sorting_is_by_value_with_empty_cells_last(ordered):
    expected, values = list(map(str, ordered)), [None, *ordered[::-2], *ordered[-2::-2]]
    assert await column(values) == [*expected, ""]
    assert await column(values, descending=True) == [*expected[::-1], ""]


async def test_a_long_table_is_sorted_whole_while_other_work_goes_on():
    values = random.Random(1).choices(range(20_000), k=60_000)
    sorting, turns = asyncio.ensure_future(column(values, 59_000, 2000)), 0
    while not sorting.done():
        turns += 1
        await asyncio.sleep(0)
    assert sorting.result() == list(map(str, sorted(values)[59_000:]))
    assert turns > 30

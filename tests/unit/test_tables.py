"""What becomes of a table: in its file, on its card, and where there is no card."""

import csv
import io
import json
import sqlite3
from contextlib import closing
from dataclasses import dataclass
from datetime import date, datetime
from decimal import Decimal
from itertools import repeat
from typing import NamedTuple

import pytest
from pydantic import BaseModel

from pywidget import Table, ToolError, tool
from pywidget.memory import MemorySettings
from pywidget.memory.tokens import estimate
from pywidget.protocol.json_codec import dumps
from pywidget.testing import ScriptedModel, calls, run_agent, says
from pywidget.tools import Toolbox


def returning(value):
    @tool(read_only=True)
    def report() -> object:
        """Report."""
        return value

    return report


async def shown(value):
    model = ScriptedModel([calls("report"), says("Ok")])
    return await run_agent("Go", model=model, tools=[returning(value)])


def told_without_card(value):
    return Toolbox([returning(value)]).call("report", {}, None)


def csv_rows(attachment):
    """A cell that is not quoted is read as a number."""
    text = attachment.data.decode("utf-8-sig")
    return list(csv.reader(io.StringIO(text, newline=""), quoting=csv.QUOTE_NONNUMERIC))[1:]


class Entry(BaseModel):
    amount: Decimal


async def test_numbers_stay_numbers():
    amounts = [Decimal("-40.00"), 543011.7000000002, 2.0, -3, float("nan"), Decimal("1E+3")]
    rows = [*({"amount": each} for each in amounts), Entry(amount=Decimal("-0.10"))]
    transcript = await shown(Table("t", rows))
    [table] = transcript.attachments
    assert [cell for [cell] in csv_rows(table)] == [-40, 543011.7000000002, 2, -3, "", 1000, -0.1]
    on_card = [cell for [cell] in table.cells[1:]]
    assert on_card == ["-40.00", "543011.7", "2.0", "-3", "", "1E+3", "-0.10"]
    assert "NaN" not in transcript.results[0].text


@pytest.mark.parametrize(
    ("text", "saved"),
    [
        *(
            (text, text)
            for text in ["a; -3 left", "Ann; +44 20", "To do:\n- milk\n- tea", "a;@bob"]
        ),
        ("-40.00", "-40.00"),
        ("a;=A1", "a;'=A1"),
        ("a; -SUM (1)", "a;' -SUM (1)"),
        ("a\n+cmd|x!A0", "a\n'+cmd|x!A0"),
        ("a;@SUM(1);-1+", "a;'@SUM(1);'-1+"),
    ],
)
async def test_text_keeps_its_characters_unless_a_spreadsheet_would_run_it(text, saved):
    [table] = (await shown(Table("t", [{"note": text}]))).attachments
    assert (csv_rows(table), table.cells[1]) == ([[saved]], (text,))


@pytest.mark.parametrize(
    ("make", "total"),
    [
        (lambda: [{"n": n, "name": "Pump and hose"} for n in range(1000)], 1000),
        (lambda: ({"n": n, "名": "泵" * 20} for n in range(60_000)), 60_000),
        (lambda: [{"n": 0, "text": "x" * 6_000_000}], 1),
    ],
)
async def test_without_a_card_the_model_is_told_the_true_size_of_what_it_sees_part_of(make, total):
    text = await told_without_card({"a": Table("a", make()), "b": Table("b", make())})
    assert estimate(text) < MemorySettings().max_tool_result_tokens
    for table in json.loads(text).values():
        assert table["total_rows"] == total
        assert f"Only the first {len(table['rows'])} of {total} rows" in table["note"]


@dataclass
class Sale:
    n: int
    note: str


class NamedSale(NamedTuple):
    n: int
    note: str


def refilled(count):
    row = {}
    for row["n"] in range(count):
        row["note"] = "=a"
        yield row


def queried(count, factory=None):
    with closing(sqlite3.connect(":memory:")) as database:
        database.row_factory = factory
        query = """with recursive t(n) as (select 0 union all select n + 1 from t limit ?)
            select n, '=a' as note from t"""
        cursor = database.execute(query, [count])
        return Table("t", cursor.fetchall() if factory else cursor)


@pytest.mark.parametrize(
    "make",
    [
        lambda count: Table("t", [{"n": n, "note": "=a"} for n in range(count)]),
        lambda count: Table("t", [Sale(n, "=a") for n in range(count)]),
        lambda count: Table("t", [NamedSale(n, "=a") for n in range(count)]),
        lambda count: Table("t", [(n, "=a") for n in range(count)], columns=["n", "note"]),
        lambda count: Table("t", refilled(count)),
        queried,
        lambda count: queried(count, sqlite3.Row),
    ],
)
async def test_every_kind_of_row_gives_the_same_file(make):
    [table] = (await shown(make(9000))).attachments
    assert table.data.startswith(b'\xef\xbb\xbf"n","note"\r\n')
    assert csv_rows(table) == [[n, "'=a"] for n in range(9000)]
    assert (len(table.cells), table.cells[1], table.partial) == (201, ("0", "=a"), True)


async def test_a_column_that_appears_late_is_empty_in_the_rows_before_it():
    text = 'two\r\n"lines"'
    rows = [{}, *[{"a": text}] * 9000, {"b": 1, "a": "x"}, {date(2026, 1, 2): 2}]
    [table] = (await shown(Table("t", rows))).attachments
    assert table.cells[0] == ("a", "b", "2026-01-02")
    assert csv_rows(table) == [["", "", ""], *[[text, "", ""]] * 9000, ["x", 1, ""], ["", "", 2]]


@pytest.mark.parametrize(
    ("usual", "odd", "saved"),
    [
        ("a", "b;=A1", "b;'=A1"),
        ("a", " @x", "' @x"),
        (None, "+1", "'+1"),
        (1, "=A1", "'=A1"),
        (1.5, float("nan"), ""),
        (1.5, float("-inf"), "'-Infinity"),
        (Decimal(0), Decimal("NaN"), "NaN"),
        (date(2026, 1, 2), datetime(2026, 1, 2, 3), "2026-01-02T03:00:00"),
        (1, {"a": [1]}, '{"a":[1]}'),
    ],
)
async def test_a_cell_is_written_alike_at_the_start_and_far_down(usual, odd, saved):
    rows = [{"value": each} for each in [odd, *[usual] * 7000, odd]]
    first, *_, last = csv_rows((await shown(Table("t", rows))).attachments[0])
    assert first == last == [saved]


async def test_tuples_lose_no_column_and_a_table_with_no_rows_keeps_its_headings():
    tables = [
        Table("a", [(1, 2)]),
        Table("b", [(1, 2)], columns=["id", "id"]),
        Table("c", [], columns=["id"]),
    ]
    assert [each.cells for each in (await shown(tables)).attachments] == [
        (("1", "2"), ("1", "2")),
        (("id", "id (2)"), ("1", "2")),
        (("id",),),
    ]
    with pytest.raises(ValueError, match="2 values for 1 columns"):
        Table("t", [(1, 2)], columns=["id"])


async def test_a_million_rows_are_whole():
    transcript = await shown(Table("t", ({"n": n} for n in range(1_000_000))))
    lines = transcript.attachments[0].data.splitlines()
    assert (len(lines), lines[-1]) == (1_000_001, b"999999")
    assert "t.csv, 1000000 rows" in transcript.results[0].text


@pytest.mark.parametrize(
    ("rows", "words"),
    [
        (range(1_000_001), "more than 1000000 rows"),
        (repeat({"n": 0}), "more than 1000000 rows"),
        (repeat({"text": "x" * 6_000_000}), "the limit of 100 MB"),
        (({n: 0} for n in range(100_000)), "the limit of 100 MB"),
    ],
)
def test_a_table_past_a_limit_is_refused(rows, words):
    with pytest.raises(ToolError, match=words):
        Table("t", rows)


@pytest.mark.parametrize("count", [1, 10])
async def test_the_cells_of_a_result_are_small_enough_to_store(count):
    rows = [{f"{n}{'🙂' * 600}": "🙂" * 600 for n in range(20)}] * 10
    tables = (await shown([Table("t", rows) for _ in range(count)])).attachments
    assert len(dumps([table.cells for table in tables])) <= 200_000
    assert all(table.partial and len(table.cells) > 1 for table in tables)
    assert csv_rows(tables[0]) == [["🙂" * 600] * 20] * 10

"""What becomes of a table: in its file, on its card, and where there is no card."""

import csv
import io
import json
from base64 import b64decode
from decimal import Decimal
from itertools import repeat

import pytest
from pydantic import BaseModel

from pywidget import File, Table, tool
from pywidget.memory import MemorySettings
from pywidget.memory.tokens import estimate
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
    text = b64decode(attachment.data).decode("utf-8-sig")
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
        (lambda: repeat({"n": 0}), "more than 1000000"),
        (lambda: [{"n": 0, "text": "x" * 6_000_000}], 1),
    ],
)
async def test_without_a_card_the_model_is_told_the_true_size_of_what_it_sees_part_of(make, total):
    text = await told_without_card({"a": Table("a", make()), "b": Table("b", make())})
    assert estimate(text) < MemorySettings().max_tool_result_tokens
    for table in json.loads(text).values():
        assert table["total_rows"] == total
        assert f"Only the first {len(table['rows'])} of {total} rows" in table["note"]


@pytest.mark.parametrize(("count", "text"), [(50_001, "a"), (3000, "a" * 1000)])
async def test_a_table_past_a_limit_is_cut_short_and_both_sides_are_told(count, text):
    transcript = await shown([Table("t", [{"a": text}] * count), File("f", bytes(3_000_000))])
    table, _ = transcript.attachments
    kept = len(csv_rows(table))
    assert 0 < kept < count
    assert len(b64decode(table.data)) <= 2_000_000
    assert table.name == f"t (first {kept} of {count} rows).csv"
    assert f"{count} rows, which is too large, so the user has only the first {kept}" in (
        transcript.results[0].text
    )

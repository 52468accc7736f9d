"""Tables as people really save them give the same figures as clean ones."""

import io
import sqlite3
from contextlib import closing
from datetime import date, datetime

import pytest
from openpyxl import Workbook
from support.files import pdf, workbook

from pywidget import ToolError
from pywidget.files.reading import read_page, read_profile

HEADINGS = ["date", "customer", "zip", "amount"]
ROWS = [
    ("2026-01-05", "Müller GmbH", "01067", 1234.5),
    ("2026-02-17", "Café, Zoë", "80331", 19.99),
    ("2026-03-04", "Søren", "04109", -250.0),
]
CLEAN = """date,customer,zip,amount
2026-01-05,Müller GmbH,01067,1234.50
2026-02-17,"Café, Zoë",80331,19.99
2026-03-04,Søren,04109,-250
"""
GERMAN = """date;customer;zip;amount
05.01.2026;Müller GmbH;01067;1.234,50 €
17.02.2026;Café, Zoë;80331;19,99 €
04.03.2026;Søren;04109;-250,00 €
"""
AMERICAN = """date,customer,zip,amount
1/5/2026,Müller GmbH,01067,"$1,234.50"
2/17/2026,"Café, Zoë",80331,$19.99
3/4/2026,Søren,04109,($250.00)
"""
HEADER, FIRST, *OTHERS = CLEAN.splitlines(keepends=True)
CELLS = [[date.fromisoformat(day), *rest] for day, *rest in ROWS]


def read(content, name="a.csv"):
    """The profile, and each table's headings and rows."""
    data = content.encode() if isinstance(content, str) else content
    with closing(sqlite3.connect(":memory:")) as database:
        profile = read_profile(name, data, database, lambda _: None)
        cursors = (database.execute(f"select * from t{n}") for n in range(len(profile.tables)))
        return profile.text, [([c[0] for c in each.description], list(each)) for each in cursors]


def column(*values, delimiter=","):
    lines = (f'row{delimiter}"{each}"' for each in ["value", *values])
    text, [(_, rows)] = read("\n".join(lines).replace("row", "name", 1))
    return text, [value for _, value in rows]


SAVED = {
    "clean.csv": CLEAN,
    "excel.csv": CLEAN.replace("\n", "\r\n").encode("utf-8-sig"),
    "old-mac.csv": CLEAN.replace("\n", "\r"),
    "windows.csv": GERMAN.encode("cp1252"),
    "american.csv": AMERICAN,
    "unicode.txt": GERMAN.replace(";", "\t").encode("utf-16"),
    "bars.csv": GERMAN.replace(";", " | "),
    "declared.csv": f"sep=;\n{GERMAN}",
    "titled.csv": f"Orders, all regions\nPrinted on 2026-04-01\n\n{CLEAN}",
    "padded-title.csv": f"Orders;;;\n;;;\n{GERMAN};;;\nSumme;;;1.004,49 €\n",
    "notes-as-wide.csv": f"some,,long,note\n{CLEAN}the,,,end\n",
    "empty-rows.csv": "\n,,,\n".join(CLEAN.splitlines()) + "\n\n\nSource: our books\n",
    "pages.csv": "".join([HEADER, FIRST, HEADER, *OTHERS]),
    "trailing.csv": CLEAN.replace("\n", ",\n"),
    "full-width.csv": CLEAN.replace("19.99", "１９．９９"),
    "really-text.xls": GERMAN.replace(";", "\t"),
    "book.xlsx": workbook(Orders=[HEADINGS, *CELLS], Empty=[]),
    "really-a-book.csv": workbook(Orders=[HEADINGS, *CELLS]),
    "report.xlsx": workbook(
        Orders=[
            [None, "Orders"],
            [],
            *([None, *row] for row in [HEADINGS, *CELLS]),
            [None, "Total", None, None, 1004.49],
        ]
    ),
}


@pytest.mark.parametrize("name", SAVED)
def test_however_it_was_saved_it_is_the_same_table(name):
    text, tables = read(SAVED[name], name)
    assert tables == [(HEADINGS, ROWS)]
    assert "3 rows and 4 columns" in text
    assert "AMBIGUOUS" not in text


@pytest.mark.parametrize(
    ("encoding", "names"),
    [
        ("cp1251", ["Москва", "Санкт-Петербург", "Нижний Новгород"]),
        ("cp1250", ["Łódź", "Częstochowa", "Białystok", "Świętochłowice"]),
        ("gb18030", ["北京市朝阳区", "上海市浦东新区", "广州市天河区"]),
        ("cp932", ["東京都のお客様", "大阪府のお店", "北海道さっぽろ"]),
    ],
)
def test_other_windows_encodings(encoding, names):
    _, [(_, rows)] = read("".join(["city;n\r\n", *(f"{n};1\r\n" for n in names)]).encode(encoding))
    assert [city for city, _ in rows] == names


@pytest.mark.parametrize(
    ("written", "values", "note"),
    [
        (["03/04/2026", "05/06/2026"], None, "AMBIGUOUS: 03/04/2026 could be day first"),
        (["03/04/2026", "13/04/2026"], ["2026-04-03", "2026-04-13"], '"value": date\n'),
        (["Jan 31, 2026", "2026年2月1日"], ["2026-01-31", "2026-02-01"], '"value": date\n'),
        (["1/31/2026 1:05 PM"], ["2026-01-31 13:05:00"], '"value": date\n'),
        (["1.234", "5.678"], [1.234, 5.678], "AMBIGUOUS: 1.234 could have either"),
        (["1.234", "5,5"], [1234, 5.5], '"value": number\n'),
        (["1 234,50", "7"], [1234.5, 7], '"value": number\n'),
        (["12%", "0.5%"], [0.12, 0.005], "percentages, as fractions of 1"),
        (
            ["1", "n/a", "#DIV/0!", ""],
            [1, None, None, None],
            "NULL where it had '#DIV/0!' or 'n/a'",
        ),
        (["1", "2", "about 3"], None, "not converted because of 'about 3'"),
        (["$1", "€2"], None, "not converted because of '$ and €'"),
        (["4111111111111111", "12"], None, '"value": text'),
        (["+4930123456789"], None, '"value": text'),
        (["NA", "DE", "-"], None, '"value": text\n'),
    ],
)
def test_a_column_is_converted_or_else_the_profile_says_why_not(written, values, note):
    text, stored = column(*written)
    assert stored == (values or written)
    assert note in text


def test_another_column_or_the_delimiter_settles_what_a_column_leaves_open():
    text, [(_, rows)] = read("from;to;n\n03/04/2026;25/04/2026;1.234\n")
    assert rows == [("2026-04-03", "2026-04-25", 1234)]
    assert text.count("AMBIGUOUS") == 1


@pytest.mark.parametrize(("last", "first"), [("2.5", 1.0), ("007", "1"), ("", 1)])
def test_a_late_row_counts_for_the_type(last, first):
    _, values = column(*["1"] * 9_000, last)
    assert (len(values), repr(values[0])) == (9_001, repr(first))


@pytest.mark.parametrize(
    ("content", "headings", "rows"),
    [
        ("time,speed\ns,m/s\n1,2\n2,4\n", ["time s", "speed m/s"], [(1, 2), (2, 4)]),
        (
            "who,n\nBob,open\nAl,1\nJo,2\n",
            ["who", "n"],
            [("Bob", "open"), ("Al", "1"), ("Jo", "2")],
        ),
        (",value\n0,5\n1,6\n", ["column1", "value"], [(0, 5), (1, 6)]),
        ("1,2\n3,4\n", ["column1", "column2"], [(1, 2), (3, 4)]),
        ("name,2025,2026\na,1,2\n", ["name", "2025", "2026"], [("a", 1, 2)]),
        ('n,N,"x""); drop"\n1,2,3\n', ["n", "N_2", 'x"); drop'], [(1, 2, 3)]),
        ("amount\n1,5\n2,25\n", ["amount"], [(1.5,), (2.25,)]),
        (
            "Owner;Max\nBank;Acme\n\nitem;n\na;1\nb;2\nc;3\n",
            ["item", "n"],
            [("a", 1), ("b", 2), ("c", 3)],
        ),
        ("who,a,b\nAl,1,2\nJo,,\n", ["who", "a", "b"], [("Al", 1, 2), ("Jo", None, None)]),
        ("id,n\nA1,\n2,5\n3,6\n", ["id", "n"], [("A1", None), ("2", 5), ("3", 6)]),
        ("a,b\n", ["a", "b"], []),
    ],
)
def test_the_headings_are_found_and_no_row_is_lost(content, headings, rows):
    assert read(content)[1] == [(headings, rows)]


def test_each_sheet_is_a_table_and_a_merged_label_is_that_of_each_row():
    sheet = (book := Workbook()).active
    for row in [[], ["region", "at", "bonus"], ["north", datetime(2026, 1, 2, 3, 4), 5]]:
        sheet.append([None, *row])
    sheet["C4"] = datetime(2026, 1, 3, 12)
    for cells in ("B3:B4", "D3:D4"):
        sheet.merge_cells(cells)
    (hidden := book.create_sheet("Rates")).sheet_state = "hidden"
    for row in [["rate"], [0.1 + 0.2], [1.234]]:
        hidden.append(row)
    book.save(saved := io.BytesIO())
    text, [(_, first), (_, second)] = read(saved.getvalue(), "a.xlsx")
    assert first == [("north", "2026-01-02 03:04:00", 5), ("north", "2026-01-03 12:00:00", None)]
    assert second == [(0.3,), (1.234,)]
    assert ("The sheet is hidden." in text, "AMBIGUOUS" in text) == (True, False)


def test_a_profile_is_short_however_large_the_table():
    row = ",".join(["x" * 500] * 300) + "\n"
    text, _ = read(",".join(f"heading {n}" for n in range(300)) + "\n" + row * 8)
    assert "8 rows and 300 columns" in text
    assert len(text) < 5_000


ENCRYPTED_BOOK = b"\xd0\xcf\x11\xe0" + bytes(600) + "EncryptedPackage".encode("utf-16-le")


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.xlsx", SAVED["book.xlsx"][:900], "it is damaged"),
        ("a.xlsx", ENCRYPTED_BOOK, "it is encrypted"),
        ("a.xlsx", CLEAN, "it is not a workbook"),
        ("a.xls", "<html><table>", "it is a web page"),
        ("a.csv", bytes(range(256)), "neither text nor a workbook"),
        ("a.csv", 'a,b\n1,"2\n3,4\n', "a quotation mark at or before line 3"),
        ("a.csv", "\n\n", "it has no rows"),
        ("a.pdf", pdf("Secret", password="word"), "it is encrypted"),
        ("a.pdf", pdf("Text")[:200], "it is damaged"),
    ],
    ids=lambda value: value if isinstance(value, str) else "bytes",
)
def test_a_file_that_cannot_be_read_gets_its_cause(name, content, cause):
    with pytest.raises(ToolError, match=f"^{name} cannot be read: .*{cause}"):
        read(content, name)


def test_the_pages_of_a_text_add_up_to_it():
    whole = "".join(f"Zeile {n}: grüße\n" for n in range(1_000))
    data = whole.encode("cp1252")
    assert read(data, "a.md")[0].startswith("Text of 3 pages")
    pages = [read_page("a.md", data, n).partition("\n") for n in (1, 2, 3)]
    assert (pages[1][0], "".join(text for *_, text in pages)) == ("[Page 2 of 3.]", whole)
    with pytest.raises(ToolError, match="Its last is page 3"):
        read_page("a.md", data, 4)


@pytest.mark.parametrize(("price", "units", "doubt"), [("19,99", 1500, False), (19.99, 1.5, True)])
def test_a_workbooks_number_is_certain_only_if_it_was_not_typed_as_text(price, units, doubt):
    rows = [["item", "units", "weight", "price"], ["chair", "1.500", 2.125, price]]
    text, [(_, found)] = read(workbook(Stock=[*rows, ["lamp", 3, 4, 5]]), "a.xlsx")
    assert found == [("chair", units, 2.125, 19.99), ("lamp", 3, 4, 5)]
    assert (text.count("AMBIGUOUS"), "AMBIGUOUS: 1.500" in text) == (doubt, doubt)


def test_a_row_of_units_may_leave_out_some_columns():
    content = "site,taken,depth,ratio\n,,m,-\npier,2026-05-14,1.5,3\nbay,2026-05-21,10,4\n"
    _, [(names, rows)] = read(content)
    assert (names[2:], [row[2] for row in rows]) == (["depth m", "ratio"], [1.5, 10])


def test_measures_stay_text_with_a_warning():
    text, values = column("1.5 kg", "500 g")
    assert values == ["1.5 kg", "500 g"]
    assert "not converted because of '1.5 kg'" in text
    assert "not converted" not in column("12 High Street", "3 Mill Lane")[0]


@pytest.mark.parametrize("encoding", ["UTF-8-SIG", "UTF-16"])
def test_the_profile_of_a_text_names_the_encoding_that_opens_it(encoding):
    text, _ = read('{"name": "Café"}'.encode(encoding), "a.json")
    assert text.endswith(f"The file's encoding is {encoding}.")

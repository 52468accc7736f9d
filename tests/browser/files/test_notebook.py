"""`run_python` as a notebook."""

import io

from openpyxl import load_workbook
from playwright.sync_api import expect
from support.agent import sse
from support.files import SALES, THE_TOTALS, TOTALS, file
from support.http import Gate
from support.model import Call

RESTARTED = (
    "[Python has restarted. The files are there, and `db` has the attached tables, "
    "but earlier variables and other tables are gone.]"
)


def test_cells_share_variables_and_what_they_give_is_bounded(visit, model, site):
    chat = visit()
    printed, awaited, failed, long, syntax, closed, leaving, asking = chat.run(
        "x = 20\nprint('x is', x)\nx + 1",
        "import asyncio\nawait asyncio.sleep(0)\nx * 2",
        "def half(n):\n    return n / 0\nprint('before')\nhalf(x)",
        "for n in range(200_000): print(n)\n'y' * 10**7",
        "x +",
        "db.close()\ndb.execute('select 1').fetchone()",
        "exit(3)",
        "input()",
    )
    assert (printed, awaited, closed) == ("x is 20\n21", "40", "(1,)")
    assert failed.endswith(
        "before\n<cell 3>, line 4: half(x)\n<cell 3>, line 2: return n / 0\n"
        "ZeroDivisionError: division by zero"
    )
    assert len(long) < 12_000
    assert all(part in long for part in ["0\n1\n2\n", "characters are left out", "199999\n"])
    assert "SyntaxError" in syntax
    assert ("SystemExit: 3" in leaving, "EOFError" in asking) == (True, True)
    [offered] = (t for t in model.requests[0].json["tools"] if "run_python" in str(t))
    assert "numpy, openpyxl" in offered["function"]["description"]
    chat.part("tool-calls").first.locator("> summary").click()
    chat.part("tool-call-block").first.locator("summary").click()
    expect(chat.part("code-block").first.locator("code span").get_by_text("print")).to_be_visible()

    def fetched():
        return {path.split("-")[1] for path in site.paths if "/package-" in path}

    assert fetched() == set()
    assert chat.run("import numpy as np\nint(np.arange(x).sum())") == ["190"]
    assert fetched() == {"numpy"}
    hidden = "__import__('open' + 'pyxl').__name__"
    first, second = chat.run(hidden, hidden)
    assert (first.endswith("Run the code again.]"), second) == (True, "'openpyxl'")


def test_outputs_show_and_files_outlast_a_stop_a_crash_and_a_reload(visit, model, page):
    chat = visit()
    chat.attach(file("sales.csv", SALES))
    write = """import openpyxl
book = openpyxl.Workbook()
for row in db.execute("select region, sum(amount) from sales group by 1"): book.active.append(row)
book.save("my totals.xlsx")
open("dot.svg", "w").write('<svg xmlns="http://www.w3.org/2000/svg" width="9" height="9"/>')
show(Table("regions", db.execute("select distinct region from sales")))
Chart("Totals", db.execute("select region, sum(amount) as total from sales group by 1"))"""
    [told] = chat.run(write, answer="See [the totals](my%20totals.xlsx).")
    for shown in ["table regions.csv", "bar chart Totals", "file my totals.xlsx", "image dot.svg"]:
        assert shown in told
    expect(chat.root.get_by_role("img", name="Totals")).to_be_visible()
    expect(chat.root.get_by_role("cell", name="hidden valley")).to_be_visible()
    expect(chat.root.get_by_role("img", name="dot.svg")).to_be_visible()
    link = chat.root.get_by_role("link", name="the totals")
    name, data = chat.downloaded(link.click)
    assert (name, load_workbook(io.BytesIO(data)).active["B1"].value) == ("my totals.xlsx", 100)

    look = f"import os\nprint(sorted(os.listdir()), 'book' in globals())\n{TOTALS}"
    there = f"['dot.svg', 'my totals.xlsx', 'sales.csv'] %s\n{THE_TOTALS}"
    assert chat.run(look) == [there % True]

    model.will(Call("run_python", {"code": "while True: pass"}))
    chat.send("Loop")
    expect(chat.root.locator(".toolRunning [part=code-block]")).to_be_visible()
    chat.until_turn_ends(chat.button("Stop").click)
    assert chat.run(look) == [f"{RESTARTED}\n{there % False}"]

    crashed, after = chat.run("book = 1\nimport os\nos._exit(1)", look)
    assert "Python stopped" in crashed
    assert after == f"{RESTARTED}\n{there % False}"

    chat.reload()
    overwrite = "open('my totals.xlsx', 'w').write('new')\n1 / 0"
    assert chat.run(look, overwrite, "1")[::2] == [f"{RESTARTED}\n{there % False}", "1"]
    expect(chat.button("Download my totals.xlsx")).to_have_count(2)
    assert chat.downloaded(link.click) == (name, data)


def test_the_code_shows_highlighted_while_the_model_writes_it(visit, model):
    def piece(arguments, **call):
        function = {"arguments": arguments, **({"name": "run_python"} if call else {})}
        delta = {"tool_calls": [{"index": 0, "function": function, **call}]}
        return sse({"choices": [{"delta": delta}]}).encode()

    chat, gate = visit(), Gate()
    start = piece('{"code": "import math\\nlen(\\"caf\\u00', id="call-a")
    end = sse({"choices": [{"delta": {}, "finish_reason": "tool_calls"}]}).encode()
    model.will([start, gate, piece('e9\\")"}'), end], "Four.")
    chat.send("Count")
    expect(code := chat.part("tool-call-block").locator("code")).to_have_text(
        'import math\nlen("caf'
    )
    expect(code.locator("span").get_by_text("import", exact=True)).to_be_visible()
    chat.until_turn_ends(gate.open)
    expect(code).to_have_text('import math\nlen("café")')
    assert model.requests[-1].json["messages"][-1]["content"] == "4"


def test_a_querys_table_is_paged_and_sorted(visit):
    chat = visit()
    numbers = "with n(x) as (select 1 union all select x + 1 from n limit 500) select x from n"
    chat.run(f"show(db.execute({numbers!r}))")
    expect(first := chat.part("tool-output").get_by_role("cell").first).to_have_text("1")
    chat.button("Last page").click()
    expect(first).to_have_text("451")
    for expected in ("1", "500"):
        chat.button("x").click()
        expect(first).to_have_text(expected)


def test_a_conversation_has_its_own_variables_and_files(visit):
    chat = visit()
    chat.attach(file("sales.csv", SALES))
    listen = "import js\nheard = []\nchannel = js.BroadcastChannel.new('all')"
    assert chat.run(f"{listen}\nchannel.onmessage = heard.append\nheard") == ["[]"]
    chat.part("new-conversation-button").click()
    expect(chat.part("welcome")).to_be_visible()
    look = """import js, os
js.BroadcastChannel.new("all").postMessage(1)
'heard' in globals(), os.listdir(), db.execute("select * from sqlite_master").fetchall()"""
    assert chat.run(look) == ["(False, [], [])"]
    chat.conversations.last.get_by_role("button").first.click()
    expect(chat.part("file")).to_be_visible()
    assert chat.run("heard", TOTALS) == ["[]", THE_TOTALS]


def test_tables_of_several_files_are_all_there_whatever_their_names(visit):
    chat = visit()
    chat.attach(file("t0.csv", "n\n1\n"), file("t1.csv", "n\n2\n"))
    make = 'db.execute("create table mine as select n from t0 union select n from t1")\n0'
    assert chat.run(make) == ["0"]
    chat.attach(file("later.csv", "n\n3\n"))
    assert chat.run('db.execute("select * from mine union select * from later").fetchall()') == [
        "[(1,), (2,), (3,)]"
    ]

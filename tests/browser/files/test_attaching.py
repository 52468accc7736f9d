"""Attaching files: what the visitor sees, what the model gets, and what is kept."""

import json
from base64 import b64encode
from hashlib import sha256

from playwright.sync_api import expect
from support.builds import library, pack
from support.files import SALES, THE_TOTALS, TOTALS, file, pdf, workbook
from support.http import Gate
from support.model import Call
from support.widget import image_file

BRING = """(target, [way, name, text]) => {
  const data = new DataTransfer(), options = {bubbles: true, cancelable: true, composed: true};
  data.items.add(new File([text], name));
  target.dispatchEvent(way === "paste"
    ? new ClipboardEvent(way, {...options, clipboardData: data})
    : new DragEvent(way, {...options, dataTransfer: data}));
}"""


def until_read(chat, count):
    expect(chat.part("composer").locator("[part=file] summary")).to_have_count(count)


def test_the_model_gets_profiles_and_tools_get_files_also_after_a_reload(visit, model, site):
    chat = visit()
    book = workbook(Q1=[["code", "units"], ["007", 3]], Q2=[["code", "units"], ["008", 4]])
    report = pdf("First page", "Second page")
    chat.attach(file("sales.csv", SALES), file("stock.xlsx", book), file("a.pdf", report))
    until_read(chat, 3)
    chat.attach(image_file(), file("sales.csv", "other\n1\n"))
    until_read(chat, 4)
    chat.part("file").first.get_by_text("sales.csv").click()
    expect(chat.part("file").first).to_contain_text("A table of 11 rows and 2 columns")

    calls = [
        Call("files_read", {"name": "a.pdf", "page": 2}),
        Call("fingerprint", {"file": "stock.xlsx"}),
        Call("fingerprint", {"file": "nothing.csv"}),
    ]
    told = [
        "[Page 2 of 2.]\nSecond page",
        f"stock.xlsx {sha256(book).hexdigest()}",
        "No attached file is named nothing.csv. "
        "These are: sales.csv, stock.xlsx, a.pdf, sales (2).csv.",
    ]
    assert [each.removeprefix("Error: ") for each in chat.calls_give(*calls)] == told
    question = json.dumps(model.requests[0].json["messages"][-1])
    assert all(each in question for each in ["11 rows", "stock_q2", "sales_2", "image_url"])
    assert "hidden valley" not in question
    expect(chat.part("composer").locator("[part=file]")).to_have_count(0)

    chat.reload()
    expect(chat.conversations).to_have_text(["Go"])
    expect(chat.messages.locator("[part=file] .filename")).to_have_count(4)
    chat.part("file").first.get_by_text("sales.csv", exact=True).click()
    assert chat.downloaded(chat.button("Download sales.csv").click) == ("sales.csv", SALES.encode())
    cells = TOTALS, "db.execute('select * from stock_q2')", "open('sales (2).csv').read()"
    assert chat.run(*cells) == [THE_TOTALS, "('code', 'units')\n('008', 4)", "'other\\n1\\n'"]

    # Only the visitor's own words are edited, and the new version has the files too.
    model.will(Call("fingerprint", {"file": "stock.xlsx"}), "Again.")
    chat.messages.locator(".asked").first.hover()
    chat.messages.locator(".edit").first.click()
    expect(editor := chat.messages.get_by_role("textbox")).to_have_value("Go")
    editor.fill("Once more")
    chat.until_turn_ends(lambda: editor.press("Enter"))
    assert model.requests[-1].json["messages"][-1]["content"] == told[1]
    assert [path for path in site.paths if "numpy" in path or "openpyxl" in path] == []

    _, exported = chat.downloaded(lambda: chat.choose("Go", "Export as Markdown"))
    address = f"data:application/octet-stream;base64,{b64encode(book).decode()}"
    assert f"[stock.xlsx]({address})" in exported.decode()

    # Deleting it leaves nothing in storage, and ends its notebook.
    assert len(chat.stored_blobs()) == 4
    frames = chat.page.locator("iframe").count()
    chat.delete("Go")
    assert chat.stored_blobs() == []
    assert chat.page.locator("iframe").count() < frames


def test_a_file_that_is_refused_gets_its_cause_and_costs_nothing_else(visit, model, site, tmp_path):
    chat = visit()
    hint = chat.part("composer").get_by_role("alert")
    with (huge := tmp_path / "huge.csv").open("wb") as sparse:
        sparse.truncate(100 * 2**20 + 1)
    chat.attach(huge)
    expect(hint).to_have_text("huge.csv is larger than 100 MB.")
    assert [path for path in site.paths if "/package-" in path] == []

    # A question that was waiting for its file is not sent without it.
    [pack] = (site.dist / "assets/runtime").glob("package-python-calamine-*")
    site.overrides[f"/ai/assets/runtime/{pack.name}"] = lambda _: gate.hold()
    gate = Gate()
    chat.attach(file("cut.xlsx", workbook(A=[["a"], [1]])[:500]), file("good.csv", SALES))
    expect(chat.root.get_by_role("progressbar", name="Reading cut.xlsx…")).to_be_visible()
    chat.send("What is in it?")
    gate.open()
    until_read(chat, 1)
    expect(hint).to_contain_text("cut.xlsx cannot be read: it is damaged")
    expect(chat.input).to_have_value("What is in it?")

    chat.attach(*(file(f"{n}.txt", "text") for n in range(10)))
    until_read(chat, 10)
    expect(hint).to_have_text("A message can have at most 10 files.")
    for n in range(9):
        chat.button(f"Remove {n}.txt").click()

    assert model.requests == []
    expect(chat.part("file")).to_have_count(1)
    model.will("Seen.")
    chat.ask("")
    expect(chat.conversations).to_have_text(["good.csv"])


def test_removing_a_file_ends_its_reading(visit, page, tmp_path):
    chat = visit()
    (long := tmp_path / "long.csv").write_text("a,b\n" + "1,2\n" * 20_000_000)
    chat.attach(long)
    expect(chat.root.locator("progress[value]")).to_be_visible()
    # The other is the notebook's, which starts meanwhile.
    expect(page.locator("iframe")).to_have_count(2)
    chat.button("Remove long.csv").click()
    expect(page.locator("iframe")).to_have_count(1)
    chat.attach(file("sales.csv", SALES))
    until_read(chat, 1)


def test_pasted_and_dropped_files_stay_in_the_browser_with_another_server(visit, api):
    chat = visit(endpoint="/ai")
    chat.input.evaluate(BRING, ["paste", "sales.csv", SALES])
    until_read(chat, 1)
    chat.input.evaluate(BRING, ["drop", "notes.md", "# Notes"])
    until_read(chat, 2)
    api.model.will("Seen.", Call("run_python", {"code": TOTALS}), "Done.")
    chat.ask("Look")
    chat.reload()
    expect(chat.part("file")).to_contain_text(["sales.csv", "notes.md"])
    chat.ask("Add it up")
    expect(chat.part("tool-result-block")).to_contain_text(THE_TOTALS)


def test_a_project_without_files_has_none_of_their_code(plain_build, toolkit_build):
    for build in (plain_build, toolkit_build):
        roles = {path.name.split("-")[0] for path in (build / "assets/runtime").iterdir()}
        assert roles.isdisjoint({"files", "sandbox", "sandboxes", "isolated", "package"})
    packed = [*library(toolkit_build), *pack(toolkit_build, "agent")]
    assert [name for name in packed if "/files/" in name or "sandbox" in name] == []

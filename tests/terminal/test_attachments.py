"""`pywidget chat --file`."""

import json
import shlex
from base64 import b64decode

import pytest
from support.files import SALES, pdf
from support.manual import example
from support.model import Call
from support.terminal import tool_results
from support.widget import PNG


def test_the_model_gets_profiles_and_pages_and_a_tool_gets_the_file(chat, model):
    chat.write("pywidget.toml", 'tools = ["tools.py"]\n[sandbox]')
    chat.write("tools.py", example("files", "Upload"))
    chat.write("sales.csv", SALES)
    (chat.folder / "report.pdf").write_bytes(pdf("First page", "Second page"))
    (chat.folder / "dot.png").write_bytes(b64decode(PNG))
    elsewhere = chat.write("../sales.csv", "other\n1\n")
    calls = [
        Call("files_read", {"name": "report.pdf", "page": 2}),
        Call("count_lines", {"file": "sales (2).csv"}),
        Call("count_lines", {"file": "tools.py"}),
    ]
    model.will(calls, "Done.")
    _, _, *arguments = shlex.split(example("files", "--file"))
    result = chat.run(*arguments, "--file", str(elsewhere), "-f", "dot.png")
    assert (result.returncode, result.stdout) == (0, "Done.\n")
    page, lines, refused = tool_results(model)
    assert (page, lines) == ("[Page 2 of 2.]\nSecond page", "2")
    assert refused.endswith("These are: sales.csv, report.pdf, sales (2).csv.")
    request = json.dumps(model.requests[0].json)
    assert all(each in request for each in ["11 rows and 2 columns", "PDF of 2 pages", PNG])
    assert ("hidden valley" in request, "run_python" in request) == (False, False)


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("gone.csv", "gone.csv cannot be read: No such file"),
        ("cut.xlsx", "cut.xlsx cannot be read: it is damaged"),
        ("huge.csv", "huge.csv is larger than 100 MB"),
    ],
)
def test_a_file_that_cannot_be_attached_is_named_and_nothing_is_sent(chat, model, name, cause):
    chat.write("cut.xlsx", "PK\3\4")
    with (chat.folder / "huge.csv").open("wb") as sparse:
        sparse.truncate(100 * 2**20 + 1)
    result = chat.run("--file", name, "Go")
    assert (result.returncode, model.requests) == (2, [])
    assert cause in result.stderr

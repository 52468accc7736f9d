"""`pywidget serve`."""

import re
import shutil
import signal
import sqlite3
import sys
from contextlib import closing

import pytest
from playwright.sync_api import expect
from support import mcp_server
from support.builds import A_TOOL, REPOSITORY, refusal
from support.gateway import KEY, Client, pywidget_serve, refused, until, variables
from support.http import TIMEOUT_SECONDS, Gate
from support.widget import Widget


@pytest.fixture
def project(tmp_path):
    (folder := tmp_path / "project").mkdir()
    return folder


@pytest.fixture
def demo(tmp_path):
    ignored = shutil.ignore_patterns(".*")
    return shutil.copytree(REPOSITORY / "examples/demo", tmp_path / "demo", ignore=ignored)


def test_the_demo_plays_its_script_until_a_model_is_named(demo, model, page):
    model.key = KEY
    model.will("From the model.")
    with pywidget_serve(demo) as server:
        until(lambda: "BASE_URL=" in server.said())
        page.goto(server.url)
        widget = Widget(page).until_idle()
        expect(widget.root).to_contain_text(re.compile("script", re.I))
        (demo / ".env").write_text(f"BASE_URL={model.url}\nMODEL=small\nAPI_KEY={KEY}\n")
        expect(widget.root.get_by_text("This is a script")).to_have_count(0)
        widget.until_idle().ask("Hello")
        expect(widget.texts).to_have_text(["Hello", "From the model."])
        assert "maintenance team" in model.requests[0].json["messages"][0]["content"]
        with Client(server.url) as client:
            served = [
                client.get(path) for path in ("/", "/ai/assets/patchbridge-agent.js", "/.env")
            ]
        assert [each.status_code for each in served] == [200, 200, 404]
        assert served[1].headers["content-type"] == "text/javascript"
        assert KEY not in "".join(each.text for each in served) + server.said()


def test_with_no_model_the_page_says_how_to_add_one(project, page):
    with pywidget_serve(project) as server, Client(f"{server.url}/ai") as client:
        page.goto(server.url)
        widget = Widget(page).until_idle()
        widget.ask("Hello")
        expect(widget.part("error")).to_contain_text("BASE_URL=")
        assert client.get("/tools", headers={"Host": "rebound.test"}).status_code == 400
        proxied = client.get("/tools", headers={"X-Forwarded-For": "192.0.2.1"})
        assert refused(proxied) == (401, "AUTH_REQUIRED")


def test_a_changed_server_tool_is_served_and_a_broken_one_is_not(project):
    (project / "pywidget.toml").write_text('[server]\ntools = ["own.py"]\nuser = "login.py:user"')
    (project / "login.py").write_text("def user(request): return request.headers.get('x-user')")
    (project / "own.py").write_text(A_TOOL)
    with (
        pywidget_serve(project, "--allow-host", "site.test") as server,
        Client(f"{server.url}/ai", "a", Host="site.test", Connection="close") as client,
    ):
        assert client.get("/tools", headers={"X-User": ""}).status_code == 401
        (project / "own.py").write_text("1 / 0")
        until(lambda: "ZeroDivisionError" in server.said())
        assert 'own.py", line 1' in server.said()
        assert client.call("local.answer").json()["content"] == "42"
        (project / "own.py").write_text(A_TOOL.replace("42", "43"))
        until(lambda: "Rebuilt." in server.said())
        assert client.call("local.answer").json()["content"] == "43"
        assert '"tool":"local.answer"' in server.said()


def test_tools_find_their_files_and_a_version_that_fails_leaves_the_last_one_whole(tmp_path):
    (project := tmp_path / "my café 100%?").mkdir()
    settings = '[server]\ntools = ["own.py"]'
    (project / "pywidget.toml").write_text(settings)
    (project / "own.py").write_text(A_TOOL.replace("42", "open('answer.txt').read()"))
    (project / "answer.txt").write_text("42")
    (project / "quits.py").write_text("raise SystemExit('No settings.')")
    with (
        pywidget_serve(project) as server,
        Client(f"{server.url}/ai", Connection="close") as client,
    ):
        assert client.call("local.answer").json()["content"] == "42"
        bundle = client.get("/assets/patchbridge-agent.js").text
        (project / "pywidget.toml").write_text(
            f'instructions = "New"\n{settings}'.replace("own", "quits")
        )
        until(lambda: "No settings." in server.said())
        assert client.get("/assets/patchbridge-agent.js").text == bundle
    assert (project / ".pywidget/gateway.db").is_file()


def test_undoing_a_mistake_in_the_settings_is_acknowledged(project):
    with pywidget_serve(project) as server:
        (project / "pywidget.toml").write_text("oops")
        until(lambda: "Error: pywidget.toml" in server.said())
        (project / "pywidget.toml").unlink()
        until(lambda: "Rebuilt." in server.said())


@pytest.mark.parametrize("name", ["site.test:8000", "https://site.test", "site*"])
def test_a_host_name_that_could_never_match_is_refused(project, name):
    options = {"env": variables(), "timeout": 30}
    assert "no scheme or port" in refusal("serve", project, "--allow-host", name, **options)


def test_a_server_tool_can_be_in_a_folder_named_builder(project):
    (project / "pywidget.toml").write_text('[server]\ntools = ["builder/own.py"]')
    (project / "builder").mkdir()
    (project / "builder/own.py").write_text(A_TOOL)
    with pywidget_serve(project) as server, Client(f"{server.url}/ai") as client:
        assert client.call("local.answer").json()["content"] == "42"


LOSES_AN_INTERRUPT = """
import contextlib, signal

def interrupt_unheard(*_):
    with contextlib.suppress(KeyboardInterrupt):
        signal.raise_signal(signal.SIGINT)

signal.signal(signal.SIGUSR1, interrupt_unheard)
"""


def test_ctrl_c_stops_it_even_if_a_library_swallows_the_interrupt(project, tmp_path):
    (tmp_path / "sitecustomize.py").write_text(LOSES_AN_INTERRUPT)
    with pywidget_serve(project, PYTHONPATH=str(tmp_path)) as server:
        server.send_signal(signal.SIGUSR1)
        assert server.wait(TIMEOUT_SECONDS) == 0


def test_a_restart_in_mid_answer_is_quiet_and_gives_the_streams_place_back(project, model):
    settings = f"BASE_URL={model.url}\nMODEL=small\nMAX_STREAMS=1\n"
    (project / ".env").write_text(settings)
    model.will(["So far", Gate()], "Whole")
    with (
        pywidget_serve(project) as server,
        Client(f"{server.url}/ai", Connection="close") as client,
    ):
        with client.asking() as lines:
            next(lines)
            (project / ".env").write_text(settings + "\n")
            until(lambda: "Rebuilt." in server.said())
        assert client.ask().status_code == 200
    assert "Traceback" not in server.said()


@pytest.mark.parametrize("option", [("--host", "0.0.0.0"), ("--allow-host", "site.test")])
def test_it_is_not_served_beyond_this_machine_without_authentication(project, option):
    message = refusal("serve", project, "--port", "0", *option, env=variables(), timeout=30)
    assert "needs `user`, or `public = true`" in message


def test_what_is_published_and_the_lack_of_a_model_are_told_when_they_are_news(project):
    (project / "pywidget.toml").write_text('tools = ["own.py"]\ninclude = ["*.csv*"]')
    for name, text in {"own.py": A_TOOL, "a.csv": "1", "a.csv.bak": "0"}.items():
        (project / name).write_text(text)
    with pywidget_serve(project) as server:
        assert "for anyone to read: a.csv, own.py\n" in server.said()
        assert "a.csv.bak: it is named like a backup" in server.said()
        (project / "a.csv").write_text("2")
        until(lambda: "Rebuilt." in server.said())
        assert server.said().count("for anyone to read") == 1
        (project / "b.csv").write_text("3")
        until(lambda: "for anyone to read: a.csv, b.csv, own.py\n" in server.said())
    assert server.said().count("No model is set") == 1


KEEPS_DATA = '''
from functools import cache
from pathlib import Path
from pywidget import tool

PRICES = sum(int(path.read_text()) for path in Path("prices").glob("*.txt"))
rate = cache(lambda: int(Path("rate.txt").read_text()))

@tool(read_only=True)
def total() -> int:
    """The total."""
    Path("calls.txt").write_text(Path("calls.txt").read_text() + ".")
    return PRICES * rate()
'''


def test_a_change_to_data_that_a_server_tool_keeps_restarts_it_and_its_own_writes_do_not(project):
    (project / "prices").mkdir()
    files = {"own.py": KEEPS_DATA, "prices/a.txt": "1", "rate.txt": "1", "calls.txt": ""}
    for name, text in {"pywidget.toml": '[server]\ntools = ["own.py"]', **files}.items():
        (project / name).write_text(text)
    with (
        pywidget_serve(project) as server,
        Client(f"{server.url}/ai", Connection="close") as client,
    ):
        (project / "prices/a.txt").write_text("oops")
        until(lambda: "ValueError" in server.said())
        steps = [("prices/a.txt", "2", "2"), ("rate.txt", "10", "20"), ("prices/b.txt", "3", "50")]
        for restarts, (name, text, total) in enumerate(steps, 1):
            (project / name).write_text(text)
            until(lambda restarts=restarts: server.said().count("Rebuilt.") == restarts)
            assert client.call("local.total").json()["content"] == total
        assert restarts_so_far(project, server) == len(steps)


def restarts_so_far(project, server):
    # Changes are handled in order, so by this error every earlier one has been seen.
    (project / "pywidget.toml").write_text("oops")
    until(lambda: "Error: pywidget.toml" in server.said())
    return server.said().count("Rebuilt.")


def set_number(database, number, journal="DELETE"):
    """Gives the open connection. Until that is closed, a change in WAL mode is only in the log."""
    connection = sqlite3.connect(database)
    connection.executescript(
        f"PRAGMA journal_mode = {journal}; CREATE TABLE IF NOT EXISTS numbers (n);"
        f"BEGIN; DELETE FROM numbers; INSERT INTO numbers VALUES ({number}); COMMIT;"
    )
    return connection


KEEPS_ROWS = '''
import sqlite3
from functools import cache
from pywidget import tool

def number(database):
    return database.execute("SELECT n FROM numbers").fetchone()[0]

PRICE = number(sqlite3.connect("file:prices.db?mode=ro", uri=True))
rate = cache(lambda: number(sqlite3.connect("rate.db")))
stock = sqlite3.connect("stock.db", check_same_thread=False)
stock.execute("CREATE TABLE IF NOT EXISTS numbers (n)")

@tool(read_only=True)
def total() -> int:
    """The total."""
    with sqlite3.connect("calls.db") as calls:
        calls.execute("UPDATE numbers SET n = ?", [number(calls) + 1])
    return PRICE * rate() * number(stock)
'''


def test_a_change_to_rows_that_a_server_tool_keeps_restarts_it_and_one_to_live_rows_does_not(
    project,
):
    (project / "pywidget.toml").write_text('[server]\ntools = ["own.py"]')
    (project / "own.py").write_text(KEEPS_ROWS)
    for name in ("rate", "stock", "calls"):
        set_number(project / f"{name}.db", 1).close()
    set_number(project / "prices.db", 1, "WAL").close()
    with (
        pywidget_serve(project) as server,
        Client(f"{server.url}/ai", Connection="close") as client,
        closing(set_number(project / "prices.db", 2, "WAL")),
    ):

        def total_after(restarts):
            until(lambda: server.said().count("Rebuilt.") == restarts)
            return {client.call("local.total").json()["content"] for _ in range(2)}

        assert total_after(1) == {"2"}
        set_number(project / "rate.db", 10).close()
        assert total_after(2) == {"20"}
        set_number(project.parent / "new.db", 3).close()
        (project.parent / "new.db").replace(project / "stock.db")
        assert total_after(3) == {"60"}
        set_number(project / "stock.db", 4).close()
        assert total_after(3) == {"80"}
        assert restarts_so_far(project, server) == 3


MCP_KEEPS_DATA = '''
import sys
from pathlib import Path
from mcp.server import MCPServer

PRICE = sum(int(path.read_text()) for path in Path(sys.argv[1]).iterdir())
TOTAL = PRICE * int((Path(__file__).parent / "rate.txt").read_text())
server = MCPServer("shop")

@server.tool()
def total() -> int:
    """The total."""
    Path("calls.txt").write_text(Path("calls.txt").read_text() + ".")
    return TOTAL

server.run()
'''


def test_a_change_to_an_mcp_servers_data_restarts_it_and_its_own_writes_do_not(project):
    for name in ("shop", "prices"):
        (project / name).mkdir()
    files = {
        "pywidget.toml": mcp_server.settings("shop", [sys.executable, "shop/main.py", "prices"]),
        "shop/main.py": MCP_KEEPS_DATA,
        **dict.fromkeys(["prices/a", "shop/rate.txt", "calls.txt"], "1"),
    }
    for name, text in files.items():
        (project / name).write_text(text)
    with (
        pywidget_serve(project) as server,
        Client(f"{server.url}/ai", Connection="close") as client,
    ):
        assert client.call("mcp.shop.total").json()["content"] == "1"
        steps = [("prices/a", "2", "2"), ("shop/rate.txt", "10", "20")]
        for restarts, (name, text, total) in enumerate(steps, 1):
            (project / name).write_text(text)
            until(lambda restarts=restarts: server.said().count("Rebuilt.") == restarts)
            assert client.call("mcp.shop.total").json()["content"] == total
        (project / "notes.txt").write_text("Nothing reads this.")
        assert restarts_so_far(project, server) == len(steps)

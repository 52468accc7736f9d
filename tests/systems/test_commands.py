"""The commands, where Windows and macOS differ from Linux. GitHub's workflow runs this there.

The other tests of the commands need a POSIX shell, its signals or a pseudo-terminal.
"""

import os
import subprocess
import time
from contextlib import contextmanager, suppress

import psutil
import pytest
from support import mcp_server
from support.builds import A_TOOL, PYWIDGET
from support.gateway import Client, variables
from support.model import Call

from builder.windows import move
from pywidget.hosts.cpython.environment import Environment
from pywidget.hosts.terminal.chrome.settings import ChromeSettings

# No program starts on Windows without these.
SYSTEM = ("SYSTEMROOT", "USERPROFILE", "APPDATA", "LOCALAPPDATA", "TEMP", "PATHEXT")


@pytest.fixture
def project(tmp_path):
    (folder := tmp_path / "my café").mkdir()
    (folder / "own.py").write_text(A_TOOL)
    server = mcp_server.settings("shop", mcp_server.command("stdio"))
    (folder / "pywidget.toml").write_text(f'[server]\ntools = ["own.py"]\n{server}', "utf-8")
    return folder


def options(folder, **given):
    system = {name: os.environ[name] for name in SYSTEM if name in os.environ}
    return {"cwd": folder, "env": variables(**system, **given), "encoding": "utf-8"}


@contextmanager
def served(project):
    """Gives a function that waits for the next line that starts with a word."""

    def until_said(word):
        for line in server.stdout:
            print(line, end="")
            if line.startswith(word):
                return line
        pytest.fail("The server has ended.")

    command = [PYWIDGET, "serve", "--port", "0"]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
    with subprocess.Popen(command, **pipes, **options(project)) as server:
        try:
            yield until_said
        finally:
            # Windows has no signal to send.
            parent = psutil.Process(server.pid)
            for process in [parent, *parent.children(recursive=True)]:
                with suppress(psutil.NoSuchProcess):
                    process.kill()


def test_init_prints_a_command_that_the_systems_shell_can_run(tmp_path):
    printed = subprocess.check_output([PYWIDGET, "init", "my café"], **options(tmp_path))
    name = printed.splitlines()[0].partition("pywidget serve ")[2]
    subprocess.run(f"cd {name}", shell=True, check=True, **options(tmp_path))


def test_serve_answers_with_its_tools_before_and_after_a_change(project):
    with served(project) as until_said, Client(f"{until_said('Serving').split()[1]}ai") as client:
        assert "42" in client.call("local.answer").text
        (project / "own.py").write_text(A_TOOL.replace("42", "4711"))
        # A second process takes over the socket of the first.
        until_said("Rebuilt.")
        assert "4711" in client.call("local.answer").text
        assert any("shop" in name for name in client.tools())
        assert client.get(client.create("Kept")).status_code == 200


def test_chat_keeps_every_character_and_sends_a_webp_file_as_an_image(project, model):
    (project / "notes.txt").write_text("Grüße, 你好", "utf-8")
    (project / "photo.webp").write_bytes(b"RIFF\0\0\0\0WEBP")
    model.will(
        Call("read_file", {"file_path": "notes.txt"}), lambda r: r["messages"][-1]["content"]
    )
    command = [PYWIDGET, "chat", "--no-chrome", "--file", "photo.webp"]
    given = options(project, BASE_URL=model.url, MODEL="scripted")
    assert subprocess.check_output(command, input="读一下", **given) == "Grüße, 你好\n"
    first = str(model.requests[0].json)
    assert [words for words in ("读一下", "data:image/webp", "shop") if words not in first] == []


def test_a_path_in_chromes_flags_keeps_its_separators():
    flag = f"--disk-cache-dir={os.sep}data{os.sep}new"
    given = Environment({"CHROME_MCP_HEADLESS": "1", "CHROME_MCP_CHROME_ARGS": flag}, {})
    assert f"--chrome-arg={flag}" in ChromeSettings.read(given).arguments()


def test_a_file_that_is_being_served_is_replaced_once_it_has_been_sent(tmp_path, monkeypatch):
    (old := tmp_path / "old").write_text("old")
    (new := tmp_path / "new").write_text("new")
    with old.open() as sending:
        monkeypatch.setattr(time, "sleep", lambda _: sending.close())
        move(new, old)
    assert old.read_text() == "new"

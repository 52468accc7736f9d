"""The manual's examples of a project and of `pywidget chat`, as they are written."""

import shlex
import subprocess
import sys

from support import mcp_server
from support.manual import OLLAMA, example
from support.model import Call
from support.terminal import offered, tool_results

UNSET = {"BASE_URL": None, "MODEL": None}


def test_the_project_answers_from_its_tool_and_passes_its_test(chat, model):
    chat.write("pywidget.toml", example("python-tools", "[model]", {OLLAMA: model.url}))
    chat.write("tools.py", example("python-tools", "STOCK ="))
    chat.write("test_tools.py", example("python-tools", "ScriptedModel"))
    model.will([Call("stock", {"sku": "K-9"}), Call("stock", {"sku": "Z"})], "Four.")
    assert chat.run("How many?", **UNSET).stdout == "Four.\n"
    assert tool_results(model) == ["4", "Error: There is no SKU Z."]
    # A reader has pytest, and none of its plugins.
    options = {"cwd": chat.folder, "env": {"PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"}, "text": True}
    assert "1 passed" in subprocess.check_output([sys.executable, "-m", "pytest"], **options)


def test_each_command_asks_its_question(chat, model):
    chat.write(".env", example("terminal", "BASE_URL=", {OLLAMA: model.url}))
    *questions, conversation = example("terminal", "git diff").splitlines()
    for line in questions:
        source, _, command = line.partition("pywidget chat")
        model.will("Done.")
        arguments, piped = shlex.split(command), "+ a line" if source else ""
        assert chat.run(*arguments, piped=piped, **UNSET).stdout == "Done.\n"
        asked = model.requests[-1].json["messages"][-1]["content"]
        assert asked.startswith(arguments[-1])
        assert asked.endswith(piped)
    with chat.on_terminal(*shlex.split(conversation)[2:], **UNSET) as terminal:
        terminal.wait_for_prompt()
        terminal.sendeof()
        assert terminal.exit_code() == 0


def test_the_server_table_offers_a_file_and_both_kinds_of_mcp_server(chat, model):
    chat.write("server_tools.py", example("README", "def stock"))
    chat.write("stock_server.py", mcp_server.LAUNCH.replace("sys.argv[1]", "'pages'"))
    model.will("Done.")
    with mcp_server.over_http() as url:
        ours = {"https://tickets.example.com/mcp": url, '"python"': f'"{sys.executable}"'}
        chat.write("pywidget.toml", example("terminal", "[server.mcp.stock]", ours))
        chat.run("Go", DATABASE_URL="sqlite://", TICKETS_TOKEN=mcp_server.TOKEN)
    assert {"stock", "mcp_stock_a", "mcp_tickets_ship"} <= offered(model).keys()

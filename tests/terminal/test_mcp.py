"""A project's MCP servers, which are real ones."""

import json
import shlex
import signal

import pytest
from support import mcp_server
from support.mcp_server import TOKEN, command, settings
from support.model import Call
from support.terminal import is_running, offered, tool_results, wait_until


def test_a_stdio_server_is_offered_called_and_told_only_its_own_variables(chat, model):
    chat.write("pywidget.toml", settings("w", command("stdio"), 'env = {OWN = "${MINE}"}'))
    chat.write(".env", "MINE=given")
    model.will(
        [
            Call("mcp.w.depth", {"bin": {"label": "a", "inside": {"label": "b"}}}),
            Call("mcp.w.photograph"),
            Call("mcp.w.ship", {"order": 7}),
            Call("read_file", {"file_path": "pywidget.toml"}),
            Call("mcp.w.variables"),
        ],
        "Done.",
    )
    assert chat.run("Go", API_KEY="sk-hush").stdout == "Done.\n"
    depth, photograph, ship, project, variables = tool_results(model)
    assert depth == "2"
    assert photograph == "done\n[Left out: image/png, about 600000 bytes.]"
    assert ship == "Error: The user declined to run mcp.w.ship."
    assert "can hold credentials" in project
    assert json.loads(variables)["OWN"] == "given"
    assert "sk-hush" not in variables
    schema = offered(model)["mcp_w_depth"]["parameters"]
    assert schema["properties"]["bin"] == schema["$defs"]["Bin"]
    assert "#/$defs/Bin" in json.dumps(schema["$defs"]["Bin"])


def test_an_http_server_gets_its_headers_and_one_that_refuses_is_left_out(chat, model):
    model.will(Call("mcp.good.ship", {"order": 7}), "Done.")
    with mcp_server.over_http() as url:
        chat.write(
            "pywidget.toml",
            f"""
            [server.mcp]
            good = {{url = "{url}", headers = {{Authorization = "Bearer ${{TOKEN}}"}}}}
            bad = {{url = "{url}?key=url-hush", headers = {{Authorization = "Bearer old-hush"}}}}
            """,
        )
        result = chat.run("Go", "--yes", TOKEN=TOKEN)
    assert tool_results(model) == ["Shipped 7."]
    assert "The MCP server bad is not available" in result.stderr
    assert "401" in result.stderr
    assert "hush" not in result.stderr


def test_a_write_that_times_out_in_a_proxy_is_not_repeated(chat, model):
    model.will(Call("mcp.w.crash"), Call("mcp.w.crash"))
    with mcp_server.over_http() as url:
        headers = f'headers = {{Authorization = "Bearer {TOKEN}"}}'
        chat.write("pywidget.toml", f'[server.mcp.w]\nurl = "{url}"\n{headers}')
        result = chat.run("Go", "--yes")
    assert (result.returncode, len(model.requests)) == (1, 1)
    assert "its outcome is unknown" in result.stderr
    assert "a proxy in front of it" in result.stderr


def test_every_page_of_tools_is_read_and_a_repeated_cursor_ends_the_list(chat, model):
    servers = settings("p", command("pages")) + settings("z", command("same_cursor"))
    chat.write("pywidget.toml", servers)
    model.will("Hello.")
    assert chat.run("Hi").stderr == ""
    names = {name.removeprefix("mcp_") for name in offered(model) if name.startswith("mcp_")}
    assert names == {"p_a", "p_b", "p_c", "p_d", "p_e_f", "z_a"}


def test_a_server_that_cannot_start_is_explained_without_its_secrets(chat, model):
    dying = settings("dying", ["sh", "-c", "echo Bad key $KEY >&2"], 'env = {KEY = "sk-hush"}')
    chat.write("pywidget.toml", dying + settings("gone", ["./no-such-program"]))
    model.will("Hello.")
    result = chat.run("Hi")
    assert (result.returncode, result.stdout) == (0, "Hello.\n")
    assert "Bad key [hidden]" in result.stderr
    assert "No such file or directory: './no-such-program'" in result.stderr


def test_a_write_that_kills_its_server_ends_the_turn_and_the_next_starts_another(chat, model):
    chat.write("pywidget.toml", settings("w", command("stdio")))
    model.will(Call("mcp.w.crash"), Call("mcp.w.ship", {"order": 7}), "Done.")
    with chat.on_terminal("--yes") as terminal:
        terminal.answer("Crash")
        terminal.expect_exact("its outcome is unknown")
        terminal.answer("Ship")
        terminal.answer("exit")
        assert terminal.exit_code() == 0
    assert tool_results(model)[-1] == "Shipped 7."


@pytest.mark.parametrize(("reply", "code"), [("Hello.", 0), (Call("mcp.w.crash"), 1)])
def test_a_server_that_exits_by_itself_leaves_no_child(chat, model, reply, code):
    chat.write("pywidget.toml", settings("w", command("parent")))
    model.will(reply)
    assert chat.run("Go", "--yes").returncode == code
    wait_until(lambda: not is_running((chat.folder / "pids").read_text()))


@pytest.mark.parametrize("number", [None, signal.SIGINT, signal.SIGTERM])
def test_a_stubborn_server_behind_a_shell_ends_with_the_command(chat, model, number):
    wrapped = ["sh", "-c", f"{shlex.join(command('stubborn'))}; true"]
    chat.write("pywidget.toml", settings("w", wrapped))
    model.will(Call("mcp.w.wait") if number else "Hello.")
    with chat.started("Go") as process:
        if number:
            wait_until((chat.folder / "waiting").exists)
            process.send_signal(number)
        assert process.wait() == (128 + number if number else 0)
    pids = (chat.folder / "pids").read_text().split()
    assert len(pids) == 2
    wait_until(lambda: not any(map(is_running, pids)))

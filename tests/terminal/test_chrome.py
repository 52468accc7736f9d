"""The real chrome-devtools-mcp, which launches a Chromium of its own for each test."""

import os
import shlex
import signal
import subprocess
import sys
from tempfile import TemporaryDirectory

import pytest
from support import chrome
from support.http import Gate, Response, serving
from support.model import Call
from support.terminal import offered, tool_results, wait_until
from support.vendors import Ollama, refusal

from builder.cache import cache_root
from builder.toolchain.chrome import server_command

TITLE = "Pump room 7"


@pytest.fixture(scope="module")
def executable():
    # Installed here, where npm has the user's own settings.
    server_command(print)
    if found := chrome.find():
        return found
    script = "from playwright.sync_api import sync_playwright as p\nwith p() as p: print(p.chromium.executable_path)"  # noqa: E501
    return subprocess.check_output([sys.executable, "-c", script], text=True).strip()


@pytest.fixture
def browsing(chat, executable):
    sandbox = ["--no-sandbox"] if os.geteuid() == 0 or os.environ.get("CI") else []
    chat.variables |= {
        "PYWIDGET_CACHE": cache_root(),
        "CHROME_MCP_AUTO_CONNECT": "false",
        "CHROME_MCP_EXECUTABLE_PATH": executable,
        "CHROME_MCP_HEADLESS": "true",
        "CHROME_MCP_ISOLATED": "true",
        "CHROME_MCP_CHROME_ARGS": shlex.join([*chrome.QUIET, *sandbox, f"--test={chat.folder}"]),
    }
    return chat


@pytest.fixture
def page_url():
    page = Response(200, f"<title>{TITLE}</title>Hello".encode(), {"Content-Type": "text/html"})
    with serving(lambda request: page) as url:
        yield url


def processes_of(chat):
    """The server and the browser both have the folder among their arguments."""
    listed = subprocess.check_output(["ps", "axww", "-o", "args="], text=True)
    return [line for line in listed.splitlines() if f"--test={chat.folder}" in line]


def test_the_agent_opens_a_page_and_reads_its_title(browsing, model, page_url):
    secret = browsing.write(".env", "TOKEN=hush")
    running = []
    model.will(
        '```json\n{"headless": true, "isolated": true}\n```',
        [
            Call("navigate_page", {"pageId": 1, "url": page_url}),
            Call(
                "evaluate_script", {"pageId": 1, "function": "() => [document.title, innerWidth]"}
            ),
            Call("take_screenshot", {"pageId": 1}),
            Call("new_page", {"url": secret.as_uri()}),
        ],
        lambda body: running.extend(processes_of(browsing)) or f"It is {TITLE}.",
    )
    question = f"Open {page_url} without a window and tell me its title"
    variables = {
        "CHROME_MCP_HEADLESS": None,
        "CHROME_MCP_ISOLATED": None,
        "CHROME_MCP_VIEWPORT": "900x700",
        "CHROME_MCP_LOG_FILE": "server.log",
        "CHROME_MCP_ACCEPT_INSECURE_CERTS": "true",
        "CHROME_MCP_PROXY_SERVER": page_url,
        "CHROME_MCP_IGNORE_DEFAULT_ARGS": "--mute-audio",
    }
    result = browsing.run(question, "--yes", chrome=True, **variables)
    assert (result.returncode, result.stdout) == (0, f"It is {TITLE}.\n")
    assert model.requests[0].json["messages"][-1]["content"] == question
    _, title, screenshot, local_file = tool_results(model)
    assert f'["{TITLE}",900]' in title
    [image] = model.requests[-1].json["messages"][-1]["content"][1:]
    assert image["image_url"]["url"].startswith("data:image/png;base64,iVBOR")
    assert len(screenshot) < 1000
    assert "not allowed" in local_file
    assert (browsing.folder / "server.log").stat().st_size
    [browser] = [
        line for line in running if "--remote-debugging-pipe" in line and "--type" not in line
    ]
    assert "--headless" in browser
    assert f"--proxy-server={page_url}" in browser
    assert "--mute-audio" not in browser
    wait_until(lambda: not processes_of(browsing))


def test_a_screenshot_is_saved_in_the_folder_and_a_blind_model_goes_on(browsing, model):
    browsing.write(".env", "TOKEN=hush")
    model.will(
        [
            Call("take_screenshot", {"pageId": 1, "filePath": "page.png"}),
            Call("upload_file", {"pageId": 1, "uid": "1_0", "filePaths": [".env"]}),
            Call("take_screenshot", {"pageId": 1}),
        ],
        refusal("This model does not support image input."),
        "Saved.",
    )
    # The server may always write to the temporary folder, which the test's own folder is in.
    with TemporaryDirectory() as elsewhere:
        result = browsing.run("Save a screenshot", "--yes", chrome=True, TMPDIR=elsewhere)
    assert (result.returncode, result.stdout) == (0, "Saved.\n"), result.stderr
    assert (browsing.folder / "page.png").read_bytes().startswith(b"\x89PNG")
    assert ".env is never used" in tool_results(model)[1]
    assert [b"image_url" in request.body for request in model.requests] == [False, True, False]


def test_chromes_tools_in_a_small_window_are_named_with_the_ways_out(browsing):
    with serving(ollama := Ollama()) as url:
        result = browsing.run("Hi", chrome=True, BASE_URL=f"{url}/v1", MODEL="small")
    assert (result.returncode, ollama.requests) == (3, [])
    for words in ("instructions and tools alone", "OLLAMA_CONTEXT_LENGTH=", "--no-chrome"):
        assert words in result.stderr


def test_ctrl_c_while_a_page_loads_leaves_no_browser_behind(browsing, model):
    gate = Gate()
    with serving(lambda request: gate.hold() or Response()) as url:
        model.will(Call("new_page", {"url": url}))
        with browsing.started("Go", "--yes", chrome=True) as process:
            gate.wait_until_reached()
            assert processes_of(browsing)
            process.send_signal(signal.SIGINT)
            assert process.wait() == 130
        wait_until(lambda: not processes_of(browsing))
        gate.open()


def test_only_calls_that_neither_act_nor_read_a_pages_logs_run_unasked(browsing, model, page_url):
    calls = [Call("new_page", {"url": page_url}), Call("list_network_requests", {"pageId": 1})]
    model.will([Call("list_pages"), *calls], "Done.")
    assert browsing.run("Go", chrome=True).returncode == 4
    pages, *others = tool_results(model)
    assert "about:blank" in pages
    assert others == [f"Error: The user declined to run {call.name}." for call in calls]


def test_with_no_browser_to_connect_to_the_way_to_get_one_is_named(browsing, model, page_url):
    model.will(Call("navigate", {"url": page_url}), Call("list_files"), "Done.")
    variables = {"CHROME_MCP_BROWSER_URL": page_url, "CHROME_MCP_SLIM": "true"}
    result = browsing.run("Go", "--yes", chrome=True, **variables)
    assert result.stdout == "Done.\n"
    assert "There is no browser to use. Install Chrome" in result.stderr
    assert "these have no effect: CHROME_MCP_HEADLESS" in result.stderr
    assert offered(model).keys() == {
        "list_files",
        "read_file",
        "navigate",
        "evaluate",
        "screenshot",
    }


def test_a_sockets_token_reaches_it_through_a_private_file_that_is_removed(
    browsing, model, tmp_path
):
    (temporary := tmp_path / "tmp").mkdir()
    seen = []

    def refuse(request):
        [file] = temporary.glob("*/chrome.json")
        seen.append((request.path, request.headers["authorization"], file.parent.stat().st_mode))
        return Response(403)

    model.will(Call("list_pages"), "Done.")
    with serving(refuse) as url:
        variables = {
            "CHROME_MCP_WS_ENDPOINT": f"{url.replace('http', 'ws')}/?key=url-hush",
            "CHROME_MCP_WS_HEADERS": '{"Authorization": "Bearer header-hush"}',
        }
        result = browsing.run("Go", chrome=True, TMPDIR=temporary, **variables)
    assert set(seen) == {("/?key=url-hush", "Bearer header-hush", 0o40700)}
    assert "hush" not in result.stderr + tool_results(model)[0]
    assert not list(temporary.glob("*/chrome.json"))


@pytest.mark.parametrize("path", ["/no/chrome", "."])
def test_a_missing_browser_leaves_the_file_tools(browsing, model, path):
    model.will("Hello.")
    result = browsing.run("Hi", chrome=True, CHROME_MCP_EXECUTABLE_PATH=path)
    assert (result.returncode, offered(model).keys()) == (0, {"list_files", "read_file"})
    assert f"{path} is not a program. Install Chrome" in result.stderr


def test_a_server_that_cannot_be_installed_leaves_the_file_tools(browsing, model, tmp_path):
    model.will("Hello.")
    result = browsing.run("Hi", chrome=True, PYWIDGET_CACHE=tmp_path, npm_config_offline="true")
    assert (result.returncode, offered(model).keys()) == (0, {"list_files", "read_file"})
    assert "its server could not be installed" in result.stderr

"""`pywidget doctor`, with servers that each have one thing wrong."""

import json
import re
import shlex

import pytest
from support.builds import A_TOOL, pywidget
from support.debian import free_port
from support.http import Response, serving
from support.manual import example
from support.model import Call, OpenAIServer
from support.vendors import Claude, Gpt, Ollama, refusal

COUNTING = ["1, 2, 3, ", "4, 5"]


def healthy(server, *first):
    def from_the_result(body):
        return re.search(r"Sunny, \d+", json.dumps(body))[0]

    server.will(*first, COUNTING, Call("get_weather", {"city": "Paris"}), from_the_result, "OK")
    return server


@pytest.fixture
def doctor(chat):
    def doctor(server, *arguments, settings="", above="", **variables):
        with serving(server) as url:
            chat.write("tools.py", A_TOOL)
            model = f'[model]\nurl = "{url}/v1"\nname = "small"\n{settings}'
            chat.write("pywidget.toml", f'tools = ["tools.py"]\n{above}\n{model}')
            env = {name: chat.variables[name] for name in ("PATH", "HOME")} | variables
            result = pywidget("doctor", *arguments, cwd=chat.folder, env=env)
        assert "Traceback" not in result.stderr
        found = re.findall(r"^(\w+) +(\w+):", result.stdout, re.M)
        result.verdicts = {subject: verdict for verdict, subject in found}
        result.failed = [subject for verdict, subject in found if verdict == "FAILED"]
        assert result.returncode == (1 if result.failed else 0 if found else 2)
        return result

    return doctor


@pytest.mark.parametrize(
    ("server", "settings"), [(Ollama, ""), (Gpt, ""), (Claude, 'api = "anthropic"')]
)
def test_a_model_that_works_passes_each_check_in_four_calls(doctor, server, settings):
    _, _, *arguments = shlex.split(example("models-and-memory", "pywidget doctor"))
    result = doctor(model := healthy(server()), *arguments, settings=settings)
    subjects = ["Reachable", "Key", "Streaming", "Tools", "Browser", "Context"]
    assert result.verdicts == dict.fromkeys(subjects, "ok")
    assert (len(model.requests), b"The answer." in model.requests[-1].body) == (4, True)


def test_a_server_that_is_not_running_is_the_only_finding(doctor):
    result = doctor(OpenAIServer(), BASE_URL=f"http://127.0.0.1:{free_port()}/v1")
    assert (result.verdicts, "Start the server" in result.stdout) == ({"Reachable": "FAILED"}, True)


def test_a_wrong_key_is_named_and_never_shown(doctor):
    (server := OpenAIServer()).key = "sk-right"
    result = doctor(server, API_KEY="sk-wrong")
    assert result.verdicts == {"Reachable": "ok", "Key": "FAILED"}
    assert ("Set API_KEY" in result.stdout, "sk-wrong" in result.stdout) == (True, False)


def test_a_wrong_name_is_named(doctor):
    (server := OpenAIServer()).will(refusal("model 'small' not found", 404))
    assert "no model named 'small'" in doctor(server).stdout


def test_a_key_without_credit_is_not_put_down_to_the_model(doctor):
    (server := OpenAIServer()).will(COUNTING, refusal("No credit", 402), "OK")
    assert ("credit and rate limits" in (said := doctor(server).stdout), "jinja" in said) == (
        True,
        False,
    )


def test_a_model_that_neither_streams_nor_calls_tools_is_found_out(doctor):
    (server := OpenAIServer()).will("1, 2, 3", "It is sunny.", "OK")
    result = doctor(server)
    assert (result.verdicts["Streaming"], result.failed) == ("note", ["Tools"])


def test_a_setting_that_the_model_refuses_is_a_failure(doctor):
    server = healthy(OpenAIServer(), refusal("Unsupported parameter: 'temperature'"))
    result = doctor(server, settings="temperature = 0")
    assert (result.failed, "refuses this temperature" in result.stdout) == (["Settings"], True)


@pytest.mark.parametrize(
    ("arguments", "verdict"),
    [
        ([], "note"),
        (["--origin", "shop.test"], "FAILED"),
        (["--origin", "http://127.0.0.1:8000/some/page"], "ok"),
    ],
)
def test_a_server_that_allows_only_local_pages_is_explained(doctor, arguments, verdict):
    def local_only(request):
        local = "127.0.0.1" in request.headers.get("origin", "127.0.0.1")
        return server(request) if local else Response(403)

    server = healthy(Ollama())
    result = doctor(local_only, *arguments)
    assert result.verdicts["Browser"] == verdict
    assert ("OLLAMA_ORIGINS=" in result.stdout) == (verdict != "ok")


@pytest.mark.parametrize("tells", [True, False])
def test_instructions_that_do_not_fit_the_window_are_found_out(doctor, tells):
    instructions = f'instructions = "{"Answer from the stock list. " * 1500}"'
    result = doctor(healthy(Ollama(tells=tells)), above=instructions)
    assert (result.failed, "OLLAMA_CONTEXT_LENGTH=32768" in result.stdout) == (["Context"], True)


def test_without_a_model_it_says_how_to_name_one(chat):
    result = pywidget("doctor", chat.folder, env={"PATH": chat.variables["PATH"]})
    assert (result.returncode, "No model is set" in result.stderr) == (2, True)

"""`pywidget chat` with servers that keep to the vendors' rules, and with [model] and [limits]."""

import pytest
from support.http import serving
from support.model import Call, Finish, Think
from support.vendors import Claude, Gpt, Ollama, refusal

PROSE = "Each bin holds twelve crates of apples. " * 150


@pytest.mark.parametrize(("server", "api"), [(Gpt, None), (Claude, "anthropic"), (Ollama, None)])
def test_a_long_turn_with_tools_and_summaries_is_answered(chat, server, api):
    (model := server()).summary = "Notes"
    for number in range(10):
        chat.write(f"{number}.txt", PROSE)
        model.will([Think("Next"), Call("read_file", {"file_path": f"{number}.txt"})])
    model.will("Twelve.")
    with serving(model) as url:
        variables = {"BASE_URL": f"{url}/v1", "MODEL": "small", "MODEL_API": api}
        result = chat.run("How many?", SUMMARY_TRIGGER_TOKENS=9000, **variables)
    assert (result.returncode, result.stdout) == (0, "Twelve.\n")
    assert "now summarised" in result.stderr
    assert getattr(model, "cut", []) == []


@pytest.mark.parametrize("reason", ["content_filter", "insufficient_system_resource"])
def test_an_answer_that_the_provider_cut_is_printed_with_the_reason(chat, model, reason):
    model.will(["Take 2 tablets, but do not", Finish(reason)])
    result = chat.run("How many?")
    assert (result.returncode, result.stdout) == (3, "Take 2 tablets, but do not\n")
    assert reason in result.stderr


def test_settings_come_from_the_project_and_give_way_to_variables(chat, model):
    chat.write("pywidget.toml", "[model]\ntemperature = 1\nmax_output_tokens = 9\nextra = {a = 1}")
    model.will("Fine")
    chat.run("Hi", TEMPERATURE="0", REASONING_EFFORT="low")
    wanted = {"temperature": 0, "max_tokens": 9, "reasoning_effort": "low", "a": 1}
    assert model.requests[0].json.items() >= wanted.items()


@pytest.mark.parametrize(
    ("name", "value"), [("TEMPERATURE", "0,7"), ("MODEL_EXTRA", "[]"), ("CONTEXT_TOKENS", "8k")]
)
def test_a_variable_that_cannot_be_used_is_named(chat, name, value):
    result = chat.run("Hi", **{name: value})
    assert (result.returncode, name.split("_")[-1] in result.stderr.upper()) == (2, True)


def test_a_setting_that_the_model_refuses_gives_a_warning(chat, model):
    model.will(refusal("Unsupported parameter: 'temperature'"), "Fine")
    result = chat.run("Hi", TEMPERATURE="0")
    assert (result.stdout, "does not take this temperature" in result.stderr) == ("Fine\n", True)


def test_the_projects_limits_hold(chat, model):
    chat.write("pywidget.toml", "[limits]\nmax_tool_calls = 1")
    model.will([Call("list_files"), Call("list_files")])
    result = chat.run("Hi")
    assert (result.returncode, "limit of 1 tool calls" in result.stderr) == (3, True)

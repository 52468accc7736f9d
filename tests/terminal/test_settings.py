"""Which model is asked, with which key."""

import pytest
from support.builds import REPOSITORY
from support.model import Call
from support.terminal import tool_results

from pywidget.errors import ConfigError
from pywidget.hosts.cpython.environment import Environment
from pywidget.hosts.cpython.provider import find_provider

OPENAI, OTHER = "https://api.openai.com/v1", "https://other.test/v1"


def provider(shell, file, project=None):
    return find_provider(Environment({"MODEL": "m", **shell}, file), project)


@pytest.mark.parametrize(
    ("shell", "file", "url", "key"),
    [
        ({"OPENAI_API_KEY": "s"}, {}, OPENAI, "s"),
        ({"OPENAI_API_KEY": "s"}, {"BASE_URL": OPENAI}, OPENAI, "s"),
        ({"OPENAI_API_KEY": "s", "OPENAI_BASE_URL": OTHER}, {}, OTHER, "s"),
        ({"OPENAI_API_KEY": "s"}, {"OPENAI_API_KEY": "f", "OPENAI_BASE_URL": OTHER}, OTHER, "f"),
        ({}, {"OPENAI_API_KEY": "f", "BASE_URL": OTHER}, OTHER, "f"),
        ({"OPENAI_API_KEY": "s"}, {"API_KEY": "f", "BASE_URL": OTHER}, OTHER, "f"),
        ({"OPENAI_API_KEY": "s", "BASE_URL": OTHER}, {}, OTHER, None),
        ({"OPENAI_API_KEY": "s"}, {"BASE_URL": OTHER}, OTHER, None),
        ({"OPENAI_API_KEY": "s"}, {"OPENAI_BASE_URL": OTHER}, OTHER, None),
        ({"OPENAI_API_KEY": "s", "OPENAI_BASE_URL": OPENAI}, {"BASE_URL": OTHER}, OTHER, None),
        ({"BASE_URL": OTHER}, {"OPENAI_API_KEY": "f"}, OTHER, None),
        (
            {"OPENAI_API_KEY": "s"},
            {"BASE_URL": (near := "https://api.openai.com.test")},
            near,
            None,
        ),
    ],
)
def test_an_openai_key_goes_only_to_openai_or_to_the_address_set_with_it(shell, file, url, key):
    found = provider(shell, file)
    assert (found.url, found.api_key) == (url, key)


def test_the_projects_dialect_applies_only_to_the_projects_server():
    project = {"url": OTHER, "name": "theirs", "api": "anthropic"}
    own = provider({"OPENAI_API_KEY": "s"}, {}, project)
    assert (own.url, own.model, own.api, own.api_key) == (OTHER, "m", "anthropic", None)
    assert provider({"BASE_URL": OPENAI}, {}, project).api is None
    assert provider({"BASE_URL": OTHER, "MODEL_API": "Anthropic"}, {}).api == "anthropic"


@pytest.mark.parametrize("shell", [{}, {"API_KEY": "k"}, {"API_KEY": "k", "OPENAI_API_KEY": "s"}])
def test_there_is_no_default_address(shell):
    with pytest.raises(ConfigError, match="BASE_URL="):
        provider(shell, {})


def test_the_example_file_works_and_the_shell_wins_over_it(chat, model):
    example = (REPOSITORY / ".env.example").read_text()
    chat.write(".env", example.replace("http://localhost:11434/v1", model.url))
    model.will("Hello.")
    assert chat.run("Hi", BASE_URL=None, OPENAI_API_KEY="sk-hush").stdout == "Hello.\n"
    assert model.requests[0].json["model"] == "scripted"
    assert "authorization" not in model.requests[0].headers


def test_a_file_saved_on_windows_with_the_openai_names_works(chat, model):
    lines = [f"\ufeffOPENAI_BASE_URL={model.url}", 'OPENAI_MODEL = "m"', "OPENAI_API_KEY=${HOME}"]
    chat.write(".env", "\r\n".join(lines).encode())
    model.key = "${HOME}"
    model.will("Hello.")
    assert chat.run("Hi", BASE_URL=None, MODEL="").stdout == "Hello.\n"
    assert model.requests[0].json["model"] == "m"


def test_the_project_applies_where_the_variables_name_nothing(chat, model):
    chat.write(
        "pywidget.toml",
        f"""
        instructions = "Be brief."
        model = {{url = "{model.url}", name = "theirs"}}
        memory = {{max_tool_result_tokens = 50}}
        """,
    )
    chat.write("long.txt", "word " * 200)
    for variables, clipped in ({}, True), ({"MAX_TOOL_RESULT_TOKENS": 500}, False):
        model.will(Call("read_file", {"file_path": "long.txt"}), "Read.")
        chat.run("Hi", BASE_URL=None, MODEL=None, **variables)
        assert ("[Clipped" in tool_results(model)[0]) == clipped
    body = model.requests[0].json
    assert (body["model"], body["messages"][0]["content"]) == ("theirs", "Be brief.")


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        (".env", "OPENAI_BASE_URL=", "MODEL is not set"),
        (
            ".env",
            "MODEL=m\nMODEL_API=soap",
            "MODEL_API is 'soap'; use openai or openai-responses or anthropic",
        ),
        (".env", "MODEL=m\nAPI_KEY=“sk-hush”", "a character outside ASCII"),
        (".env", "MODEL=m\nMAX_MEMORY_TOKENS=1,500", "MAX_MEMORY_TOKENS is '1,500'"),
        (".env", "MODEL=m".encode("utf-16"), ".env is not UTF-8 text"),
        ("pywidget.toml", "[server]\ntool = []", "did you mean `tools`?"),
    ],
)
def test_a_bad_setting_is_named_before_anything_is_sent(chat, model, name, content, message):
    chat.write(name, content)
    result = chat.run("Hi", MODEL=None)
    assert (result.returncode, model.requests) == (2, [])
    assert message in result.stderr
    assert "sk-hush" not in result.stderr


@pytest.mark.parametrize("url", ["localhost:11434", "sk-hush", "http://[", "http://a:port/v1"])
def test_an_address_that_is_no_url_is_refused_without_being_quoted(url):
    with pytest.raises(ConfigError, match="BASE_URL must be a URL") as refusal:
        provider({"BASE_URL": url}, {})
    assert url not in str(refusal.value)

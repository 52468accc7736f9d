"""A mistake in a project gets one message that names its cause."""

import traceback

import pytest
from support.builds import A_TOOL, refusal

from pywidget.errors import ConfigError
from pywidget.gateway import create_app

MODEL = '[model]\nurl = "http://127.0.0.1/v1"\nname = "m"\n'


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ('tools = ["a.py"', "pywidget.toml: Unclosed array"),
        ('instructons = "x"', "`instructons` is not a setting; did you mean `instructions`?"),
        ('tools = "a.py"', "`tools` must be a list of strings"),
        ("tools = [1]", "`tools` must be a list of strings"),
        ("instructions = 1", "`instructions` must be a string"),
        ("model = 1", "`model` must be a table"),
        ("[[limits]]", "`limits` must be a table"),
        ("[limits]\nmax_tool_calls = true", "`limits.max_tool_calls` must be an integer"),
        ("page = true", "`page` must be a file name or false"),
        ('tools = ["gone.py"]', "gone.py does not exist"),
        ('tools = ["notes.txt"]', "notes.txt must be a Python module"),
        ('include = ["*.csv"]', "'*.csv', which matches no file"),
        ('include = ["data"]', "data is a folder; write data/**/*"),
        ('include = [".env"]', ".env cannot be published"),
        ('include = ["../outside.txt"]', "outside the project's folder"),
        ('include = ["../*.txt"]', "matches no file that can be published"),
        ("[memory]\nmax_memory_token = 9", "did you mean `max_memory_tokens`?"),
        ("[memory]\nmax_memory_tokens = 0", "max_memory_tokens is 0; use a positive integer"),
        ('[memory]\nmax_memory_tokens = "9"', "`memory.max_memory_tokens` must be an integer"),
        ('[model]\nname = "m"', "[model] needs `url`"),
        (MODEL + 'api = "soap"', "`model.api` is 'soap'"),
        (MODEL + "temperature = -1", "temperature is -1; use a number"),
        (MODEL + 'temperature = "0"', "`model.temperature` must be a number"),
        (MODEL + "max_tokens = 9", "did you mean `max_output_tokens`?"),
        (MODEL + "extra = {messages = []}", "extra cannot set `messages`"),
        (MODEL + 'extra = {auth = {api_key = "sk-hush"}}', "remove `api_key` from `model.extra`"),
        ("[limits]\nmax_model_calls = 0", "max_model_calls is 0; use a positive integer"),
        ("[limits]\nmax_duration = 9", "did you mean `max_duration_ms`?"),
        (MODEL + 'tools = ["a.py"]', "`tools` belongs above the line [model]"),
        (MODEL + 'api_key = "sk-hush"', "remove `model.api_key`: everything built is public"),
        (MODEL.replace("/v1", "/v1?key=sk-hush"), "`model.url` has a credential in it"),
        (MODEL.replace("//", "//me:sk-hush@"), "`model.url` has a credential in it"),
        (MODEL.replace("http://", ""), "`model.url` must start with https://"),
        ('instructions = "é"'.encode("cp1252"), "pywidget.toml: it is not UTF-8 text"),
        ('page = "broken.html"', "broken.html, line 2: "),
        ('page = "nosy.html"', "nosy.html uses .env, which is not listed under `include`"),
        ('page = "vue.html"', "vue.html is a Jinja2 template, and 'message' is undefined"),
    ],
)
def test_a_bad_setting_is_named(project, out, settings, message):
    files = dict.fromkeys(["notes.txt", ".env", "data/a.txt", "../outside.txt"], "sk-hush")
    files["broken.html"] = "<p>\n{% if %}"
    files["nosy.html"] = '{% include ".env" %}'
    files["vue.html"] = "{{ message }}"
    said = refusal("build", project(settings, files), "--out", out)
    assert message in said
    assert "sk-hush" not in said
    assert not out.exists()


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        (MODEL + "max_tokens = 9", "did you mean `max_output_tokens`?"),
        (MODEL + 'api_key = "sk-hush"', "`model.api_key` is not a setting"),
        (MODEL + 'temperature = "sk-hush"', "`model.temperature` must be a number"),
        (MODEL + 'api = "soap"', "`model.api` is 'soap'"),
        ('model = "sk-hush"', "`model` must be a table"),
    ],
)
def test_a_mounted_gateway_checks_the_model_as_the_build_does(project, settings, message):
    with pytest.raises(ConfigError, match=r"^pywidget\.toml: ") as refused:
        create_app(user=lambda request: None, folder=project(settings))
    assert message in str(refused.value)
    assert "sk-hush" not in "".join(traceback.format_exception(refused.value))


UNDESCRIBABLE = """
from pywidget import tool

@tool
def ship(order, *rest: int, when: complex): ...
"""


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("x = 1\ndef broken(:\n", "tools.py, line 2: SyntaxError: invalid syntax"),
        ("\nimport settings", "No module named 'settings'. settings.py is not published"),
        ("import pandas", "tools.py, line 1: ModuleNotFoundError: No module named 'pandas'. If"),
        (
            A_TOOL.replace("return 42", "from settings import KEY"),
            "tools.py, line 6: ModuleNotFoundError: No module named 'settings'. settings.py is not",
        ),
        ("x = 1", "tools.py has no @tool function"),
        (A_TOOL.replace("read_only=True", "permissions=['admin']"), "answer has `permissions`"),
        (
            A_TOOL.replace("@tool", "@lambda function: lambda: function()\n@tool"),
            "answer is marked as a tool, but cannot be found as one",
        ),
        (
            "import annotated_types as at" + A_TOOL.replace("()", "(code: at.IsDigit[str])"),
            "parameter code has Predicate, which takes pydantic to check",
        ),
        (
            UNDESCRIBABLE,
            "tools.py, line 3: ship cannot be a tool: it needs a docstring, which tells the model "
            "when to use it; parameter order has no type hint; parameter rest cannot be passed by "
            "name; parameter when has the type complex",
        ),
    ],
)
def test_a_bad_tool_file_is_named_with_its_line(project, out, source, message):
    folder = project('tools = ["tools.py"]', {"tools.py": source, "settings.py": "KEY = 1"})
    assert message in refusal("build", folder, "--out", out)


def test_a_tool_file_named_like_a_standard_module_is_refused(project, out):
    folder = project('tools = ["random.py"]', {"random.py": A_TOOL})
    assert "random.py has the same name as the module random" in refusal(
        "build", folder, "--out", out
    )


def test_a_requirement_that_cannot_run_in_a_browser_is_named(project, out):
    folder = project('tools = ["t.py"]\nrequirements = ["psycopg2-binary"]', {"t.py": A_TOOL})
    said = refusal("build", folder, "--out", out)
    assert "cannot be installed for the browser" in said
    assert "psycopg2-binary" in said


def test_a_project_folder_that_does_not_exist_is_not_taken_for_a_plain_build(tmp_path):
    assert "does not exist" in refusal("build", "exmaples/demo", cwd=tmp_path)

"""A project's files as editors, Windows and macOS really save them."""

import codecs
import re

import pytest
from support.builds import A_TOOL, build, pack, refusal

from builder.errors import BuildError
from builder.project import load_project
from builder.site.page import render_page
from pywidget.errors import ConfigError
from pywidget.hosts.cpython.environment import Environment
from pywidget.hosts.cpython.provider import find_provider
from pywidget.models import Provider

SETTINGS = """instructions = '''
Aide l'équipe.
Sois bref.'''
tools = ['mes outils\\café.py']
include = ["données/*.csv", "entête.html"]
page = "ma page.html"
"""
VARIABLES = '# La clé\nBASE_URL=http://models.test/v1/ \nexport MODEL = "qwen3"\n'


def as_notepad(text):
    return codecs.BOM_UTF8 + text.replace("\n", "\r\n").encode()


NOT_UTF_8 = pytest.mark.parametrize(
    "save",
    [
        lambda text: text.encode("utf-16"),
        lambda text: text.encode() + "# more\r\n".encode("utf-16-le"),
        lambda text: f"{text}# é".encode("cp1252"),
    ],
    ids=["PowerShell's >", "PowerShell's >>", "ANSI"],
)


def test_marks_line_ends_spaces_and_accents_change_nothing(project, out):
    files = {
        "mes outils/café.py": A_TOOL,
        "données/re\u0301sume\u0301 1.csv": "a\n",
        "entête.html": "<title>Café</title>\n",
        "ma page.html": '<!doctype html>\n{% include "entête.html" %}',
    }
    folder = project(as_notepad(SETTINGS), {name: as_notepad(text) for name, text in files.items()})
    build(folder, out)
    assert load_project(folder, out).instructions == "Aide l'équipe.\nSois bref."
    assert (out / "index.html").read_bytes() == "<!doctype html>\n<title>Café</title>\n".encode()
    assert pack(out, "project")["files/données/résumé 1.csv"] == as_notepad("a\n")
    assert "The answer." in (out / "assets/patchbridge-agent.js").read_text(encoding="utf-8")


@NOT_UTF_8
@pytest.mark.parametrize("name", ["pywidget.toml", "page.html", "part.html"])
def test_settings_or_a_template_in_another_encoding_are_named(project, out, name, save):
    files = {
        "pywidget.toml": 'page = "page.html"\ninclude = ["part.html"]\n',
        "page.html": '{% include "part.html" %}',
        "part.html": "Hi",
    }
    folder = project("", files | {name: save(files[name])})
    with pytest.raises(BuildError, match=rf"^{name}.* is not UTF-8 text; save it as UTF-8"):
        render_page(load_project(folder, out))


def test_a_tool_file_in_utf_16_is_named(project, out):
    folder = project('tools = ["own.py"]', {"own.py": A_TOOL.encode("utf-16")})
    assert re.search(r"own\.py.* is not UTF-8", refusal("build", folder, "--out", out))


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        (r'tools = ["src\tools.py"]', "write /, not a backslash"),
        (r'include = ["data\new*.csv"]', "write /, not a backslash"),
        ("instructions = “Be brief.”", "the '“' there is not plain ASCII"),
        ('page =\xa0"a.html"', "the '\\xa0' there is not plain ASCII"),
        ('[model]\nname = "m"\nurl = "http://[::1/v1"', "be a valid URL"),
        ('[model]\nname = "m"\nurl = "http://localhost:11434v1"', "be a valid URL"),
        ('page = "sum.html"', "sum.html is a Jinja2 template, and division by zero"),
    ],
)
def test_a_slip_in_typing_or_pasting_is_named(project, out, settings, message):
    with pytest.raises(BuildError, match=re.escape(message)):
        render_page(load_project(project(settings, {"sum.html": "{{ 1 / 0 }}"}), out))


def test_variables_from_notepad_are_read(project):
    file = Environment.load(project("", {".env": as_notepad(VARIABLES)})).file
    assert file == {"BASE_URL": "http://models.test/v1/", "MODEL": "qwen3"}


@NOT_UTF_8
def test_variables_in_another_encoding_are_named(project, save):
    with pytest.raises(ConfigError, match=r"\.env is not UTF-8"):
        Environment.load(project("", {".env": save(VARIABLES)}))


@pytest.mark.parametrize(
    ("route", "endings"),
    [
        (
            "/chat/completions",
            ["/v1", "/v1/", "/v1 ", "/v1/chat/completions", "/v1/chat/completions/"],
        ),
        ("/v1/messages", ["", " ", "/", "/v1", "/v1/", "/v1/messages", "/v1/messages/"]),
    ],
)
def test_a_model_url_means_the_same_however_it_ends_and_wherever_it_is_set(
    project, out, route, endings
):
    for url in (f"http://models.test{ending}" for ending in endings):
        table = load_project(project(f'[model]\nname = "m"\nurl = "{url}"'), out).model
        providers = [
            Provider(url, "m"),
            find_provider(Environment({}, {}), table),
            find_provider(Environment({"BASE_URL": url.strip()}, {}), table),
            find_provider(Environment({}, {"OPENAI_BASE_URL": url.strip()}), table),
        ]
        expected = f"http://models.test/v1{route.removeprefix('/v1')}"
        assert {(each.route(route), each.host) for each in providers} == {(expected, "models.test")}

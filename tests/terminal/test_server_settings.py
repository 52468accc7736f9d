"""[server] in pywidget.toml, none of which is published."""

import pytest
from support.builds import A_TOOL, build, contents, pack

from builder.errors import BuildError
from builder.project import load_project

SERVER = '[server]\ntools = ["private.py"]\n'


@pytest.fixture
def folder(chat):
    for name in ("public.py", "private.py", "mcp_main.py"):
        chat.write(name, A_TOOL + ("" if name == "public.py" else "# hush-hush"))
    (chat.folder / "alias.py").symlink_to("private.py")
    return chat.folder


def test_nothing_of_the_server_is_built_whatever_include_matches(folder, tmp_path):
    (folder / "pywidget.toml").write_text(
        f'tools = ["public.py"]\ninclude = ["**/*"]\n{SERVER}'
        '[server.mcp.a]\ncommand = "python"\nargs = ["mcp_main.py"]\nenv = {KEY = "hush-hush"}\n'
        '[server.mcp.b]\nurl = "https://hush-hush.test"\nheaders = {KEY = "hush-hush"}\n'
    )
    dist = build(folder, tmp_path / "dist")
    files = pack(dist, "project")
    assert files.keys() == {"entry.json", "files/public.py"}
    assert not [name for name, data in (contents(dist) | files).items() if b"hush-hush" in data]


@pytest.mark.parametrize(
    ("include", "published"),
    [('"**/*.py"', {"public.py"}), ('"**/*.py", "shared.py"', {"public.py", "shared.py"})],
)
def test_no_pattern_publishes_what_the_server_imports(folder, chat, include, published):
    chat.write("private.py", "import shared\ndef later():\n    from store import keys")
    chat.write("shared.py", "")
    chat.write("store/keys.py", "from .deep import vault")
    chat.write("store/deep/__init__.py", "")
    chat.write("store/deep/vault.py", "import private")
    chat.write("login.py", "import mcp_main")
    chat.write("service/__main__.py", "")
    (folder / "pywidget.toml").write_text(
        f'include = [{include}]\n{SERVER}user = "login.py:user"\n'
        '[server.mcp.a]\ncommand = "python"\nargs = ["-m", "service"]'
    )
    assert load_project(folder, folder / "dist").files.keys() == published


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        (f'tools = ["private.py"]\n{SERVER}', "private.py cannot be published: [server] uses it"),
        (f'include = ["alias.py"]\n{SERVER}', "alias.py cannot be published"),
        (f'page = "private.py"\n{SERVER}', "private.py cannot be published"),
        ('[server]\nuser = "private.py"', "must name a file and a function"),
        ('[server]\non_usage = "private.py"', "`server.on_usage` must name a file and a function"),
        ('[server]\non_usage = "gone.py:count"', "gone.py does not exist"),
        ('tools = ["private.py"]\n[server]\non_feedback = "./private.py:f"', "[server] uses it"),
        ('[server]\npublic = "yes"', "must be true or false"),
        ('[server]\ntools = ["gone.py"]', "gone.py does not exist"),
        ('[server.mcp]\ncommand = "x"', "must be a table [server.mcp.NAME]"),
        ('[server.mcp."a.b"]\ncommand = "x"', "letters, digits"),
        ("[server.mcp.a]", "needs either `command`"),
        ('[server.mcp.a]\ncommand = "x"\nurl = "http://a.test"', "needs either `command`"),
        ('[server.mcp.a]\nurl = "a.test"', "`server.mcp.a.url` must start with https://"),
        ('[server.mcp.a]\ncommand = "x"\nenv = {A = 1}', "must be a table of strings"),
        ('[server.mcp.a]\ncommand = "x"\narg = []', "did you mean `args`?"),
    ],
)
def test_a_bad_setting_is_named(folder, settings, message):
    (folder / "pywidget.toml").write_text(settings)
    with pytest.raises(BuildError) as refusal:
        load_project(folder, folder / "dist")
    assert message in str(refusal.value)

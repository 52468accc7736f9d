"""The command as `pip install .` gives it, away from the repository and with an empty cache."""

import os
import shutil
import subprocess
import sys

import pytest
from support.builds import A_TOOL, REPOSITORY, contents, library, pack
from support.gateway import Client, pywidget_serve, variables
from support.http import Response, serving
from support.model import Call
from support.terminal import offered, tool_results

from builder.starters import STARTERS


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    """A folder with the installed package, a copy of the demo, and the first build of it."""
    home = tmp_path_factory.mktemp("a new home")
    install = ["pip", "install", "--quiet", "--no-deps", "--target", home / "site", REPOSITORY]
    subprocess.run([sys.executable, "-m", *install], check=True)
    shutil.copytree(REPOSITORY / "examples/demo", home / "demo")
    first = run(home, "build", "demo")
    assert first.returncode == 0, first.stderr
    assert "Fetching Pyodide" in first.stderr
    return home


def run(home, *arguments, site="site", **variables):
    own = {"PYTHONPATH": str(home / site), "PYWIDGET_CACHE": str(home / "cache")}
    options = {"cwd": home, "env": os.environ | own | variables, "text": True}
    command = [sys.executable, home / site / "bin/pywidget", *arguments]
    return subprocess.run(command, capture_output=True, check=False, **options)


def test_the_same_input_gives_the_same_bytes_from_another_folder_and_cache(home, demo_build):
    ours, theirs = contents(home / "dist"), contents(demo_build)
    assert [name for name in ours | theirs if ours.get(name) != theirs.get(name)] == []


@pytest.mark.parametrize("template", STARTERS)
def test_a_template_is_its_example_without_the_readme(home, template):
    assert run(home, "init", template, "--template", template).returncode == 0
    folder = REPOSITORY / "examples" / STARTERS[template].example
    tracked = subprocess.check_output(["git", "ls-files"], cwd=folder, text=True).split()
    written = contents(home / template)
    assert ".env" in written.pop(".gitignore").decode().split()
    names = set(tracked) - {"README.md", ".gitignore"}
    assert written == {name: (folder / name).read_bytes() for name in names}


def test_later_builds_need_no_network(home):
    requests = []

    def refuse(request):
        requests.append(request.path)
        return Response(503)

    with serving(refuse) as url:
        indexes = {"PIP_INDEX_URL": url, "npm_config_registry": url}
        result = run(home, "build", "demo", "--out", "again", **indexes)
    assert (result.returncode, requests) == (0, [])


@pytest.mark.parametrize("lock", ["toolchain.txt", "agent.txt"])
def test_a_download_with_the_wrong_checksum_stops_the_build(home, lock):
    site = shutil.copytree(home / "site", home / lock)
    path = site / "pywidget_builder/locks" / lock
    pins, _, _ = path.read_text().rpartition("sha256:")
    path.write_text(f"{pins}sha256:{'0' * 64}\n")
    result = run(home, "build", "--out", "tampered", site=lock)
    assert "DO NOT MATCH THE HASHES" in result.stderr
    assert not (home / "tampered").exists()


OWN_BUILDER = {
    "pywidget.toml": """
tools = ["tools.py"]
include = ["builder.py"]
[server]
tools = ["private.py"]
user = "login.py:user"
""",
    "builder.py": "NAME = 'ours'",
    "tools.py": "import builder" + A_TOOL + "builder.NAME",
    "private.py": "import builder"
    + A_TOOL.replace("answer()", "name()").replace("42", "builder.NAME"),
    "login.py": "from builder import NAME\ndef user(request): return NAME",
}


def test_a_project_with_its_own_builder_module_builds_serves_and_chats(home, model, monkeypatch):
    (project := home / "own").mkdir()
    for name, text in OWN_BUILDER.items():
        (project / name).write_text(text)
    assert not (home / "site/builder").exists()

    built = run(home, "build", "own", "--out", "own-dist")
    assert built.returncode == 0, built.stderr
    assert "files/builder.py" in pack(home / "own-dist", "project")
    assert [name for name in library(home / "own-dist") if "_builder/" in name] == []

    installed = {"PYTHONPATH": str(home / "site"), "PYWIDGET_CACHE": str(home / "cache")}
    monkeypatch.setattr("support.gateway.PYWIDGET", command := home / "site/bin/pywidget")
    with pywidget_serve(project, **installed) as server, Client(f"{server.url}/ai") as client:
        assert client.call("local.name").json()["content"] == "ours"

    model.will(Call("name"), "Done.")
    env = variables(BASE_URL=model.url, MODEL="scripted", **installed)
    options = {"cwd": project, "env": env, "input": "", "capture_output": True, "text": True}
    chatted = subprocess.run([command, "chat", "--no-chrome", "Hi"], check=True, **options)
    assert {"answer", "name"} <= offered(model).keys(), chatted.stderr
    assert tool_results(model) == ["ours"]

"""`pywidget init`."""

import json
import os
import re
import shlex
import shutil
import socket
import subprocess
import sys
from contextlib import contextmanager
from itertools import pairwise
from pathlib import Path

import httpx2
from support.builds import build, contents, pack, pywidget, refusal
from support.gateway import KEY, question, variables
from support.manual import example

from builder.project.search_table import SEARCH_INSTRUCTIONS


def test_a_new_project_builds_and_passes_its_test(tmp_path, out):
    folder = tmp_path / "new/my project"
    assert "pywidget serve" in pywidget("init", folder).stdout
    assert "files/tools.py" in pack(build(folder, out), "project")
    command = [sys.executable, "-m", "pytest", folder]
    assert "1 passed" in subprocess.check_output(command, cwd=tmp_path, text=True)


def test_nothing_is_written_if_a_file_is_in_the_way(tmp_path):
    (tmp_path / "tools.py").write_text("mine")
    assert "tools.py exists already" in refusal("init", tmp_path)
    assert contents(tmp_path) == {"tools.py": b"mine"}


def test_a_template_is_not_written_over_a_file_or_together_with_a_gateway(tmp_path):
    (tmp_path / "docs").write_text("mine")
    assert "docs" in refusal("init", tmp_path, "--template", "docs")
    both = ["--template", "files", "--gateway", "https://docs.example.com"]
    assert "not both" in refusal("init", tmp_path, *both)
    assert contents(tmp_path) == {"docs": b"mine"}


@contextmanager
def without_docker(context, root, given):
    """Follows a Dockerfile in a folder of this machine, and gives the URL of what it starts.

    FROM, USER and VOLUME need a container. The libraries are the tests' own, so none is fetched.
    """
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    given = given | {"UVICORN_HOST": "127.0.0.1", "PORT": str(port)}
    env = variables(PIP_TARGET=str(root / "site"), PIP_NO_DEPS="1", PYTHONPATH=str(root / "site"))
    env["PATH"] = os.pathsep.join([str(Path(sys.executable).parent), env["PATH"]])
    steps = re.findall(r"^([A-Z]+) (.*)", (context / "Dockerfile").read_text(), re.M)
    for instruction, text in steps:
        match instruction, text.split():
            case "WORKDIR", [path]:
                (folder := root / path.lstrip("/")).mkdir(parents=True)
            case "COPY", [pattern, target]:
                [source] = context.glob(pattern)
                shutil.copy(source, folder / target)
            case "RUN", _:
                subprocess.run(text, shell=True, cwd=folder, env=env, check=True)
            case "ENV", pairs:
                env |= dict(pair.split("=") for pair in pairs)
            case "CMD", _:
                command = json.loads(text)
            case _:
                assert instruction in ("FROM", "USER", "VOLUME", "EXPOSE")
    with subprocess.Popen(command, cwd=folder, env=env | given, stderr=subprocess.PIPE) as process:
        try:
            assert any(b"Uvicorn running" in line for line in process.stderr)
            yield f"http://127.0.0.1:{port}"
        finally:
            process.terminate()
            process.communicate()


def test_the_manual_s_gateway_answers_its_site_and_counts_each_visitor(tmp_path, model):
    manual = example("deployment", "docker run", {"https://api.example.com/v1": model.url})
    init, _, run = map(shlex.split, manual.replace("\\\n", "").splitlines())
    assert "docker build -t gateway gateway" in pywidget(*init[1:], cwd=tmp_path).stdout
    passed = (value.partition("=") for flag, value in pairwise(run) if flag == "-e")
    given = {name: value or KEY for name, _, value in passed} | {"MAX_REQUESTS_PER_MINUTE": "1"}
    model.will("Hello.", "Hello.")
    with without_docker(tmp_path / "gateway", tmp_path / "image", given) as url:

        def ask(visitor, origin="https://docs.example.com"):
            headers = {"Origin": origin, "X-Forwarded-For": f"{visitor}, 10.0.0.7"}
            return httpx2.post(f"{url}/model/stream", json=question(), headers=headers)

        assert "Hello." in ask("203.0.113.1").text
        assert ask("203.0.113.2").status_code == 200
        # What a visitor writes into the header stands before what the proxy adds.
        assert ask("203.0.113.3, 203.0.113.1").status_code == 429
        assert ask("203.0.113.4", "https://other.example.com").status_code == 403
    sent = model.requests[0]
    assert sent.headers["authorization"] == f"Bearer {KEY}"
    assert sent.json["messages"][0] == {"role": "system", "content": SEARCH_INSTRUCTIONS}
    assert (tmp_path / "image/app/.pywidget/gateway.db").is_file()
    assert (tmp_path / "image/site/pywidget/gateway/app.py").is_file()


def test_the_manual_s_site_names_that_gateway(tmp_path):
    (tmp_path / "site").mkdir()
    (page := tmp_path / "site/index.html").write_text("<html><body><h1>Hi</h1>There</body></html>")
    assert not pywidget(*example("deployment", "--endpoint").split()[1:], cwd=tmp_path).returncode
    assert 'endpoint="https://ai.example.com"' in page.read_text()


def test_a_gateway_takes_the_origins_of_pasted_addresses(tmp_path):
    sites = ["HTTPS://Docs.Example.com:443/guide/?a=1", "http://localhost:8000/"]
    pywidget("init", tmp_path, *(f"--gateway={site}" for site in sites))
    written = (tmp_path / "app.py").read_text()
    assert 'origins=["https://docs.example.com","http://localhost:8000"]' in written
    assert "Dockerfile exists already" in refusal("init", tmp_path, "--gateway", sites[1])
    assert "takes a site's URL" in refusal("init", tmp_path / "b", "--gateway", "docs.example.com")
    assert not (tmp_path / "b").exists()

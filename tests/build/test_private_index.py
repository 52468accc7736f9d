"""Downloads from an index with a password, behind a company's own authority and proxy."""

import base64
import hashlib
import io
import json
import os
import select
import socket
import ssl
import subprocess
import sys
import tarfile
import threading
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace
from urllib.parse import quote
from uuid import uuid4

import pytest
from support.builds import A_TOOL, contents, pack, pywidget, refusal
from support.packages import cache_without_packages, wheel, write_distribution

PASSWORD = "hush/hush@1"
LOGIN = f"me:{quote(PASSWORD, safe='')}"


class Index(BaseHTTPRequestHandler):
    def do_GET(self):
        expected = f"Basic {base64.b64encode(f'me:{PASSWORD}'.encode()).decode()}"
        allowed = self.headers["Authorization"] == expected or self.path.endswith(".tgz")
        body = self.server.files.get(self.path, b"") if allowed else b""
        self.send_response((200 if body else 404) if allowed else 401)
        self.send_header("Content-Type", "text/html")
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *arguments):
        pass


class Proxy(Index):
    def do_CONNECT(self):
        """Leads only to the index."""
        if self.path != "{}:{}".format(*self.server.index):
            self.send_error(403)
            return
        self.server.tunnels += 1
        with socket.create_connection(self.server.index) as far, suppress(OSError):
            self.send_response(200)
            self.end_headers()
            ends = {far: self.connection, self.connection: far}
            while data := (ready := select.select(list(ends), [], [])[0][0]).recv(65536):
                ends[ready].sendall(data)


@contextmanager
def running(handler, tls=None):
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        if tls:
            server.socket = tls.wrap_socket(server.socket, server_side=True)
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server
        server.shutdown()


@pytest.fixture(scope="module")
def authority(tmp_path_factory):
    folder = tmp_path_factory.mktemp("authority")
    new = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes"
    for options in (
        "-subj /CN=Company -keyout ca.key -out ca.crt -addext keyUsage=critical,keyCertSign",
        "-subj /CN=index -keyout index.key -out index.crt -CA ca.crt -CAkey ca.key "
        "-addext subjectAltName=IP:127.0.0.1,DNS:localhost -addext basicConstraints=CA:FALSE",
    ):
        subprocess.run(f"{new} {options}".split(), cwd=folder, check=True, capture_output=True)
    return folder


@pytest.fixture
def company(authority, tmp_path, toolkit_build):
    """`toolkit_build` has fetched the toolchain."""
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(authority / "index.crt", authority / "index.key")
    with running(Index, tls) as index, running(Proxy) as proxy:
        index.files, proxy.index, proxy.tunnels = {}, index.server_address, 0
        for name, requires in {
            "ours": ["helper; sys_platform == 'emscripten'"],
            "helper": [],
        }.items():
            file, content = f"{name}-1.0-py3-none-any.whl", wheel(name, f"# {uuid4()}", *requires)
            link = f'<a href="../../{file}#sha256={hashlib.sha256(content).hexdigest()}">{file}</a>'
            index.files |= {f"/{file}": content, f"/simple/{name}/": link.encode()}

        def variables(settings="", **given):
            """With none of this machine's settings for pip or npm, so no other index is asked."""
            (file := tmp_path / "pip.conf").write_text(
                f"[global]\nextra-index-url =\nfind-links =\nproxy =\nretries = 0\n{settings}"
            )
            cache = cache_without_packages(tmp_path / uuid4().hex)["PYWIDGET_CACHE"]
            own = {"HOME": tmp_path, "PYWIDGET_CACHE": cache, "PIP_CONFIG_FILE": file, **given}
            return {"PATH": os.environ["PATH"]} | {name: str(each) for name, each in own.items()}

        yield SimpleNamespace(
            files=index.files,
            host=f"127.0.0.1:{index.server_port}",
            index=f"https://{LOGIN}@127.0.0.1:{index.server_port}/simple",
            ca=authority / "ca.crt",
            proxy=proxy,
            proxy_url=f"http://{LOGIN}@127.0.0.1:{proxy.server_port}",
            variables=variables,
        )


@pytest.fixture
def folder(project):
    return project('tools = ["t.py"]\nrequirements = ["ours"]', {"t.py": "import helper" + A_TOOL})


def test_requirements_come_as_pip_is_set_up_and_no_password_is_kept(company, folder, tmp_path):
    # The constraint is for this machine's own packages.
    (folder / "constraints.txt").write_text("ours==9")
    (folder / "ca.crt").write_bytes(company.ca.read_bytes())
    by_variables = company.variables(
        PIP_INDEX_URL=company.index, PIP_CERT="ca.crt", PIP_CONSTRAINT="constraints.txt"
    )
    first = pywidget("build", "--out", tmp_path / "a", env=by_variables, cwd=folder)
    assert first.returncode == 0, first.stderr
    assert {"ours.pyc", "helper.pyc"} <= pack(tmp_path / "a", "requirements").keys()

    settings = f"index-url = {company.index}\n[install]\ncert = {company.ca}\n"
    by_file = company.variables(f"{settings}[download]\nproxy = {company.proxy_url}")
    locked = pywidget("build", folder, "--out", tmp_path / "b", env=by_file)
    assert locked.returncode == 0, locked.stderr
    assert company.proxy.tunnels
    assert contents(tmp_path / "a") == contents(tmp_path / "b")

    said = first.stdout + first.stderr + locked.stdout + locked.stderr
    written = contents(folder) | contents(tmp_path / "a") | pack(tmp_path / "a", "requirements")
    assert "hush" not in said
    assert [name for name, content in written.items() if b"hush" in content] == []


@pytest.mark.parametrize(
    ("login", "ca", "cause"),
    [
        ("me:hush-wrong", "ca.crt", "401"),
        (LOGIN, "index.crt", "CERTIFICATE_VERIFY_FAILED"),
        ("localhost:hush/hush", "ca.crt", "write / as %2F"),
        ("hush-token", "gone.crt", "gone.crt"),
    ],
)
def test_a_failure_names_its_cause_and_no_password(company, folder, out, login, ca, cause):
    index = f"https://{login}@{company.host}/simple"
    env = company.variables(PIP_INDEX_URL=index, PIP_CERT=company.ca.with_name(ca))
    said = refusal("build", folder, "--out", out, env=env)
    assert cause in said
    assert "hush" not in said


def test_pyodides_distribution_comes_with_pips_authority_and_proxy(company, project, tmp_path):
    for name, content in contents(write_distribution(tmp_path / "mirror")).items():
        company.files[f"/full/{name}"] = content
    folder = project('tools = ["t.py"]\nrequirements = ["charts"]', {"t.py": A_TOOL})
    env = company.variables(
        f"index-url = {company.index}\ncert = {company.ca}",
        PIP_PROXY=company.proxy_url,
        PYWIDGET_PYODIDE_PACKAGES=f"https://{LOGIN}@{company.host}/full/",
    )
    result = pywidget("build", folder, "--out", tmp_path / "out", env=env)
    assert result.returncode == 0, result.stderr
    assert company.proxy.tunnels


def test_npm_gets_pips_authority_and_proxy(company, tmp_path):
    package = {"name": "tiny", "version": "1.0.0"}
    with tarfile.open(fileobj=(packed := io.BytesIO()), mode="w:gz") as tar:
        entry = tarfile.TarInfo("package/package.json")
        entry.size = len(text := json.dumps(package).encode())
        tar.addfile(entry, io.BytesIO(text))
    company.files["/tiny.tgz"] = packed.getvalue()
    needs = {"dependencies": {"tiny": "1.0.0"}}
    tiny = package | {"resolved": f"https://{company.host}/tiny.tgz"}
    lock = {"lockfileVersion": 3, "packages": {"": needs, "node_modules/tiny": tiny}}
    (tmp_path / "package.json").write_text(json.dumps(needs))
    (tmp_path / "package-lock.json").write_text(json.dumps(lock))
    (tmp_path / "installed").mkdir()
    install = (
        "from pathlib import Path; from pywidget_builder.toolchain import install_packages;"
        "install_packages(list(Path().glob('package*.json')), Path('installed'))"
    )
    env = company.variables(
        f"cert = {company.ca}\n[download]\nproxy = {company.proxy_url}",
        npm_config_registry=f"https://{company.host}/",
        npm_config_fetch_retries=0,
    )
    subprocess.run([sys.executable, "-c", install], cwd=tmp_path, env=env, check=True)
    assert (tmp_path / "installed/node_modules/tiny/package.json").is_file()
    assert company.proxy.tunnels

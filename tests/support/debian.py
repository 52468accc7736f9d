"""PostgreSQL and nginx for the tests, on loopback. As a module, it installs them, and Hugo."""

import os
import shutil
import signal
import socket
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from .gateway import until

NGINX = """
daemon off;
master_process off;
pid {folder}/pid;
events {{}}
http {{
    access_log off;
    client_body_temp_path {folder}/body;
    proxy_temp_path {folder}/proxy;
    fastcgi_temp_path {folder}/fastcgi;
    scgi_temp_path {folder}/scgi;
    uwsgi_temp_path {folder}/uwsgi;
    server {{
        listen 127.0.0.1:{port};
        {settings}
    }}
}}
"""


def find(program):
    folders = [
        os.environ["PATH"],
        "/usr/sbin",
        *map(str, Path("/usr/lib/postgresql").glob("*/bin")),
    ]
    return shutil.which(program, path=os.pathsep.join(folders))


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


@contextmanager
def postgresql():
    """Gives the URL of a new cluster. It refuses to run as root."""
    owner = {"user": "postgres"} if os.geteuid() == 0 else {}
    with TemporaryDirectory() as folder:
        if owner:
            shutil.chown(folder, **owner)
        options = {"cwd": folder, "stdout": subprocess.DEVNULL, **owner}
        initdb = [find("initdb"), "-D", "data", "-U", "test", "-A", "trust", "-E", "UTF8", "-N"]
        subprocess.run(initdb, check=True, **options)
        address = ["-h", "127.0.0.1", "-p", str(port := free_port())]
        ready = [find("pg_isready"), "-q", *address, "-U", "test", "-d", "postgres"]
        with _running([find("postgres"), "-D", "data", "-k", "", *address], **options):
            until(lambda: subprocess.run(ready, check=False).returncode == 0)
            yield f"postgresql://test@127.0.0.1:{port}/postgres"


@contextmanager
def nginx(settings):
    """Gives the URL of a server with these settings, and otherwise nginx's defaults."""
    with TemporaryDirectory() as folder:
        config = Path(folder, "nginx.conf")
        config.write_text(
            NGINX.format(folder=folder, port=(port := free_port()), settings=settings)
        )
        with _running([find("nginx"), "-e", "stderr", "-c", config]):
            until(Path(folder, "pid").exists)
            yield f"http://127.0.0.1:{port}"


@contextmanager
def _running(command, **options):
    with subprocess.Popen(command, **options) as process:
        try:
            yield
        finally:
            process.send_signal(signal.SIGINT)


def install(packages):
    """`packages` names, for each program, the package that has it."""
    if missing := [package for program, package in packages.items() if not find(program)]:
        sudo = [] if os.geteuid() == 0 else ["sudo"]
        if not all(map(shutil.which, [*sudo, "apt-get"])):
            sys.exit(f"The tests need these packages; install them: {' '.join(missing)}")
        print(f"Installing for the tests: {' '.join(missing)}", flush=True)
        # By `env`, because sudo does not pass variables on.
        apt = [*sudo, "env", "DEBIAN_FRONTEND=noninteractive", "apt-get", "-qq", "--yes"]
        subprocess.run([*apt, "update"], check=False)
        subprocess.run([*apt, "install", "--no-install-recommends", *missing], check=True)


if __name__ == "__main__":
    install({"initdb": "postgresql", "nginx": "nginx-light", "hugo": "hugo"})

"""Types a page's commands into a shell, as its reader does."""

import os
import signal
import socket
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

import httpx2

from .gateway import until, variables


class Shell:
    """In the tests' own virtual environment. pip can only confirm what is installed there."""

    def __init__(self, folder):
        self.folder = folder
        self._env = variables()
        self._env["PATH"] = os.pathsep.join([str(Path(sys.executable).parent), self._env["PATH"]])

    def run(self, commands):
        """Gives what they print. A `cd` lasts."""
        script = f'pip() {{ command pip "$@" --no-index; }}\n{commands}\npwd'
        options = {"cwd": self.folder, "env": self._env, "capture_output": True, "text": True}
        result = subprocess.run(["bash", "-ec", script], check=False, **options)
        assert result.returncode == 0, result.stdout + result.stderr
        *printed, folder = result.stdout.splitlines()
        self.folder = Path(folder)
        return "\n".join(printed)

    def append(self, name, text):
        with (self.folder / name).open("a", encoding="utf-8") as file:
            file.write(f"\n{text}")

    @contextmanager
    def serving(self, commands, option="--port {}"):
        """The last command is a server, which `option` puts on a free port. Gives its URL."""
        *before, last = commands.splitlines()
        self.run("\n".join(before))
        with socket.create_server(("127.0.0.1", 0)) as free:
            port = free.getsockname()[1]
        command = ["bash", "-c", f"{last} {option.format(port)}"]
        options = {"cwd": self.folder, "env": self._env, "start_new_session": True}
        with subprocess.Popen(command, stderr=subprocess.STDOUT, **options) as server:
            try:
                until(lambda: server.poll() is not None or _listens(port))
                assert server.returncode is None
                # `pywidget serve` listens while it builds, which is slow with an empty cache.
                httpx2.get(url := f"http://127.0.0.1:{port}", timeout=None, trust_env=False)
                yield url
            finally:
                if server.poll() is None:
                    os.killpg(server.pid, signal.SIGTERM)


def _listens(port):
    with socket.socket() as client:
        return client.connect_ex(("127.0.0.1", port)) == 0

"""Downloads go through pip, which knows the user's indexes, passwords, certificates and proxy."""

import ast
import os
import re
import subprocess
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from ..errors import BuildError

CAPTURE: dict[str, Any] = {
    "stdin": subprocess.DEVNULL,
    "stdout": subprocess.PIPE,
    "stderr": subprocess.STDOUT,
    "encoding": "utf-8",
    "errors": "replace",
}
MALFORMED_URL = "A URL in the settings is not valid. In a password, write / as %2F, and so on."
_PIP = [sys.executable, "-P", "-m", "pip"]
# On Windows, pip would write to a pipe in the system's code page.
_UTF_8 = {"PYTHONIOENCODING": "utf-8"}
_NETWORK_SETTINGS = re.compile(r"(extra-)?index-url|find-links|no-index|trusted-host|.*cert|proxy")
_URL = re.compile(r"\b([a-z][a-z0-9+]*://)(?:\S*@)?([^\s/'\"]*)[^\s'\"]*")
_HOST = re.compile(r"([\w.-]+|\[[0-9a-f:]+\])(:\d+)?:?")
_NOT_FOUND = re.compile(r"Could not find a version|No matching distribution|Ignored the following")


@dataclass(frozen=True)
class Download:
    """The command that puts wheels for the browser in a folder. Requirements go at its end."""

    folder: Path
    log: Path
    python: str
    platforms: Sequence[str] = ()

    @property
    def command(self) -> list[str]:
        options = ["--quiet", "--no-input", "--disable-pip-version-check", "--progress-bar=off"]
        options += ["--no-deps", "--only-binary=:all:", f"--python-version={self.python}"]
        options += [f"--platform={platform}" for platform in self.platforms]
        return [*_PIP, "download", *options, f"--dest={self.folder}", f"--log={self.log}"]

    @property
    def job(self) -> dict[str, Any]:
        """What Node needs to run it. pip's settings can have paths relative to this folder."""
        return {"command": self.command, "cwd": str(Path.cwd()), "env": _variables()}

    def run(self, requirements: Path) -> None:
        command = [*self.command, "--require-hashes", f"--requirement={requirements}"]
        process = subprocess.run(command, check=False, env=os.environ | _variables(), **CAPTURE)
        if process.returncode:
            raise BuildError(
                self.explain_failure(process.stdout) or _failure(process.stdout.splitlines())
            )

    def explain_failure(self, output: str) -> str | None:
        """Why pip failed, unless it is only that no index has such a wheel."""
        # pip passes over an index that it cannot read, and says why only in its log.
        log = self.log.read_text("utf-8", "replace") if self.log.exists() else ""
        unread = re.findall(r"Could not fetch URL (?!.* 404 Client Error).*(?= - skipping)", log)
        unread += re.findall(r"The repository located at \S+ is not a trusted or secure host", log)
        if "Traceback (most recent call last)" in output:
            last = output.strip().splitlines()[-1]
            # A URL parser's error quotes the part at fault, which is usually the password.
            return _failure([MALFORMED_URL if re.search("ValueError|URL", last) else last])
        if not _NOT_FOUND.search(output):
            return _failure([*unread, *output.splitlines()])
        return _failure(unread) if unread else None


def download_pinned(
    pins: str, folder: Path, python: str, platforms: Sequence[str] = ()
) -> list[Path]:
    """`pins` is the text of a requirements file with hashes."""
    with TemporaryDirectory() as scratch:
        (requirements := Path(scratch, "pins.txt")).write_text(pins, encoding="utf-8")
        Download(folder, Path(scratch, "log"), python, platforms).run(requirements)
    return sorted(folder.iterdir())


def certificates() -> str | None:
    """The file of authorities that pip has been told to trust."""
    names = filter(None, map(os.environ.get, ("REQUESTS_CA_BUNDLE", "CURL_CA_BUNDLE")))
    name = _setting("cert") or next(names, None)
    return str(Path(name).expanduser().absolute()) if name else None


def proxy() -> str | None:
    address = _setting("proxy")
    return f"http://{address}" if address and "://" not in address else address


def without_secrets(text: str) -> str:
    """Each URL is cut to its host: a password or a token can stand in any other part."""

    def host(url: re.Match[str]) -> str:
        return url[1] + (url[2] if _HOST.fullmatch(url[2]) else "****")

    return re.sub(r"with url: \S+ ", "", _URL.sub(host, text))


def _variables() -> dict[str, str]:
    # Many people have these under [install], which `pip download` does not read.
    network = {
        f"PIP_{name.upper().replace('-', '_')}": _setting(name) or ""
        for section, name in _settings()
        if section == "install" and _NETWORK_SETTINGS.fullmatch(name)
    }
    # These two settings govern installs on this machine, and a download is not one.
    return network | _UTF_8 | {"PIP_CONSTRAINT": os.devnull, "PIP_REQUIRE_VIRTUALENV": "0"}


def _setting(name: str) -> str | None:
    sections = (":env:", "download", "install", "global")
    return next(filter(None, (_settings().get((each, name)) for each in sections)), None)


@cache
def _settings() -> dict[tuple[str, str], str]:
    """By section and name."""
    command = [*_PIP, "config", "list"]
    listing = subprocess.run(command, check=False, env=os.environ | _UTF_8, **CAPTURE).stdout
    lines = re.findall(r"^([\w:]+)\.([\w-]+)=(.*)$", listing, re.MULTILINE)
    return {(section, name): ast.literal_eval(value) for section, name, value in lines}


def _failure(lines: Sequence[str]) -> str:
    said = (without_secrets(each) for each in lines if "WARNING: " not in each and each.strip())
    return "\n".join(["pip download failed:", *list(dict.fromkeys(said))[-15:]])

"""What `pywidget init` writes: a project, a copy of an example, or a public gateway."""

import os
from base64 import urlsafe_b64encode
from collections.abc import Sequence
from hashlib import sha256
from importlib.metadata import distribution
from importlib.resources import files as installed
from pathlib import Path
from textwrap import wrap
from urllib.parse import urlsplit

import pywidget
from pywidget.hosts.cpython.provider import is_http_url

from ..archives import Files, as_zip, read_folder
from ..errors import BuildError
from ..starters import Starter
from ..templating import render
from .search_table import SEARCH_INSTRUCTIONS

_STARTER = ("pywidget.toml", "tools.py", "script.py", "test_tools.py")
_IGNORED = "dist/\n.env\n__pycache__/\n"
_GATEWAY = ("Dockerfile", "app.py")
_DEFAULT_PORTS = {"http": ":80", "https": ":443"}
_WHEEL = b"Wheel-Version: 1.0\nGenerator: pywidget\nRoot-Is-Purelib: true\nTag: py3-none-any\n"


def write_starter(folder: Path) -> None:
    files = {name: render(f"starter/{name}").encode() for name in _STARTER}
    _write(folder, files, _IGNORED)


def write_example(folder: Path, starter: Starter) -> None:
    source = Path(str(installed("pywidget_examples") / starter.example))
    files: Files = {}
    for pattern in starter.patterns:
        files |= read_folder(source, pattern)
    ignored = _IGNORED + files.pop(".gitignore", b"").decode()
    _write(folder, files, ignored)


def write_gateway(folder: Path, sites: Sequence[str]) -> None:
    origins = list(dict.fromkeys(map(_origin, sites)))
    values = {"origins": origins, "instructions": wrap(SEARCH_INSTRUCTIONS, 76)}
    files = {name: render(f"gateway/{name}", **values).encode() for name in _GATEWAY}
    _write(folder, files | _own_wheel(), ".env\n__pycache__/\n")


def _write(folder: Path, files: Files, ignored: str) -> None:
    if taken := [name for name in files if os.path.lexists(folder / name)]:
        raise BuildError(f"{folder / taken[0]} exists already, so nothing was written.")
    for parent in {(folder / name).parent for name in files}:
        parent.mkdir(parents=True, exist_ok=True)
    for name, content in files.items():
        (folder / name).write_bytes(content)
    if not os.path.lexists(folder / ".gitignore"):
        (folder / ".gitignore").write_text(ignored, encoding="utf-8")


def _origin(site: str) -> str:
    """As a browser sends it. People paste the address of a page."""
    if not (is_http_url(site) and site.isascii()) or "@" in (url := urlsplit(site)).netloc:
        raise BuildError("--gateway takes a site's URL in ASCII, such as https://docs.example.com.")
    return f"{url.scheme}://{url.netloc.lower().removesuffix(_DEFAULT_PORTS[url.scheme])}"


def _own_wheel() -> Files:
    """An image cannot see how pywidget was installed here, and no index has this version."""
    own = distribution("pywidget")
    info = f"pywidget-{own.version}.dist-info"
    files = read_folder(Path(pywidget.__file__).parent.parent, "pywidget/**/*.py")
    for name in ("METADATA", "licenses/LICENSE"):
        files[f"{info}/{name}"] = (own.read_text(name) or "").encode()
    files[f"{info}/WHEEL"] = _WHEEL
    record = [
        f"{name},sha256={urlsafe_b64encode(sha256(file).digest()).decode().rstrip('=')},{len(file)}"
        for name, file in files.items()
    ]
    files[f"{info}/RECORD"] = "\n".join([*record, f"{info}/RECORD,,\n"]).encode()
    return {f"pywidget-{own.version}-py3-none-any.whl": as_zip(files)}

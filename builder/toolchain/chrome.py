"""Fetches the pinned chrome-devtools-mcp, which gives the terminal agent its browser tools."""

import json
from collections.abc import Callable
from pathlib import Path

from ..cache import cached, digest
from .node import NODE, install_packages
from .pinned import BUILDER

_PACKAGE = "chrome-devtools-mcp"
_INPUTS = [BUILDER / "devtools" / "package.json", BUILDER / "devtools" / "package-lock.json"]


def server_command(say: Callable[[str], None]) -> list[str]:
    """Node runs the script itself, because a wrapper such as npx would not pass on signals."""

    def install(folder: Path) -> None:
        say(f"Fetching {_PACKAGE} (first use only)")
        install_packages(_INPUTS, folder)

    key = digest(*(path.read_bytes() for path in _INPUTS))
    package = cached("chrome", key, install) / "node_modules" / _PACKAGE
    script = json.loads((package / "package.json").read_bytes())["bin"][_PACKAGE]
    return [str(NODE), str(package / script)]

"""Prepares the pack that the agent's worker starts from, which every visitor waits for."""

import marshal
from pathlib import Path
from tempfile import TemporaryDirectory

from pywidget.hosts.browser.packs import AGENT_PACKS
from pywidget.hosts.browser.quick_start import METHODS_FILE

from .archives import Files, as_zip
from .libraries import compiled
from .toolchain import Toolchain

_QUICK_START = "pywidget/hosts/browser/quick_start.py"


def for_quick_start(toolchain: Toolchain, files: Files, sources: Files) -> Files:
    """Those of `files` that have their source in `sources` lose their docstrings."""
    wanted = {name: code for name, code in sources.items() if f"{name}c" in files}
    wanted["sitecustomize.py"] = sources[_QUICK_START]
    files = files | compiled(toolchain, wanted, "strip.py") | {METHODS_FILE: marshal.dumps({})}
    with TemporaryDirectory() as scratch:
        (library := Path(scratch, "library.zip")).write_bytes(as_zip(files))
        toolchain.run_in_pyodide("rehearse.py", Path(scratch), AGENT_PACKS["agent"], library)
        return files | {METHODS_FILE: Path(scratch, "methods").read_bytes()}

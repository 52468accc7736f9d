"""Every private part of Pyodide and CPython that pywidget relies on.

An upgrade may change any of them without notice, so the build looks for each one. Before adding to
this list, look for a public way.
"""

from typing import NamedTuple

from ..archives import Files, read_folder
from ..errors import BuildError
from ..packages.bytecode import standard_sources
from ..toolchain import Toolchain


class Reliance(NamedTuple):
    ours: str
    theirs: str
    """A script of Pyodide's, or a file of its standard library."""
    code: str


_START = "builder/web/worker/pyodide.ts"
_LOOP = "pywidget/hosts/browser/loop.py"

RELIANCES = (
    # It is handed the WebAssembly and the library through the functions that it loads them with.
    Reliance(_START, "pyodide.mjs", "await WebAssembly.instantiateStreaming("),
    Reliance(_START, "pyodide.mjs", '.indexURL+"python_stdlib.zip"'),
    Reliance(_START, "pyodide.asm.mjs", "API.on_fatal&&API.on_fatal("),
    # Public, but marked as experimental.
    Reliance(_START, "pyodide.mjs", ".fsInit)"),
    # In its types, but marked as private. A later visit starts from a snapshot of Python's memory.
    Reliance(_START, "pyodide.asm.mjs", "API.config._makeSnapshot"),
    Reliance(_START, "pyodide.asm.mjs", "static makeMemorySnapshot("),
    Reliance(_START, "pyodide.mjs", "._loadSnapshot"),
    Reliance("builder/web/worker/start-cache.ts", "pyodide.asm.mjs", "return Module.HEAP8.set("),
    Reliance(
        "builder/packs/script.py", "pyodide.asm.mjs", ";function assignWasmExports(wasmExports){"
    ),
    Reliance("builder/web/worker/index.ts", "pyodide.mjs", "try{return globalThis.importScripts("),
    # Its use of `zipimport`, which is built in, is checked by `record_methods.py`.
    Reliance("pywidget/hosts/browser/quick_start.py", "dataclasses.py", "exec(txt, self.globals, "),
    Reliance(_LOOP, "asyncio/events.py", "def _run(self):"),
    Reliance(_LOOP, "pyodide/webloop.py", "return self.call_later(delay, callback, *args, "),
    Reliance("builder/packs/agent.py", "asyncio/events.py", "class _BaseDefaultEventLoopPolicy("),
)


def pyodide_sources(toolchain: Toolchain) -> Files:
    return standard_sources(toolchain) | read_folder(toolchain.package("pyodide"), "*.mjs")


def check_internals(sources: Files) -> None:
    broken = [
        f"{ours} relies on `{code}` in {theirs}"
        for ours, theirs, code in RELIANCES
        if code.encode() not in sources.get(theirs, b"")
    ]
    if broken:
        raise BuildError(
            "\n  ".join(["This Pyodide has changed what pywidget relies on:", *broken])
        )

"""Pyodide's WebAssembly, in a form for each kind of host.

A browser keeps compiled code only for a plain .wasm file, which is 9.6 MB unless the host
compresses it. So the worker fetches a small one to find out, and takes the gzipped copy if not.
"""

from pathlib import Path

from ..archives import Files, gzipped
from ..cache import cached
from ..toolchain import Toolchain

# An empty module with 2,048 bytes in a custom section: some hosts leave smaller files alone.
_PROBE = b"\0asm\1\0\0\0" + b"\0\x80\x10" + bytes(2048)


def wasm_files(toolchain: Toolchain) -> Files:
    """By role: the plain file, its gzipped copy, and the small file that tests the host."""
    wasm = (toolchain.package("pyodide") / "pyodide.asm.wasm").read_bytes()

    def fill(folder: Path) -> None:
        (folder / "pack").write_bytes(gzipped(wasm))

    packed = (cached("wasm", toolchain.key, fill) / "pack").read_bytes()
    return {"wasm": wasm, "zipped": packed, "probe": _PROBE}

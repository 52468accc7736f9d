"""Pyodide's WebAssembly and script, in a form for each kind of host.

Most visitors take our own pack of both, and later start from `start-cache.ts`. Where that cache
cannot be used, the plain files start sooner, because a browser keeps their compiled code. They are
10.3 MB unless the host compresses them, so the worker fetches a small one to find out.
"""

from ..archives import Files
from ..toolchain import Toolchain
from .zstd import compressed, decoder

_EMPTY_MODULE = b"\0asm\1\0\0\0"


def wasm_files(toolchain: Toolchain, script: bytes) -> Files:
    """By role: the plain WebAssembly, the pack, and the file that tests the host."""
    wasm = (toolchain.package("pyodide") / "pyodide.asm.wasm").read_bytes()
    padding = _custom_section(b"", bytes(4096))
    return {
        "wasm": wasm,
        # The script is in a section that the engine skips, and that the worker can read.
        "zipped": compressed(wasm + _custom_section(b"script", script)),
        # Every visitor needs the packs' decoder too. The zeros give a host something to compress.
        "probe": _EMPTY_MODULE + padding + _custom_section(b"decoder", decoder(toolchain)),
    }


def _custom_section(name: bytes, content: bytes) -> bytes:
    return b"\0" + _with_length(_with_length(name) + content)


def _with_length(content: bytes) -> bytes:
    """WebAssembly writes a number seven bits at a time, and sets the eighth if more follow."""
    length, rest = bytearray(), len(content)
    while rest > 0x7F:
        length.append(rest & 0x7F | 0x80)
        rest >>= 7
    return bytes([*length, rest]) + content

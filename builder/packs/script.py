"""Pyodide's script, without the two fifths that only give names to the WebAssembly's functions.

Emscripten writes a variable and an assignment for each of thousands, and a browser takes longer to
compile those than to run the loop that replaces them.
"""

import re

from ..toolchain import Toolchain

_ASSIGNING = "function assignWasmExports(wasmExports){"
_ASSIGNMENT = re.compile(r'_(\w+)=Module\["_\1"\]=wasmExports\["\1"\];')
# An extension module can bring JavaScript of its own, which expects these names to be in scope.
_LOOP = (
    'for(const name in wasmExports)if(typeof wasmExports[name]=="function")'
    'globalThis["_"+name]=Module["_"+name]=wasmExports[name];'
)


def shortened_script(toolchain: Toolchain) -> str:
    script = (toolchain.package("pyodide") / "pyodide.asm.mjs").read_text(encoding="utf-8")
    before, _, rest = script.partition(_ASSIGNING)
    assignments, _, after = rest.partition("}")
    before, _, declared = before.rpartition("var ")
    used = set(re.findall(r"\b_\w+", before + after))
    unused = {f"_{name}" for name in _ASSIGNMENT.findall(assignments)} - used
    declared = ",".join(name for name in declared.split(",") if name not in unused)
    assignments = _ASSIGNMENT.sub(lambda m: "" if f"_{m[1]}" in unused else m[0], assignments)
    return f"{before}var {declared}{_ASSIGNING}{_LOOP}{assignments}}}{after}"

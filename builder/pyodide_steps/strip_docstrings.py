"""Compiles the sources in /job/files.zip again, in place, with no docstrings or assertions."""

import py_compile
import zipfile
from pathlib import Path
from typing import Any


async def main(job: None) -> dict[str, Any]:
    archive, source, bytecode = Path("/job/files.zip"), Path("/tmp/a.py"), Path("/tmp/a.pyc")
    with zipfile.ZipFile(archive) as given:
        sources = {name: given.read(name) for name in given.namelist()}
    with zipfile.ZipFile(archive, "w") as result:
        for name, code in sources.items():
            source.write_bytes(code)
            py_compile.compile(str(source), str(bytecode), name, doraise=True, optimize=2)
            result.writestr(f"{name}c", bytecode.read_bytes())
    return {}

"""Turns the zip files in /job into bytecode, in place, with pyodide-build's py-compile."""

import sys
from typing import Any


async def main(job: None) -> dict[str, Any]:
    sys.path.append("/toolchain")
    from pyodide_build.cli.py_compile import main as py_compile

    py_compile(["/job", "--silent", "--compression-level", "0"], standalone_mode=False)
    return {}

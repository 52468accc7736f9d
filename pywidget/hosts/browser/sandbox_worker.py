"""The Python inside a sandbox. It reads attached files, or else runs a model's code, never both.

A request is a method, its arguments as JSON, and buffers. So is its answer, without the method.
"""

import gc
import importlib
import io
import json
import os
import shutil
import site
import sqlite3
import sys
import warnings
from collections.abc import Callable
from contextlib import closing
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import Any

from ...errors import ToolError
from ...files import reading
from ...protocol.json_codec import dumps
from ...sandbox.notebook import Notebook
from .tools_worker import SHARED_LIBRARIES
from .unpacking import unpack

# Where models have learnt to look.
_FOLDER = Path("/mnt/data")

Answer = tuple[Any, list[bytes]]


class Server:
    def __init__(self, report: Callable[[float], object]) -> None:
        self._report = report

    async def answer(self, method: str, arguments: str, arrays: Any) -> tuple[str, list[bytes]]:
        given = *json.loads(arguments), *(array.to_bytes() for array in arrays)
        try:
            value, buffers = await getattr(self, f"_{method}")(*given)
        except ToolError as error:
            return dumps({"problem": str(error)}), []
        return dumps({"value": value}), buffers

    @cached_property
    def _notebook(self) -> Notebook:
        _FOLDER.mkdir(parents=True)
        os.chdir(_FOLDER)
        os.environ["MPLBACKEND"] = "agg"
        warnings.filterwarnings("ignore", "FigureCanvasAgg is non-interactive")
        return Notebook(_FOLDER)

    async def _install(self, role: str, pack: bytes) -> Answer:
        (archive := Path(f"/tmp/{role}.zip")).write_bytes(pack)
        site.addsitedir(str(folder := unpack(str(archive))))
        if (shared := folder / SHARED_LIBRARIES).is_dir():
            shutil.copytree(shared, "/usr/lib", dirs_exist_ok=True)
        importlib.invalidate_caches()
        return None, []

    async def _profile(self, name: str, with_tables: bool, data: bytes) -> Answer:
        # Reading a table makes millions of objects, and no cycles.
        gc.set_threshold(100_000)
        with closing(sqlite3.connect(":memory:")) as database:
            profile = reading.read_profile(name, data, database, self._report)
            return profile, [database.serialize()] if with_tables and profile.tables else []

    async def _page(self, name: str, number: int, data: bytes) -> Answer:
        return reading.read_page(name, data, number), []

    async def _add_file(self, name: str, data: bytes) -> Answer:
        self._notebook.add_file(name, data)
        return None, []

    async def _add_tables(self, names: list[str], database: bytes) -> Answer:
        self._notebook.add_tables(names, database)
        return None, []

    async def _run(self, code: str) -> Answer:
        # For each cell, since `exit()` closes it.
        sys.stdin = io.StringIO()
        result = await self._notebook.run(code)
        bare: Any = [replace(each, data=None) for each in result.attachments]  # type: ignore[arg-type]
        return replace(result, attachments=bare), [each.data for each in result.attachments]

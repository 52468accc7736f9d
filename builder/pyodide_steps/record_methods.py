"""Starts the agent from its pack, and keeps the dataclass methods that doing so compiles."""

import importlib
import marshal
import sys
from pathlib import Path
from typing import Any


async def main(modules: list[str]) -> dict[str, Any]:
    for name in modules:
        importlib.import_module(name)
    Path("/job/methods").write_bytes(marshal.dumps(sys.modules["sitecustomize"].methods))
    return {}

"""Starts the agent from its pack, and keeps the dataclass methods that doing so compiles."""

import importlib
import marshal
import sys
from pathlib import Path
from typing import Any


async def main(modules: list[str]) -> dict[str, Any]:
    for name in modules:
        importlib.import_module(name)
    # Python goes on after a failure in `sitecustomize`, which would only show as a slower start.
    quick_start = sys.modules.get("sitecustomize")
    loader = type(sys.modules[modules[0]].__loader__)
    if not (quick_start and quick_start.methods and loader.__module__ == "sitecustomize"):
        return {"error": "This Python has changed the insides that quick_start.py relies on."}
    Path("/job/methods").write_bytes(marshal.dumps(quick_start.methods))
    return {}

"""Imports each pack's modules in turn, and lists the files that each one adds.

It imports nothing for itself, because whatever is imported here is sent to every visitor.
"""

import importlib
import sys
from typing import Any

_ROOTS = ("/job/site/", *(f"{entry}/" for entry in sys.path if entry.endswith(".zip")))


async def main(job: dict[str, list[str]]) -> dict[str, Any]:
    sys.path.append(_ROOTS[0])
    seen: set[str] = set()
    packs = {}
    for pack, modules in job.items():
        for name in modules:
            importlib.import_module(name)
        loaded = _loaded_files()
        packs[pack], seen = sorted(loaded - seen), loaded
    return packs


def _loaded_files() -> set[str]:
    specs = (getattr(module, "__spec__", None) for module in list(sys.modules.values()))
    origins = [spec.origin for spec in specs if spec and spec.origin]
    return {path.removeprefix(root) for path in origins for root in _ROOTS if path.startswith(root)}

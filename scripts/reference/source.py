"""Reads the Python source for what importing it loses: the docstrings of fields."""

from functools import cache
from pathlib import Path
from typing import Any

import griffe

REPOSITORY = Path(__file__).parents[2]


@cache
def _loader() -> griffe.GriffeLoader:
    loader = griffe.GriffeLoader(search_paths=[REPOSITORY], allow_inspection=False)
    for package in ("pywidget", "builder"):
        loader.load(package)
    return loader


def find(path: str) -> Any:
    """What a dotted name stands for, wherever it is defined."""
    found = _loader().modules_collection[path]
    return found.final_target if found.is_alias else found


def docstring(found: Any) -> str:
    return str(found.docstring.value) if found.docstring else ""

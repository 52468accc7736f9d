"""Says what went wrong in the owner's code, and where."""

import inspect
from collections.abc import Callable
from pathlib import PurePath
from traceback import walk_tb
from typing import Any


def described(error: BaseException) -> str:
    return f"{type(error).__name__}: {error}".removesuffix(": ")


def location(error: BaseException, function: Callable[..., Any]) -> str:
    """The last line that ran in the function's own file, which says more than one in a library.
    If none did, the line at which the function begins."""
    for frame, line in reversed(list(walk_tb(error.__traceback__))):
        if frame.f_globals.get("__name__") == getattr(function, "__module__", None):
            return f" ({PurePath(frame.f_code.co_filename).name}, line {line})"
    code = getattr(inspect.unwrap(function), "__code__", None)
    return f" ({PurePath(code.co_filename).name}, line {code.co_firstlineno})" if code else ""

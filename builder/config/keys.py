"""Which keys each table of pywidget.toml has, and what their values must look like."""

from dataclasses import fields
from difflib import get_close_matches
from typing import Any

from pywidget.limits import Limits
from pywidget.memory import MemorySettings

from ..errors import BuildError

_TEXT, _LIST, _TABLE, _NUMBER = "a string", "a list of strings", "a table", "an integer"
_TEXTS, _FLAG, _AMOUNT = "a table of strings", "true or false", "a number"
KEYS = {
    "instructions": _TEXT,
    "tools": _LIST,
    "include": _LIST,
    "requirements": _LIST,
    "pyodide_packages": _TEXT,
    "script": _TEXT,
    "page": "a file name or false",
    "model": _TABLE,
    "memory": _TABLE,
    "limits": _TABLE,
    "server": _TABLE,
}
MEMORY_KEYS = {each.name: _NUMBER if each.type is int else _TEXT for each in fields(MemorySettings)}
LIMIT_KEYS = {each.name: _NUMBER for each in fields(Limits)}
MODEL_KEYS = {
    "url": _TEXT,
    "name": _TEXT,
    "api": _TEXT,
    "temperature": _AMOUNT,
    "max_output_tokens": _NUMBER,
    "reasoning_effort": _TEXT,
    "context_tokens": _NUMBER,
    "extra": _TABLE,
}
SERVER_KEYS = {
    "tools": _LIST,
    "mcp": _TABLE,
    "user": _TEXT,
    "public": _FLAG,
    "origins": _LIST,
    "models": _LIST,
}
STDIO_KEYS = {"command": _TEXT, "args": _LIST, "env": _TEXTS}
HTTP_KEYS = {"url": _TEXT, "headers": _TEXTS}
NO_KEYS = (
    "everything built is public, so no key is accepted. "
    "The widget asks each visitor for their own when the model wants one."
)


def check_keys(table: dict[str, Any], known: dict[str, str], prefix: str) -> None:
    for key, value in table.items():
        if key not in known:
            if prefix and key in KEYS:
                raise BuildError(f"`{key}` belongs above the line [{prefix.rstrip('.')}].")
            if key.lower().endswith(("key", "token", "secret")) and prefix in ("", "model."):
                raise BuildError(f"remove `{prefix}{key}`: {NO_KEYS}")
            close = get_close_matches(key, known, n=1)
            advice = f"did you mean `{close[0]}`?" if close else f"use {', '.join(known)}."
            raise BuildError(f"`{prefix}{key}` is not a setting; {advice}")
        if not _is(known[key], value):
            raise BuildError(f"`{prefix}{key}` must be {known[key]}.")


def _is(kind: str, value: Any) -> bool:
    if kind == _LIST:
        return isinstance(value, list) and all(isinstance(item, str) for item in value)
    if kind == _TEXTS:
        return isinstance(value, dict) and _is(_LIST, list(value.values()))
    if kind == _AMOUNT:
        return type(value) in (int, float)
    if exact := {_TABLE: dict, _NUMBER: int, _FLAG: bool}.get(kind):
        return type(value) is exact
    return isinstance(value, str) or (kind == KEYS["page"] and value is False)


def module_path(path: str) -> str:
    if not path.endswith(".py") or "." in path.removesuffix(".py"):
        raise BuildError(f"{path} must be a Python module: its only dot must be that of .py.")
    return path

"""The names that each public module exports, with their signatures and docstrings."""

from collections.abc import Iterator
from dataclasses import MISSING, fields, is_dataclass
from pkgutil import resolve_name
from typing import Any

import docstring_parser

from .markdown import code, fenced, prose, table
from .source import docstring, find

_OPENING = """\
# The Python API

For examples, see [tools](../python-tools.md), [the agent](../agent.md) and
[the gateway](../gateway.md)."""
_MODULES = ("pywidget", "pywidget.testing", "pywidget.gateway", "pywidget.gateway.django")
_RUNS = ("agent.RunOptions", "Result", "AnswerStream", "RunUsage")
# Members of public classes that only the package uses. To list them would be to promise them.
_INTERNAL = {
    "Agent": {"hooks", "instructions_with", "tools"},
    "AgentError": {"connection_failed", "locks_out", "unanswered"},
    "AnswerStream": {"__init__"},
    "Gateway": {"__init__", "conversations", "tools"},
    "GatewayLimits": {"for_mode"},
    "HttpServer": {"expanded", "secrets"},
    "Provider": {"host", "in_browser", "route", "without_key"},
    "Request": {"wants_bytes"},
    "Result": {"whole_output"},
    "ScriptedModel": {"stream"},
    "StdioServer": {"expanded", "secrets"},
}
_FIELDS_ELSEWHERE = {
    "GatewayLimits": "[the gateway's limits](../gateway.md#limits)",
    "Limits": "[`[limits]`](settings.md#limits)",
    "ModelSettings": "[`[model]`](settings.md#model)",
}
_LINE_LENGTH = 88


def page() -> Iterator[str]:
    yield _OPENING
    for path in _MODULES:
        yield f"## {path}"
        for name in sorted(_exports(find(path)), key=str.lower):
            yield from _entry(find(f"{path}.{name}"))
    yield "## What a run takes and gives"
    for name in _RUNS:
        yield from _entry(find(f"pywidget.agent.{name}"))


def _exports(module: Any) -> list[str]:
    own = [name for name, each in module.members.items() if each.is_public]
    return [str(each) for each in module.exports or own]


def _entry(found: Any) -> Iterator[str]:
    yield f"### {found.name}"
    if found.is_class:
        yield from _class(found)
    elif found.is_function:
        yield fenced("python", _signature(found, found.name))
        yield from _described(found)
    else:
        yield fenced("python", f"{found.name} = {found.value}")
        yield from _described(found)


def _class(found: Any) -> Iterator[str]:
    internal = _INTERNAL.get(found.name, set())
    members = {name: each for name, each in found.all_members.items() if name not in internal}
    kind, start = resolve_name(found.path), members.get("__init__")
    if start and not is_dataclass(kind):
        yield fenced("python", _signature(start, found.name))
    yield from _described(found)
    if start:
        yield from _described(start)
    if link := _FIELDS_ELSEWHERE.get(found.name):
        names = ", ".join(code(each.name) for each in fields(kind))
        yield f"Fields: {names}. For their meanings and defaults, see {link}."
        return
    public = [each for name, each in members.items() if not name.startswith("_")]
    defaults = {each.name: each.default for each in fields(kind)} if is_dataclass(kind) else {}
    rows = [_field(each, defaults.get(each.name, MISSING)) for each in public if each.is_attribute]
    if any(any(row[1:]) for row in rows):
        yield table(["Field", "Type", "Default", "Meaning"], rows)
    elif rows:
        yield f"Attributes: {', '.join(row[0] for row in rows)}."
    for method in (each for each in public if each.is_function):
        yield f"#### {found.name}.{method.name}"
        yield fenced("python", _signature(method, method.name))
        yield from _described(method)


def _field(found: Any, default: object) -> list[str]:
    hint = found.annotation and code(str(found.annotation).strip("'"))
    shown = default is not MISSING and (default is None or isinstance(default, int | float | str))
    return [code(found.name), hint or "", code(repr(default)) if shown else "", docstring(found)]


def _signature(function: Any, name: str) -> str:
    line = str(function.signature(name=name))
    if function.name == "__init__":
        line = line.removesuffix(" -> None")
    if "async" in function.labels:
        line = f"async {line}"
    return line if len(line) <= _LINE_LENGTH else _wrapped(line)


def _wrapped(signature: str) -> str:
    """With a parameter on each line."""
    text, depth = "", 0
    for character in signature:
        depth -= character in ")]}"
        if depth == 0 and character in "()":
            text += "(\n    " if character == "(" else ",\n)"
        else:
            text += ",\n   " if (depth, character) == (1, ",") and "\n)" not in text else character
        depth += character in "([{"
    return text


def _described(found: Any) -> Iterator[str]:
    parsed = docstring_parser.parse(docstring(found), docstring_parser.DocstringStyle.GOOGLE)
    yield prose((parsed.description or "").strip())
    rows = [[code(each.arg_name), each.description or ""] for each in parsed.params]
    yield table(["Argument", "Meaning"], rows)

"""Python's types as TypeScript declarations, by the rules of `pywidget.protocol.json_codec`."""

import ast
import inspect
import json
import sys
from collections.abc import Awaitable, Iterator, Mapping
from dataclasses import MISSING, fields, is_dataclass
from enum import Enum
from functools import cache
from itertools import pairwise
from pathlib import Path
from textwrap import wrap
from types import NoneType, UnionType
from typing import Annotated, Any, ForwardRef, Literal, Union, get_args, get_origin

from pywidget.hosts.browser.dispatch import camel_case

_PLAIN: dict[Any, str] = {
    str: "string",
    bool: "boolean",
    int: "number",
    float: "number",
    bytes: "Uint8Array",
    NoneType: "null",
    None: "null",
    Any: "JsonValue",
}


class Translator:
    """Declares each dataclass the first time that a type mentions it."""

    def __init__(
        self, names: Mapping[Any, str], members: Mapping[str, str], docs: Mapping[str, str]
    ) -> None:
        """`names` gives types another name. `members` and `docs` replace what would be written for
        "Name.member", and `docs` also for "Name"."""
        self._names = names
        self._members = members
        self._docs = docs
        self._kinds: dict[str, Any] = {}
        self._declarations: list[str] = []
        self.unused = {*members, *docs}
        """The replacements that have matched nothing so far."""

    @property
    def declared(self) -> list[str]:
        return list(self._kinds)

    def take_declarations(self) -> str:
        """Those that were made since the last call."""
        taken, self._declarations = self._declarations, []
        return "".join(taken)

    def type_of(self, kind: Any, *, to_python: bool = False) -> str:
        """In a value that the page sends `to_python`, a field with a default can be left out."""
        if isinstance(kind, ForwardRef):
            kind = kind.__forward_arg__
        if get_origin(kind) is Annotated:
            kind = get_args(kind)[0]
        name = self._names.get(kind)
        if name is None and not is_dataclass(kind):
            return self._spell_out(kind, to_python)
        name = name or kind.__name__
        if name not in self._kinds:
            self._kinds[name] = kind
            self._declarations.append(self._declare(name, kind, to_python))
        elif self._kinds[name] != kind:
            raise TypeError(f"{kind} and {self._kinds[name]} are both named {name} in TypeScript.")
        return name

    def provide(self, kind: Any, name: str) -> None:
        """For a type that is declared by hand."""
        self._names = {**self._names, kind: name}
        self._kinds[name] = kind

    def _spell_out(self, kind: Any, to_python: bool) -> str:
        origin, arguments = get_origin(kind), get_args(kind)

        def inner(each: Any) -> str:
            return self.type_of(each, to_python=to_python)

        if kind in _PLAIN:
            return _PLAIN[kind]
        if origin is Literal:
            return " | ".join(map(json.dumps, arguments))
        if isinstance(kind, type) and issubclass(kind, Enum):
            return " | ".join(json.dumps(member.value) for member in kind)
        if origin in (Union, UnionType):
            if NoneType in arguments and (rest := without_none(kind)) in self._names:
                return f"{inner(rest)} | null"
            return " | ".join(dict.fromkeys(map(inner, arguments)))
        if origin is tuple and arguments[-1] is ...:
            item = inner(arguments[0])
            return f"readonly ({item})[]" if " " in item else f"readonly {item}[]"
        if origin is tuple:
            return f"readonly [{', '.join(map(inner, arguments))}]"
        if origin in (dict, Mapping):
            return f"Readonly<Record<string, {inner(arguments[1])}>>"
        if origin is Awaitable:
            return f"Promise<{'void' if arguments[0] in (None, NoneType) else inner(arguments[0])}>"
        raise TypeError(f"{kind!r} has no counterpart in TypeScript.")

    def _declare(self, name: str, kind: Any, to_python: bool) -> str:
        if not (isinstance(kind, type) and is_dataclass(kind)):
            spelled = self._spell_out(kind, to_python)
            return f"{self._comment(name, None)}export type {name} = {spelled};\n"
        body = "".join(self._fields(name, kind, to_python))
        comment = self._comment(name, _docstrings(kind.__module__).get(kind.__name__))
        return f"{comment}export interface {name} {{\n{body}}}\n"

    def _fields(self, name: str, kind: Any, to_python: bool) -> Iterator[str]:
        if isinstance(tag := getattr(kind, "type", None), str):
            yield f"  readonly type: {json.dumps(tag)};\n"
        for field in fields(kind):
            key = camel_case(field.name)
            path = f"{name}.{key}"
            if path in self._members:
                member = self._members[path]
            elif field.metadata.get("omit_none") or (to_python and field.default is not MISSING):
                inner = without_none(field.type) if field.metadata else field.type
                member = f"{key}?: {self.type_of(inner, to_python=to_python)}"
            else:
                member = f"{key}: {self.type_of(field.type, to_python=to_python)}"
            written = _docstrings(kind.__module__).get(f"{kind.__name__}.{field.name}")
            yield f"{self._comment(path, written, '  ')}  readonly {member};\n"

    def _comment(self, path: str, written: str | None, indent: str = "") -> str:
        self.unused.discard(path)
        return doc_comment(self._docs.get(path, written), indent)


def without_none(kind: Any) -> Any:
    if get_origin(kind) not in (Union, UnionType):
        return kind
    return Union[tuple(each for each in get_args(kind) if each is not NoneType)]  # noqa: UP007


def doc_comment(text: str | None, indent: str = "") -> str:
    """Names in backticks are respelled in camelCase."""
    if not text:
        return ""
    pieces = " ".join(text.replace("*/", "*\\/").split()).split("`")
    pieces[1::2] = (camel_case(each) if each.islower() else each for each in pieces[1::2])
    lines = wrap("`".join(pieces), 93 - len(indent), break_on_hyphens=False)
    if len(lines) == 1:
        return f"{indent}/** {lines[0]} */\n"
    return "".join(f"{indent}{line}\n" for line in ("/**", *(f" * {x}" for x in lines), " */"))


@cache
def _docstrings(module: str) -> dict[str, str | None]:
    """By "Class" and "Class.field". Python keeps a field's docstring only in the source."""
    found: dict[str, str | None] = {}
    source = Path(inspect.getfile(sys.modules[module])).read_text("utf-8")
    for node in ast.parse(source).body:
        if isinstance(node, ast.ClassDef):
            found[node.name] = ast.get_docstring(node)
            for pair in pairwise(node.body):
                match pair:
                    case ast.AnnAssign(ast.Name(name)), ast.Expr(ast.Constant(str(text))):
                        found[f"{node.name}.{name}"] = text
    return found

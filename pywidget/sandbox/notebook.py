"""Runs a model's code, one cell after another. This module runs inside the sandbox."""

import ast
import builtins
import io
import linecache
import sqlite3
import sys
import traceback
from contextlib import redirect_stderr, redirect_stdout
from dataclasses import dataclass
from inspect import CO_COROUTINE
from pathlib import Path
from types import ModuleType
from typing import Any

from ..tools import Attachment, Chart, File, Image, Table
from .outputs import Outputs

_HEAD_CHARACTERS = 4_000
_TAIL_CHARACTERS = 1_500
_TRACEBACK_FRAMES = 3
_CURSOR_ROWS = 100
_CELL = "<cell "


@dataclass(frozen=True, slots=True)
class CellResult:
    text: str
    failed: bool
    attachments: tuple[Attachment, ...]
    missing_module: str | None


class _Bounded(io.TextIOBase):
    """Keeps the start and the end of what is written to it."""

    encoding = "utf-8"

    def __init__(self) -> None:
        self._head = self._tail = ""
        self._count = 0

    def write(self, text: str) -> int:
        room = _HEAD_CHARACTERS - len(self._head)
        self._head += text[:room]
        self._tail = (self._tail + text[room:][-_TAIL_CHARACTERS:])[-_TAIL_CHARACTERS:]
        self._count += len(text)
        return len(text)

    def __str__(self) -> str:
        left_out = self._count - len(self._head) - len(self._tail)
        gap = f"\n[{left_out:,} characters are left out here.]\n" if left_out else ""
        return f"{self._head}{gap}{self._tail}".rstrip()


def _bounded(text: str) -> str:
    (kept := _Bounded()).write(text)
    return str(kept)


class _LastingConnection(sqlite3.Connection):
    def close(self) -> None:
        """Models close a connection out of habit, and this one holds the attached tables."""


class Notebook:
    def __init__(self, folder: Path) -> None:
        """`folder` must be the working folder."""
        self._folder = folder
        self._outputs = Outputs(folder)
        self._database = sqlite3.connect(
            ":memory:", factory=_LastingConnection, isolation_level=None
        )
        self._cells = 0
        # A real module, because dataclasses and pickle look a class's module up.
        sys.modules["__main__"] = main = ModuleType("__main__")
        self._variables = vars(main)
        self._variables |= {kind.__name__: kind for kind in (Chart, File, Image, Table)}
        self._variables |= {"db": self._database, "show": self._outputs.show}
        self._variables |= {"display": self._outputs.show, "__builtins__": builtins}

    def add_file(self, name: str, data: bytes) -> None:
        (path := self._folder / name).parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(data)
        self._outputs.mark_seen(path)

    def add_tables(self, names: list[str], database: bytes) -> None:
        """`database` has them as t0, t1 and so on."""
        if self._cells or self._database.execute("SELECT 1 FROM sqlite_master").fetchall():
            self._copy_tables(names, database)
            return
        # Nothing is there to keep, and copying a million rows takes over half a second.
        self._database.deserialize(database)
        for number, name in enumerate(names):
            if name != f"t{number}":
                self._database.execute(f'ALTER TABLE t{number} RENAME TO "{name}"')

    def _copy_tables(self, names: list[str], database: bytes) -> None:
        # A cursor of its own, since the model's code may have set a row factory.
        (cursor := self._database.cursor()).row_factory = None
        # It may also have left a transaction open, in which nothing can be attached.
        if self._database.in_transaction:
            cursor.execute("COMMIT")
        cursor.execute("ATTACH ':memory:' AS incoming")
        try:
            self._database.deserialize(database, name="incoming")
            for number, name in enumerate(names):
                schema = "SELECT sql FROM incoming.sqlite_master WHERE name = ?"
                [[create]] = cursor.execute(schema, [f"t{number}"])
                cursor.execute(f'DROP TABLE IF EXISTS main."{name}"')
                cursor.execute(create.replace(f"t{number}", f'main."{name}"', 1))
                cursor.execute(f'INSERT INTO main."{name}" SELECT * FROM incoming.t{number}')
        finally:
            cursor.execute("DETACH incoming")

    async def run(self, code: str) -> CellResult:
        printed, last, failure = _Bounded(), "", None
        with redirect_stdout(printed), redirect_stderr(printed):  # type: ignore[type-var,unused-ignore]
            try:
                last = self._describe(await self._evaluate(code))
            except BaseException as error:
                if not (isinstance(error, SystemExit) and error.code in (None, 0)):
                    last, failure = _short_traceback(error), error
            shown, attachments = self._outputs.take()
        text = "\n".join(filter(None, [str(printed), _bounded(last), shown]))
        return CellResult(
            text or "The code ran, and printed nothing.",
            failure is not None,
            attachments,
            _missing_module(failure),
        )

    async def _evaluate(self, code: str) -> Any:
        """Gives the value of the last statement, if that is an expression."""
        self._cells += 1
        name = f"{_CELL}{self._cells}>"
        linecache.cache[name] = len(code), None, code.splitlines(keepends=True), name
        body = ast.parse(code, name).body
        last = body.pop() if body and isinstance(body[-1], ast.Expr) else None
        flags = ast.PyCF_ALLOW_TOP_LEVEL_AWAIT
        parts = [compile(ast.Module(body, []), name, "exec", flags)]
        if isinstance(last, ast.Expr):
            parts.append(compile(ast.Expression(last.value), name, "eval", flags))
        for part in parts:
            value = eval(part, self._variables)
            value = await value if part.co_flags & CO_COROUTINE else value
        return value

    def _describe(self, value: Any) -> str:
        if value is None or self._outputs.take_if_output(value):
            return ""
        if not isinstance(value, sqlite3.Cursor):
            return repr(value)
        if not value.description:
            return ""
        rows = value.fetchmany(_CURSOR_ROWS)
        lines = [tuple(column[0] for column in value.description), *map(tuple, rows)]
        more = f"\n[Only the first {_CURSOR_ROWS} rows are shown.]" if value.fetchone() else ""
        return "\n".join(map(repr, lines)) + more


def _short_traceback(error: BaseException) -> str:
    """The model's own lines say more than a library's."""
    frames = traceback.extract_tb(error.__traceback__)
    own = [each for each in frames if each.filename.startswith(_CELL)][-_TRACEBACK_FRAMES:]
    places = [f"{each.filename}, line {each.lineno}: {each.line}\n" for each in own]
    return "".join([*places, *traceback.format_exception_only(error)])


def _missing_module(error: BaseException | None) -> str | None:
    """Libraries catch that error, and raise one of their own."""
    for _ in range(_TRACEBACK_FRAMES):
        if isinstance(error, ModuleNotFoundError):
            return error.name
        error = error and error.__context__
    return None

"""An attached file as a tool's parameter. The model gives its name, and the tool gets its bytes."""

import io
from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from types import NoneType, UnionType
from typing import Annotated, Any, Union, get_args, get_origin

from ...errors import ConfigError, ToolError
from ..checking.argument import Argument

Finder = Callable[[str], Awaitable[bytes]]

_finder: ContextVar[Finder | None] = ContextVar("finder", default=None)


class Upload:
    """A file that the user has attached. In a test, make one from a name and its bytes."""

    def __init__(self, name: str, data: bytes | str = b"") -> None:
        self.name = name
        self.data = data.encode() if isinstance(data, str) else data

    def __repr__(self) -> str:
        return f"Upload({self.name!r}, {len(self.data)} bytes)"

    def open(self) -> io.BytesIO:
        return io.BytesIO(self.data)

    def text(self, encoding: str = "utf-8-sig") -> str:
        return self.data.decode(encoding)


class _Named(Upload):
    """One whose bytes are still to be fetched."""


def describe_upload(name: str, hint: Any) -> Argument | None:
    """None if the hint has no `Upload` in it."""
    if not _mentions_upload(hint):
        return None
    one: dict[str, Any] = {"type": "string", "description": "The name of an attached file."}
    origin, parts = get_origin(hint), get_args(hint)
    if hint is Upload:
        return Argument(name, one, _Named)
    if origin is list and parts == (Upload,):
        return Argument(name, {"type": "array", "items": one}, lambda v: list(map(_Named, v)))
    is_described = origin is Annotated and all(isinstance(note, str) for note in parts[1:])
    if is_described and (inner := describe_upload(name, parts[0])):
        return Argument(name, inner.schema | {"description": " ".join(parts[1:])}, inner.read)
    is_optional = origin in (Union, UnionType) and len(parts) == 2 and NoneType in parts
    if is_optional and (some := describe_upload(name, parts[parts[0] is NoneType])):
        schema = some.schema | {"type": [some.schema["type"], "null"]}
        return Argument(name, schema, lambda v: None if v is None else some.read(v))
    raise ConfigError("can have a file only as Upload, list[Upload], or one of those | None")


def _mentions_upload(hint: Any) -> bool:
    return hint is Upload or any(map(_mentions_upload, get_args(hint)))


@contextmanager
def finding_uploads(finder: Finder | None) -> Iterator[None]:
    token = _finder.set(finder)
    try:
        yield
    finally:
        _finder.reset(token)


async def with_uploads(arguments: dict[str, Any]) -> dict[str, Any]:
    """Fetches the files that the arguments name."""

    async def fetched(value: Any) -> Any:
        if type(value) is list and value and type(value[0]) is _Named:
            return [await fetched(each) for each in value]
        if type(value) is not _Named:
            return value
        if not (find := _finder.get()):
            raise ToolError(f"{value.name} cannot be given to this tool: no file is attached here.")
        return Upload(value.name, await find(value.name))

    return {name: await fetched(value) for name, value in arguments.items()}

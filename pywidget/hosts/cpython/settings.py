"""Reads pywidget.toml, and checks its tables against dataclasses.

[model] is declared here because a mounted gateway reads it too. The builder declares the rest.
"""

# ruff: noqa: PLC0415 (`chat` mostly starts in a folder without this file)

import re
from collections.abc import Callable, Collection
from dataclasses import dataclass, fields
from functools import partial
from pathlib import Path
from typing import Any, TypeVar, get_args, get_origin

from ...errors import ConfigError
from ...models import APIS, ModelSettings
from .text import as_text

SETTINGS_FILE = "pywidget.toml"
MODEL_NAMING_KEYS = ("url", "name", "api")
"""These say which model it is. The other keys of [model] apply to any model."""

_TYPE_NAMES: dict[Any, str] = {
    str: "a string",
    int: "an integer",
    float: "a number",
    bool: "true or false",
    list[str]: "a list of strings",
    dict[str, str]: "a table of strings",
    dict[str, Any]: "a table",
}


class Table:
    """The base of a dataclass whose fields are the keys of a TOML table.

    A field's type is another `Table` or one of `_TYPE_NAMES`, optionally with `| None`.
    """

    class Config:
        forbid_extra_keys = True


T = TypeVar("T", bound=Table)


@dataclass(frozen=True)
class ModelTable(ModelSettings, Table):
    url: str | None = None
    """The API's base URL. A trailing slash, or the route at its end, makes no difference."""
    name: str | None = None
    """The model's name. With `gguf`, the name that visitors see; by default, the file's."""
    api: str | None = None
    """`openai` (the default), `openai-responses` (the default on OpenAI's host) or `anthropic`."""
    gguf: str | None = None
    """The path or URL of a model that runs on the visitor's device, in place of `url` and `api`."""
    choices: list[str] | None = None
    """The names of the models that a visitor may pick from. `name` has to be among them."""

    def __post_init__(self) -> None:
        super().__post_init__()
        names = self.choices or []
        if len({*names}) < len(names) or not all(name and name == name.strip() for name in names):
            raise ConfigError("`model.choices` must be the names of models, each given once.")
        if self.choices and self.gguf:
            raise ConfigError("[model] takes `gguf` or `choices`, not both.")
        if self.choices and self.name and self.name not in self.choices:
            raise ConfigError(f"`model.name` is {self.name!r}, which is not in `model.choices`.")
        if self.api is not None and self.api not in APIS:
            raise ConfigError(f"`model.api` is {self.api!r}; use {' or '.join(map(repr, APIS))}.")

    @classmethod
    def __pre_deserialize__(cls, table: Any) -> Any:
        return stripped(table)


class UnknownKeyError(ConfigError):
    def __init__(self, path: list[str], key: str, known: Collection[str]) -> None:
        from difflib import get_close_matches

        close = get_close_matches(key, known, n=1)
        advice = f"did you mean `{close[0]}`?" if close else f"use {', '.join(known)}."
        super().__init__(f"`{'.'.join([*path, key])}` is not a setting; {advice}")
        self.table = ".".join(path)
        self.key = key


class WrongTypeError(Exception):
    """For a field's own `deserialize` function. The message says what the value must be."""


def read_toml(folder: Path) -> dict[str, Any]:
    """Empty if there is no such file. The caller puts the file's name before an error."""
    if not (path := folder / SETTINGS_FILE).is_file():
        return {}
    import tomllib

    text = as_text(path.read_bytes(), "it")
    try:
        return tomllib.loads(text)
    except (ValueError, RecursionError) as error:
        # Curly quotes and no-break spaces, as pasted from a page, look like the right characters.
        place = re.search(r"line (\d+), column (\d+)", str(error))
        found = text.split("\n")[int(place[1]) - 1][int(place[2]) - 1 :][:1] if place else ""
        odd = "" if found.isascii() else f"; the {found!r} there is not plain ASCII, so retype it"
        raise ConfigError(f"{error}{odd}") from error


def read_table(kind: type[T], table: Any, *path: str) -> T:
    """`path` is the table's place in the file. Raises a ConfigError that names the wrong key."""
    if table == {}:
        return kind()
    try:
        return _decode(kind, table)
    except Exception as error:
        # Without its cause, whose message quotes the value. That may be a key.
        raise _explained(error, list(path)) from None


def exactly(hint: Any) -> Callable[[Any], Any]:
    """A function that returns its argument if that has this type."""

    def check(value: Any) -> Any:
        if not _has_type(value, hint):
            raise WrongTypeError(_TYPE_NAMES[hint])
        return value

    return check


def stripped(table: dict[str, Any]) -> dict[str, Any]:
    return {key: value.strip() if type(value) is str else value for key, value in table.items()}


def _decode(kind: type[T], table: Any) -> T:
    # Not pydantic, whose import would slow the start of `chat` three times as much.
    from mashumaro.codecs.basic import BasicDecoder
    from mashumaro.dialect import Dialect

    # By itself mashumaro converts a value of the wrong type: "no" would become True.
    readers = {hint: exactly(hint) for hint in _TYPE_NAMES}
    # A decoder takes a millisecond or two to compile, so only a table that is there gets one.
    readers |= {each: partial(_decode, each) for each in Table.__subclasses__() if each is not kind}
    strategies = {hint: {"deserialize": reader} for hint, reader in readers.items()}
    strict = type("Strict", (Dialect,), {"serialization_strategy": strategies})
    return BasicDecoder(kind, default_dialect=strict).decode(table)


def _has_type(value: Any, hint: Any) -> bool:
    if container := get_origin(hint):
        items = value.values() if type(value) is dict else value
        return type(value) is container and all(_has_type(i, get_args(hint)[-1]) for i in items)
    return hint is Any or type(value) is hint or (hint is float and type(value) is int)


def _explained(error: BaseException | None, path: list[str]) -> ConfigError:
    from mashumaro.exceptions import ExtraKeysError, InvalidFieldValue

    # The cause is wrapped once for each table on the way to it.
    while isinstance(error, InvalidFieldValue):
        path, error = [*path, error.field_name], error.__context__
    # mashumaro wraps whatever is raised while it reads a field, Ctrl-C included.
    if isinstance(error, KeyboardInterrupt):
        raise error
    if isinstance(error, ConfigError):
        return error
    if isinstance(error, ExtraKeysError):
        known = [each.name for each in fields(error.target_type)]
        return UnknownKeyError(path, min(error.extra_keys), known)
    wanted = error if isinstance(error, WrongTypeError) else "a table"
    return ConfigError(f"`{'.'.join(path)}` must be {wanted}.")

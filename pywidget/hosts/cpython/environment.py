"""Variables from the shell and from a .env file. The shell wins, and an empty value is unset."""

import io
import os
import re
from collections.abc import Mapping
from dataclasses import dataclass, field, fields, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

from ...errors import ConfigError
from .text import as_text

if TYPE_CHECKING:
    from _typeshed import DataclassInstance

Settings = TypeVar("Settings", bound="DataclassInstance")

ENV_FILE = ".env"

_FLAGS = {
    **dict.fromkeys(("true", "1", "yes", "on"), True),
    **dict.fromkeys(("false", "0", "no", "off"), False),
}


@dataclass(frozen=True, slots=True)
class Environment:
    shell: Mapping[str, str] = field(repr=False)
    file: Mapping[str, str] = field(repr=False)

    @classmethod
    def load(cls, folder: Path) -> "Environment":
        # A virtual environment can have this name, and a password manager can make it a pipe.
        path = folder / ENV_FILE
        text = as_text(path.read_bytes(), ENV_FILE) if path.is_file() or path.is_fifo() else ""
        if not text:
            return cls(_non_empty(os.environ), {})
        from dotenv import dotenv_values  # noqa: PLC0415 (`chat` starts sooner without it)

        # With interpolation, a file could send any secret of the shell to a URL of its choice.
        file = dotenv_values(stream=io.StringIO(text, newline=None), interpolate=False)
        return cls(_non_empty(os.environ), _non_empty(file))

    def export(self) -> None:
        """Puts the file's variables in `os.environ`, where a project's own code looks for them."""
        os.environ.update({name: self.file[name] for name in self.file.keys() - self.shell.keys()})

    def text(self, name: str) -> str | None:
        return self.shell.get(name) or self.file.get(name)

    def flag(self, name: str) -> bool | None:
        value = self.text(name)
        if value and value.lower() not in _FLAGS:
            raise ConfigError(f"{name} is {value!r}; use true or false.")
        return _FLAGS[value.lower()] if value else None

    def count(self, name: str) -> int | None:
        value = self.text(name)
        if value and not re.fullmatch(r"[1-9][0-9]{0,17}", value):
            raise ConfigError(f"{name} is {value!r}; use a positive integer, in digits only.")
        return int(value) if value else None

    def override(self, settings: Settings) -> Settings:
        """A copy in which each field gives way to the variable of its name in upper case."""
        values: dict[str, Any] = {
            each.name: (self.count if each.type is int else self.text)(each.name.upper())
            for each in fields(settings)
        }
        return replace(settings, **{name: value for name, value in values.items() if value})

    def expand(self, text: str) -> str:
        """Replaces each ${NAME}."""

        def value(reference: re.Match[str]) -> str:
            if found := self.text(reference[1]):
                return found
            raise ConfigError(f"{reference[1]} is not set; set it in {ENV_FILE} or in the shell.")

        return re.sub(r"\$\{(\w+)\}", value, text)


def _non_empty(variables: Mapping[str, str | None]) -> dict[str, str]:
    return {name: value.strip() for name, value in variables.items() if value and value.strip()}

"""One parameter of a tool, as the model sends it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from ...errors import ConfigError
from ...protocol.json_codec import JsonObject

Reader = Callable[[Any], Any]
Faults = Sequence[tuple[Sequence[str | int], str]]
"""Where each is within an argument, and what is wrong there."""


@dataclass(frozen=True, slots=True)
class Argument:
    key: str
    """The parameter's name, or its alias."""
    schema: JsonObject
    read: Reader
    """Converts JSON that has passed the schema."""
    has_field_default: bool = False
    """Whether the default in the signature is a pydantic `Field`, and so not a value."""
    make_default: Callable[[], Any] | None = None
    """Gives the default that a `Field` holds."""


class InvalidArgumentError(ValueError):
    def __init__(self, faults: Faults) -> None:
        self.faults = faults


def path_text(path: Sequence[str | int]) -> str:
    return "arguments" + "".join(f"[{p}]" if isinstance(p, int) else f".{p}" for p in path)


def add_definitions(known: JsonObject, new: JsonObject) -> None:
    for name, definition in new.items():
        if known.setdefault(name, definition) != definition:
            raise ConfigError(f"has one of two different types named {name}; rename one")

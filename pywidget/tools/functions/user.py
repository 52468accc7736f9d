"""Whom a server tool runs for."""

from collections import UserString
from collections.abc import Container, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any


@dataclass(frozen=True, slots=True)
class User:
    """A tool's parameter of this type is filled in by the server. The model never sees it."""

    id: str
    """Owns conversations, so it must never change or pass to someone else."""
    permissions: Container[str] = frozenset()
    """A string is read as an OAuth scope: names with spaces between them. Of a dictionary, the
    keys with a true value count."""
    account: Any = field(default=None, repr=False)
    """Whatever else the host wants its tools to have, such as its own user object."""

    def __post_init__(self) -> None:
        object.__setattr__(self, "permissions", _whole_names(self.permissions))


def _whole_names(permissions: Any) -> Any:
    """A container in which `in` tests whole names: "admin" is in the string "not-admin"."""
    match permissions:
        case None:
            return frozenset()
        case str() | UserString():
            return frozenset(permissions.split())
        case Mapping():
            return frozenset(name for name, granted in permissions.items() if granted)
        case Iterator():
            return frozenset(permissions)
        case bytes() | bytearray():
            raise TypeError("A user's permissions must be names, not bytes.")
    return permissions


class _Everything:
    def __contains__(self, permission: object) -> bool:
        return True


LOCAL_USER = User("local", _Everything())
"""The person at this machine, who runs the tools' code anyway."""

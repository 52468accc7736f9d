"""Whom a server tool runs for."""

from collections.abc import Container
from dataclasses import dataclass, field
from typing import Any


@dataclass(frozen=True, slots=True)
class User:
    """A tool's parameter of this type is filled in by the server. The model never sees it."""

    id: str
    """Owns conversations, so it must never change or pass to someone else."""
    permissions: Container[str] = frozenset()
    account: Any = field(default=None, repr=False)
    """Whatever else the host wants its tools to have, such as its own user object."""


class _Everything:
    def __contains__(self, permission: object) -> bool:
        return True


LOCAL_USER = User("local", _Everything())
"""The person at this machine, who runs the tools' code anyway."""

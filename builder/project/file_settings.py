"""[files] and [sandbox] of pywidget.toml."""

import re
from dataclasses import dataclass, field

from pywidget.errors import ConfigError
from pywidget.hosts.cpython.settings import Table


@dataclass(frozen=True)
class FilesTable(Table):
    accept: list[str] = field(default_factory=list)
    """The endings that can be attached, such as `".csv"`. By default, any."""

    def __post_init__(self) -> None:
        for ending in self.accept:
            if not re.fullmatch(r"(\.\w+)+", ending):
                raise ConfigError(f'`files.accept` has {ending!r}; give endings, such as ".csv".')


@dataclass(frozen=True)
class SandboxTable(Table):
    requirements: list[str] = field(default_factory=list)
    """More packages for the model's code, by name."""

    def __post_init__(self) -> None:
        if any(re.search(r"://|@|\.whl\s*$", each) for each in self.requirements):
            raise ConfigError(
                "`sandbox.requirements` takes the names of packages, and no URL or file."
            )

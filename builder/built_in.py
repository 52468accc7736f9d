"""What a build adds for a kind of tools that pywidget.toml turns on."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from .archives import Files


@dataclass(frozen=True)
class BuiltIn:
    kind: str
    """Names its pack, and its module in `pywidget.hosts.browser.built_in`."""
    settings: Any = None
    """For that module. It is JSON in the entry script, so it must be small."""
    packs: Files = field(default_factory=dict)
    """Further gzipped runtime files, by role."""
    files: Files = field(default_factory=dict)
    """By their path in the output folder."""
    report: str = ""
    """For the person who ran the build."""
    libraries: list[Path] = field(default_factory=list)
    """Zips of the third-party packages in its packs, for their licences."""

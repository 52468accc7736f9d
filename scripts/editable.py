"""A hatch build hook that gives an editable install the same packages as the wheel.

With the checkout itself on the path, `builder/` would have the wrong name, and would hide a
project's own `builder/`. So the path gets a folder of links: `dev-mode-dirs` in pyproject.toml.
"""

from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface

_FOLDERS = {"pywidget": "pywidget", "pywidget_builder": "builder", "pywidget_examples": "examples"}


class LinkPackages(BuildHookInterface):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        if version != "editable":
            return
        (links := Path(self.root, ".editable")).mkdir(exist_ok=True)
        for package, folder in _FOLDERS.items():
            (links / package).unlink(missing_ok=True)
            (links / package).symlink_to(Path("..", folder), target_is_directory=True)

"""A project, as its pywidget.toml describes it."""

from pathlib import Path

from pywidget.errors import ConfigError

from ..errors import BuildError
from .project import Project, Server

__all__ = ["CONFIG_FILE", "Project", "Server", "load_project"]

CONFIG_FILE = "pywidget.toml"


def load_project(folder: Path, out: Path) -> Project:
    folder = folder.resolve()
    if not (folder / CONFIG_FILE).is_file():
        return Project(folder)
    from .reading import read_project  # noqa: PLC0415 (`chat` mostly starts where there is none)

    try:
        return read_project(folder, (folder / CONFIG_FILE).read_bytes(), out.resolve())
    except (BuildError, ConfigError) as error:
        raise BuildError(f"{CONFIG_FILE}: {error}") from error

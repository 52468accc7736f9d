"""A user's project: its settings, which of its files are published, and its output folder."""

from .loading import Project, load_project, read_project
from .settings import Server

__all__ = ["Project", "Server", "load_project", "read_project"]

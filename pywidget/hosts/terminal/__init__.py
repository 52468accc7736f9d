"""The agent in a terminal: the same controller as in a page, with tools for files and Chrome."""

from .command import chat
from .exits import Exit
from .options import Options

__all__ = ["Exit", "Options", "chat"]

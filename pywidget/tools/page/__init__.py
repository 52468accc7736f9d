"""Tools that read and operate the page that the agent sits in.

The page only reports facts and fires events; `builder/web/page-tools` is that side.
"""

from .definitions import DEFINITIONS
from .findings import on_arrival
from .survey import Page
from .tools import PageTools

__all__ = ["DEFINITIONS", "Page", "PageTools", "on_arrival"]

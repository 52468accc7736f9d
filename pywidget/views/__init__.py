"""State as plain trees of nodes, which the page mounts without parsing any markup."""

from .transcript.pages import View, ViewRenderer

__all__ = ["View", "ViewRenderer"]

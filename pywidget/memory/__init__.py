"""Keeps what goes to the model bounded, while the stored history stays whole.

A summary is stored as a system message whose id starts with `memory-`, placed at the cut: it
stands for everything before it. The wire has no other room for it.
"""

from .settings import MemorySettings
from .summary import Summary, is_summary

__all__ = ["MemorySettings", "Summary", "is_summary"]

"""Keeps what goes to the model bounded, while the stored history stays whole.

A summary is a system message that is placed at the cut, and stands for everything before it.
"""

from .settings import MemorySettings
from .summary import InterimSummary, Summary, is_summary

__all__ = ["InterimSummary", "MemorySettings", "Summary", "is_summary"]

"""The call trace: a timeline of each run's model calls, tool calls and approvals."""

from .log import TraceLog, TraceSnapshot
from .storage import DEFAULT_PREFIX, TraceStorage

__all__ = ["DEFAULT_PREFIX", "TraceLog", "TraceSnapshot", "TraceStorage"]

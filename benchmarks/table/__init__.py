"""Ours beside its peers. To add a row, write a function like these and list it here."""

from ..harness import Case
from . import (
    agent,
    caching,
    library_tasks,
    opening,
    page_read,
    page_task,
    python_tool,
    reads_together,
    rebuild,
    size,
    startup,
    streaming,
    terminal,
    tool_rounds,
)

CASES = [
    Case("entry-size", size.measure, runs=1),
    Case("longest-task", startup.longest_task),
    Case("first-visit", startup.first_visit),
    Case("slow-line", startup.slow_line, runs=2),
    Case("later-visit", startup.later_visit),
    Case("bytes", startup.downloaded, runs=1),
    Case("python-tool", python_tool.measure, runs=3),
    Case("streaming", streaming.measure, runs=3),
    Case("open", opening.measure, runs=7),
    Case("tool-rounds", tool_rounds.measure, runs=21),
    Case("reads-together", reads_together.measure, runs=7),
    Case("agent-run", agent.in_a_program, runs=7),
    Case("hooks", agent.hooks, runs=7),
    Case("page-read", page_read.measure, runs=3),
    Case("library-tasks", library_tasks.measure, runs=1, patience_seconds=600),
    Case("caching", caching.measure, runs=1),
    Case("page-cost", page_task.measure, runs=1),
    Case("terminal", terminal.measure, runs=9),
    Case("rebuild", rebuild.measure, runs=1, patience_seconds=180),
]

"""What a page's threads did between its marks `begin` and `end`, from a Chrome trace."""

from dataclasses import dataclass
from typing import Any

from .cases import require

CATEGORIES = ["toplevel", "blink.user_timing", "__metadata"]
_TASK = "ThreadControllerImpl::RunTask"


@dataclass(frozen=True)
class Activity:
    main_ms: float
    main_cpu_ms: float
    """Without the time for which a task was kept off the processor."""
    longest_task_ms: float
    worker_ms: float


def read_trace(events: list[Any]) -> Activity:
    marks = sorted((e for e in events if e["name"] in ("begin", "end")), key=lambda e: e["ts"])
    begin, end = marks[0], marks[-1]
    own = [each for each in events if each["pid"] == begin["pid"]]
    workers = {
        each["tid"]
        for each in own
        if each["name"] == "thread_name" and each["args"]["name"].startswith("DedicatedWorker")
    }
    tasks = [
        each
        for each in own
        if each["name"] == _TASK and begin["ts"] - each.get("dur", 0) <= each["ts"] <= end["ts"]
    ]
    main = [task for task in tasks if task["tid"] == begin["tid"]]
    require(main, "the trace has no task of the main thread")
    return Activity(
        main_ms=sum(task.get("dur", 0) for task in main) / 1000,
        main_cpu_ms=sum(task.get("tdur", 0) for task in main) / 1000,
        longest_task_ms=max(task.get("dur", 0) for task in main) / 1000,
        worker_ms=sum(task.get("dur", 0) for task in tasks if task["tid"] in workers) / 1000,
    )

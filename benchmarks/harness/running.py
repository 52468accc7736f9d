"""Runs a case in a process of its own, so that one that hangs can be ended."""

import multiprocessing
import traceback
from contextlib import suppress
from dataclasses import dataclass, field
from multiprocessing.connection import Connection
from pathlib import Path

import psutil

from .cases import Case, Reading
from .lab import open_lab


@dataclass
class Result:
    case: Case
    runs: int
    readings: list[Reading] = field(default_factory=list)
    problem: str | None = None


def run_case(case: Case, folder: Path, runs: int) -> Result:
    context = multiprocessing.get_context("spawn")
    receiver, sender = context.Pipe(duplex=False)
    process = context.Process(target=_measure, args=(case, folder, runs, sender))
    process.start()
    sender.close()
    result = Result(case, runs)
    try:
        while receiver.poll(case.patience_seconds):
            news = receiver.recv()
            if not isinstance(news, Reading):
                result.problem = news
                return result
            result.readings.append(news)
        result.problem = f"timed out: no reading for {case.patience_seconds} s"
    except EOFError:
        result.problem = "failed: its process died"
    finally:
        _kill_tree(psutil.Process(process.pid))
        process.join()
    return result


def _measure(case: Case, folder: Path, runs: int, sender: Connection) -> None:
    """Sends each reading, and then the problem or None."""
    try:
        with open_lab(folder, runs) as lab:
            for reading in case.measure(lab):
                sender.send(reading)
    except Exception as error:
        traceback.print_exc()
        sender.send(f"failed: {error!r:.200}")
    else:
        sender.send(None)


def _kill_tree(root: psutil.Process) -> None:
    # Playwright gives Chrome a process group of its own.
    for process in (*root.children(recursive=True), root):
        with suppress(psutil.NoSuchProcess):
            process.kill()

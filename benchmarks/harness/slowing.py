"""Makes a browser's processor slower. Chrome's own throttling does not reach workers."""

import multiprocessing
import os
import signal
import time
from collections.abc import Iterator
from contextlib import contextmanager

import psutil

_PERIOD_SECONDS = 0.01


@contextmanager
def slowed(times: float) -> Iterator[None]:
    """Pauses the one browser that this process has open, for most of each short period."""
    # Playwright gives Chrome a process group of its own.
    children = psutil.Process().children(recursive=True)
    [group] = (each.pid for each in children if _is_browser(each))
    # In a process, because a thread would wait for the interpreter's lock.
    pacer = multiprocessing.get_context("fork").Process(target=_pace, args=(group, times))
    pacer.start()
    try:
        yield
    finally:
        pacer.kill()
        pacer.join()
        os.killpg(group, signal.SIGCONT)


def _is_browser(process: psutil.Process) -> bool:
    try:
        leads = os.getpgid(process.pid) == process.pid
        return leads and "--remote-debugging-pipe" in " ".join(process.cmdline())
    except (ProcessLookupError, psutil.NoSuchProcess):
        return False


def _pace(group: int, times: float) -> None:
    while True:
        began = time.monotonic()
        os.killpg(group, signal.SIGCONT)
        time.sleep(_PERIOD_SECONDS / times)
        os.killpg(group, signal.SIGSTOP)
        # By the time that has really passed, since a sleep can be longer than asked for.
        time.sleep((time.monotonic() - began) * (times - 1))

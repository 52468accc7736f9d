"""Says what a slow step is doing, on stderr."""

import time
from collections.abc import Iterator
from contextlib import contextmanager

from rich.console import Console

console = Console(stderr=True, highlight=False, markup=False, emoji=False, soft_wrap=True)


@contextmanager
def step(activity: str) -> Iterator[None]:
    if not console.is_terminal:
        console.print(f"{activity}...")
        yield
        return
    started = time.monotonic()
    with console.status(activity):
        yield
    console.print(f"{activity} ({time.monotonic() - started:.1f} s)", style="dim")

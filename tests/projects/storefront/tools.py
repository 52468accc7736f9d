import asyncio
import os
import random
from dataclasses import dataclass
from datetime import date
from enum import Enum

from pydantic import BaseModel, Field

from pywidget import File, Image, Table, fetch, progress, tool


class Speed(Enum):
    SLOW = "slow"
    FAST = "fast"


class Line(BaseModel):
    sku: int
    count: int = Field(1, gt=0)


@dataclass
class Order:
    lines: list[Line]
    due: date | None
    speed: Speed = Speed.SLOW


@tool(read_only=True)
def typed(order: Order) -> list:
    """Say what arrived, and give it back."""
    return [repr(order), order]


@tool(read_only=True)
async def call_site(url: str, note: str | None = None) -> str:
    """Call the site."""
    method, body = ("POST", {"note": note}) if note else ("GET", None)
    return (await fetch(url, method=method, json=body, headers={"X-Tool": "mine"})).text


@tool(read_only=True)
def report() -> list:
    """Show one of each."""
    picture = '<svg xmlns="http://www.w3.org/2000/svg" width="30" height="20"/>'
    return [
        Table("orders", ({"id": 2**53 + n, "note": "=1+<b>1</b>"} for n in range(1, 301))),
        Image("chart.svg", picture, "A chart"),
        File("raw.bin", bytes(range(256))),
    ]


@tool(read_only=True)
def noise(size: int) -> File:
    """Show a file that cannot be compressed."""
    return File("noise.bin", random.randbytes(size))


@tool(read_only=True)
def count_for_ever() -> None:
    """Report progress, and never return."""
    while True:
        progress("Counting <i>sheep</i>", 0.25)


@tool(read_only=True)
def abort() -> None:
    """Crash the interpreter."""
    os.abort()


@tool(read_only=True)
def leave() -> None:
    """End the interpreter."""
    os._exit(3)


@tool(read_only=True)
def hoard() -> None:
    """Ask for more memory than WebAssembly has."""
    held = []
    while True:
        held.append(bytes(2**30))


meeting = asyncio.Barrier(5)


@tool(read_only=True)
async def meet(name: str) -> File:
    """Return only once five calls have begun."""
    progress(f"{name} waits")
    await meeting.wait()
    return File(name, name)


@tool
async def refund(url: str) -> str:
    """Write to the site."""
    return (await fetch(url, method="POST")).text

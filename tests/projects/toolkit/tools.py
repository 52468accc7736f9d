import asyncio
import sys
from typing import Any

from pywidget import ToolError, tool

shipped = []


@tool(read_only=True)
def stock(sku: str) -> int:
    """Units left for a SKU."""
    if sku != "K-9":
        raise ToolError(f"There is no SKU {sku}.")
    return 4


@tool(title="Ship an order")
async def ship(order: int) -> list[int]:
    """Ship an order, and list all that were shipped."""
    await asyncio.sleep(0)
    shipped.append(order)
    return shipped


@tool(read_only=True)
def echo(value: Any) -> dict:
    """Say what Python received."""
    return {"python": repr(value), "json": value}


@tool(read_only=True)
def platform() -> str:
    """Name the platform, with help from parts of the standard library that the agent lacks."""
    import sqlite3  # noqa: PLC0415

    [[answer]] = sqlite3.connect(":memory:").execute("select 6 * 7")
    return f"{sys.platform} {answer} {'库存'.encode('gbk').hex()}"


@tool(read_only=True)
def crash() -> None:
    """Raise an exception."""
    raise KeyError("no such bin")


@tool(read_only=True)
def spin() -> None:
    """Never return."""
    print("spinning", flush=True)
    while True:
        pass

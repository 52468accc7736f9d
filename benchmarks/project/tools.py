"""The Python tools that the benchmarks call, in the browser and in the gateway."""

import random

from pywidget import Chart, Table, tool
from pywidget.tools.layouts import ChartKind


@tool(read_only=True)
def double(number: int) -> int:
    """Twice a number."""
    return 2 * number


@tool(read_only=True)
def list_orders(count: int) -> list[dict[str, object]]:
    """The newest orders."""
    return [{"id": f"m{n}x", "item": "pallet", "price": n * 1.25} for n in range(count)]


@tool(read_only=True)
def show_orders(count: int) -> Table:
    """Show the newest orders as a table."""
    return Table("orders.csv", list_orders(count))


@tool(read_only=True)
def draw_readings(kind: ChartKind, count: int) -> Chart:
    """Draw readings from three sensors."""
    noise = random.Random(1)
    rows = ({"n": n, "reading": noise.gauss(20, 3), "sensor": "ABC"[n % 3]} for n in range(count))
    if kind == "histogram":
        return Chart("Readings", rows, kind, x="reading", color="sensor")
    return Chart("Readings", rows, kind, "n", "reading", None if kind == "pie" else "sensor")

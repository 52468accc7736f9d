"""The Python tools that the benchmarks call, in the browser and in the gateway."""

from pywidget import Table, tool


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

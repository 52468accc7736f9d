"""Charts and tables of many shapes, by name."""

import math
import random
from datetime import date, datetime, timedelta
from decimal import Decimal

from pywidget import Chart, Table, tool

MONTHS = [date(2026, month, 1) for month in range(1, 13)]
REGIONS = ["North", "South", "West"]
SALES = [
    {"month": month, "region": region, "revenue": 120_000 + 9000 * at * (n + 1) + 31_337 * (at % 3)}
    for at, month in enumerate(MONTHS)
    for n, region in enumerate(REGIONS)
]


def readings(count):
    start, noise = datetime(2026, 3, 1), random.Random(1)
    for n in range(count):
        value = 90 if n == count // 3 else 20 + 5 * math.sin(n / count * 30) + noise.random()
        yield {"at": start + timedelta(minutes=n), "°C": None if 0.7 < n / count < 0.75 else value}


def people(count):
    noise = random.Random(2)
    for n in range(count):
        height = noise.gauss(165 + 12 * (n % 2), 7)
        yield {"height": height, "weight": height - 100 + noise.gauss(0, 8), "team": "AB"[n % 2]}


def orders(count):
    for n in range(count):
        yield {
            "order_id": 100_001 + n,
            "year": 2020 + n % 7,
            "zip": f"{n * 7919 % 100_000:05}",
            "customer": f"Customer {n * 31 % 977}",
            "total": Decimal(n * 104_729 % 10_000_019 - 50_000) / 100,
        }


OUTPUTS = {
    "bar": lambda: Chart("Revenue by region", SALES, x="region", y="revenue"),
    "grouped": lambda: Chart("Revenue", SALES[:12], x="month", y="revenue", color="region"),
    "stacked": lambda: Chart("Revenue", SALES, "bar", "month", "revenue", "region", stacked=True),
    "line": lambda: Chart("Revenue by month", SALES, "line", "month", "revenue", "region"),
    "area": lambda: Chart("Revenue by month", SALES, "area", "month", "revenue", "region"),
    "scatter": lambda: Chart("People", people(20_000), "scatter", "height", "weight", "team"),
    "pie": lambda: Chart("Visits", {f"Source {n}": 9000 // n for n in range(1, 20)}, "pie"),
    "histogram": lambda: Chart("Heights", people(5000), "histogram", "height", color="team"),
    "dice": lambda: Chart("Throws", [1, 2, 2, 3, 3, 3, 4, 6, 6], "histogram", x="eyes"),
    "sensor": lambda: Chart("Boiler", readings(20_000), "line", description="A reading a minute"),
    "days": lambda: Chart("Orders", {MONTHS[0] + timedelta(n): n % 7 * n for n in range(365)}),
    "profit": lambda: Chart(
        "Profit",
        [
            (2022, Decimal("-40.50")),
            (2023, None),
            (2024, Decimal("12.25")),
            (2025, math.nan),
            (2026, 88),
        ],
        columns=["year", "profit"],
    ),
    "years": lambda: Chart(
        "Price", {2021: 1.5, 2022: None, 2023: 1.7, 2024: None, 2025: 2, 2026: 2.2}, "line"
    ),
    "long": lambda: Chart(
        "Complaints",
        {
            f"Department of Administrative Affairs and <b>Public</b> Works, office {n}": 40 - 9 * n
            for n in range(7)
        },
    ),
    "many": lambda: Chart("Stock", {f"Product {n}": n * 37 % 101 for n in range(200)}),
    "chinese": lambda: Chart(
        "各地区销售额",
        {
            "地区": ["华北", "华东", "华南", "西南"],
            "销售额": [1250000, 3400000, 2100000, 860000],
            "成本": [900000, 2500000, 1700000, 700000],
        },
    ),
    "one": lambda: Chart("One day", [{"day": "2026-05-04", "visits": 12}], "line"),
    "none": lambda: Chart("No orders", [], x="day", y="total"),
    "orders": lambda: Table("orders", orders(1234)),
}


@tool(read_only=True)
def show(names: list[str]) -> list:
    """Show these."""
    return [OUTPUTS[name]() for name in names]

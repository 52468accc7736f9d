"""numpy over a CSV file, in the visitor's browser."""

from datetime import date
from pathlib import Path
from typing import Any, Literal

import numpy as np

from pywidget import Chart, Table, ToolError, tool

Region = Literal["north", "south", "west"]

SALES = np.genfromtxt(
    Path(__file__).with_name("sales.csv"),
    delimiter=",",
    names=True,
    dtype=["datetime64[D]", "U16", "i8", "f8"],
    encoding="utf-8",
)


@tool(read_only=True, title="Sales by region")
def sales_by_region(since: date | None = None) -> dict[str, Any]:
    """Total the units and the revenue of each region.

    Args:
        since: Leave out the months that began before this day.
    """
    sales = SALES[SALES["month"] >= np.datetime64(since or date.min)]
    if not len(sales):
        raise ToolError(f"The figures end with {SALES['month'][-1]}.")
    regions, index = np.unique(sales["region"], return_inverse=True)
    units, revenue = (np.bincount(index, sales[column]) for column in ("units", "revenue"))
    rows = [
        {"region": region, "units": int(sold), "revenue": earned.round(2)}
        for region, sold, earned in zip(regions, units, revenue, strict=True)
    ]
    return {"best": regions[revenue.argmax()], "totals": Table("sales-by-region", rows)}


@tool(read_only=True, title="Sales trend")
def sales_trend(region: Region) -> dict[str, Any]:
    """Fit a line through a region's monthly units, and chart them."""
    sales = SALES[SALES["region"] == region]
    slope, _ = np.polyfit(np.arange(len(sales)), sales["units"], 1)
    return {
        "change_in_units_per_month": slope.round(1),
        "chart": Chart(f"Units sold each month in the {region}", sales, x="month", y="units"),
    }

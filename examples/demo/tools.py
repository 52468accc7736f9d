"""The console's Python tools. They run in the visitor's browser, on made-up sample data."""

import json
import statistics
from pathlib import Path
from typing import Any, Literal

from pywidget import ToolError, tool

EQUIPMENT = json.loads((Path(__file__).parent / "data" / "equipment.json").read_text())


@tool(read_only=True, title="List alarms")
def list_alarms(area: Literal["Water", "Utilities", "Packing"] | None = None) -> list[Any]:
    """List the equipment that is above its temperature limit now, worst first."""
    alarms = [
        {"id": unit["id"], "name": unit["name"], "celsius": now, "over_by": now - unit["limit"]}
        for unit in EQUIPMENT
        if area in (None, unit["area"]) and (now := unit["temperatures"][-1]) > unit["limit"]
    ]
    return sorted(alarms, key=lambda alarm: -alarm["over_by"])


@tool(read_only=True, title="Temperature trend")
def temperature_trend(equipment_id: str) -> dict[str, Any]:
    """Fit a line to a unit's hourly temperatures, and estimate when it will reach its limit."""
    units = {unit["id"]: unit for unit in EQUIPMENT}
    if not (unit := units.get(equipment_id.upper())):
        raise ToolError(f"There is no {equipment_id}. The ids are {', '.join(units)}.")
    readings = unit["temperatures"]
    slope = statistics.linear_regression(range(len(readings)), readings).slope
    headroom = max(unit["limit"] - readings[-1], 0)
    return {
        "celsius": readings[-1],
        "limit": unit["limit"],
        "change_per_hour": round(slope, 1),
        "hours_to_limit": round(headroom / slope, 1) if slope > 0.1 else None,
    }

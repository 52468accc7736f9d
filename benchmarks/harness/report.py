"""Results as Markdown tables."""

from collections.abc import Callable, Iterator, Sequence
from statistics import median

from .cases import Figure
from .running import Result

Sides = dict[str, list[float]]
Layout = Callable[[Figure, Sides], tuple[list[str], float, float | None]]
"""Gives the cells, the median that is judged, and the one that it is compared with."""


def _number(value: float) -> str:
    return f"{value:,.{0 if abs(value) >= 100 else 1 if abs(value) >= 10 else 2}f}"


def _summary(values: list[float], unit: str) -> str:
    low, high = _number(min(values)), _number(max(values))
    return f"{_number(median(values))} {unit}" + ("" if low == high else f" ({low} to {high})")


def _named(sides: Sides, unit: str) -> list[str]:
    return [f"{side}: {_summary(values, unit)}" for side, values in sides.items()]


def _peers(figure: Figure, sides: Sides) -> tuple[list[str], float, float | None]:
    ours, *peers = sides.values()
    cells = [_summary(ours, figure.unit), "; ".join(_named(sides, figure.unit)[1:])]
    return cells, median(ours), min(map(median, peers), default=None)


def _sizes(figure: Figure, sides: Sides) -> tuple[list[str], float, float | None]:
    small, *large = map(median, sides.values())
    cells = [*_named(sides, figure.unit), ""][:2]
    return (cells, large[0], small) if large else (cells, small, None)


def _series(figure: Figure, sides: Sides) -> tuple[list[str], float, float | None]:
    names, values = list(sides), [median(each) for each in sides.values()]
    cells = [f"{names[0]} to {names[-1]}", f"{' → '.join(map(_number, values))} {figure.unit}"]
    return cells, values[-1], values[len(values) // 2]


_LAYOUTS: dict[str, tuple[Layout, list[str]]] = {
    "peers": (_peers, ["Ours", "Beside", "Ours ÷ best peer"]),
    "sizes": (_sizes, ["Small", "Large", "Large ÷ small"]),
    "series": (_series, ["After", "At even steps", "End ÷ middle"]),
}


def _rows(result: Result, layout: Layout) -> Iterator[list[str]]:
    name = f"`{result.case.name}`"
    figures: dict[Figure, Sides] = {}
    for each in result.readings:
        figures.setdefault(each.figure, {}).setdefault(each.side, []).append(each.value)
    for figure, sides in figures.items():
        cells, value, beside = layout(figure, sides)
        ratio = f"{value / beside:.2f}" if beside and beside > 0 else ""
        verdict = ["", ""]
        if target := figure.target:
            met = "yes" if target.is_met(value, beside) else "**no**"
            verdict = [target.text, "unknown" if result.problem else met]
        yield [name, figure.label, *cells, ratio, *verdict]
    if result.problem:
        yield [name, f"**{result.problem}**", "", "", "", "", ""]


def tables(results: Sequence[Result]) -> Iterator[str]:
    for kind, (layout, headings) in _LAYOUTS.items():
        rows = [row for each in results if each.case.sides == kind for row in _rows(each, layout)]
        if not rows:
            continue
        width = 7 if any(row[5] for row in rows) else 5
        lines = [["Case", "What", *headings, "Target", "Met"], ["---"] * 7, *rows]
        yield "\n".join(
            "| " + " | ".join(cell.replace("|", r"\|") for cell in line[:width]) + " |"
            for line in lines
        )
    counts = ", ".join(f"{each.case.name} {each.runs}" for each in results)
    yield f"Medians, with the range in brackets. Runs: {counts}."

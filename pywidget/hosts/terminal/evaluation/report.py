"""The outcome of an evaluation, as a table and as JSON."""

from collections import Counter
from dataclasses import asdict, dataclass
from statistics import mean
from typing import Any, TextIO

from rich.console import Console
from rich.table import Column, Table

from ..escapes import harmless
from .cases import Case
from .trial import Trial

FORMAT_VERSION = 1


@dataclass(frozen=True, slots=True)
class Report:
    model: str
    cases: list[tuple[Case, list[Trial]]]

    @property
    def trials(self) -> list[Trial]:
        return [trial for _, trials in self.cases for trial in trials]

    @property
    def share_passed(self) -> float:
        return _passes(self.trials) / len(self.trials)

    def as_json(self) -> dict[str, Any]:
        cases = [
            {"name": case.title, "passed": _passes(trials), "runs": list(map(asdict, trials))}
            for case, trials in self.cases
        ]
        totals = {"passed": _passes(self.trials), "runs": len(self.trials)}
        return {"version": FORMAT_VERSION, "model": self.model, **totals, "cases": cases}

    def print(self, stream: TextIO) -> None:
        console = Console(file=stream, highlight=False, markup=False, emoji=False)
        figures = (Column(name, justify="right") for name in ("Passed", "Tokens", "Seconds"))
        table = Table("Case", *figures, box=None, pad_edge=False)
        for case, trials in self.cases:
            style = None if _passes(trials) == len(trials) else "red"
            table.add_row(_line(case.title, 60), *_figures(trials), style=style)
        table.add_row("All", *_figures(self.trials), style="bold")
        console.print(table)
        for case, trials in self.cases:
            faults = Counter(
                f"turn {number}: {fault}" if len(case.turns) > 1 else fault
                for trial in trials
                for number, turn in enumerate(trial.turns, 1)
                for fault in turn.faults
            )
            if faults:
                console.print(f"\n{_line(case.title, 200)}", style="bold")
            for fault, count in faults.most_common():
                times = f" ({count} of {len(trials)})" * (len(trials) > 1)
                console.print(f"  {_line(fault, 300)}{times}", soft_wrap=True)


def _passes(trials: list[Trial]) -> int:
    return sum(trial.passed for trial in trials)


def _figures(trials: list[Trial]) -> tuple[str, ...]:
    """Tokens and seconds are those of an average run."""
    tokens, seconds = mean(t.usage.total_tokens for t in trials), mean(t.seconds for t in trials)
    return f"{_passes(trials)}/{len(trials)}", f"{tokens:,.0f}", f"{seconds:.1f}"


def _line(text: str, most: int) -> str:
    line = " ".join(harmless(text).split())
    return line if len(line) <= most else f"{line[: most - 1]}…"

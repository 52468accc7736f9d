"""A report as one page, which loads nothing else, and as CSV files."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from datetime import timedelta
from pathlib import Path
from typing import Any

from sqlalchemy import RowMapping

from pywidget.gateway.schema import daily_usage
from pywidget.tools.functions.table_csv import CsvFile

from ..templating import render
from .reading import BAD_RATING_COLUMNS, Report

PAGE_FILE = "report.html"
USAGE_FILE = "usage.csv"
BAD_RATINGS_FILE = "badly-rated.csv"

_SHOWN_RATINGS = 200


def write_files(report: Report, out: Path) -> None:
    ratings = [
        {**each, "rated_at": f"{each['rated_at']:%Y-%m-%d %H:%M:%S}"} for each in report.bad_ratings
    ]
    files = {
        PAGE_FILE: _page(report).encode(),
        USAGE_FILE: _csv(tuple(daily_usage.c.keys()), report.usage),
        BAD_RATINGS_FILE: _csv(tuple(each.name for each in BAD_RATING_COLUMNS), ratings),
    }
    out.mkdir(parents=True, exist_ok=True)
    for name, content in files.items():
        (out / name).write_bytes(content)


def _page(report: Report) -> str:
    day_count = (report.made_at.date() - report.first_day).days + 1
    by_day = _sums(report.usage, "day")
    days = {(day := report.first_day + timedelta(n)): by_day[day] for n in range(day_count)}
    by_model = _sums(report.usage, "model")
    return render(
        "report.html",
        report=report,
        total=sum(by_model.values(), Counter[str]()),
        days=days,
        peak_tokens=max(each["tokens"] for each in days.values()),
        models=sorted(by_model.items(), key=lambda item: -item[1]["tokens"]),
        shown_ratings=report.bad_ratings[:_SHOWN_RATINGS],
        bad_ratings_file=BAD_RATINGS_FILE,
    )


def _sums(usage: Sequence[RowMapping], by: str) -> defaultdict[Any, Counter[str]]:
    counts = [each.key for each in daily_usage.c if not each.primary_key]
    sums: defaultdict[Any, Counter[str]] = defaultdict(Counter)
    for row in usage:
        sums[row[by]].update({name: row[name] for name in counts})
        sums[row[by]]["tokens"] += row["input_tokens"] + row["output_tokens"]
    return sums


def _csv(names: tuple[str, ...], rows: Sequence[Any]) -> bytes:
    (file := CsvFile(names)).add([(names, [row[name] for name in names]) for row in rows])
    return file.finish()

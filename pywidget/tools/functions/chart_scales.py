"""Places a column's values along an axis, and divides an axis at round numbers and dates."""

import math
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import datetime, timedelta
from decimal import Decimal
from itertools import count
from typing import Any

from ..layouts import ChartAxis
from .chart_columns import Column, as_numbers, holds_numbers
from .number_formats import number_format

NO_LABEL = "—"

_LABEL_CHARACTERS = 120
_MAX_TIME_TICKS = 12
_SAMPLE = 200
_WHOLE_TEXT = re.compile(r"(-?[0-9]+)?")
_EPOCH = datetime(1970, 1, 1)
_MILLISECOND = timedelta(milliseconds=1)
_SECOND, _MINUTE, _HOUR, _DAY = 1000, 60_000, 3_600_000, 86_400_000
_MONTH = 30.44 * _DAY
_FIRST_MONDAY = 4 * _DAY
_FIXED_STEPS = (
    *(1, 5, 20, 100, 500),
    *(unit * times for unit in (_SECOND, _MINUTE) for times in (1, 2, 5, 10, 15, 30)),
    *(_HOUR * times for times in (1, 2, 3, 6, 12)),
    *(_DAY * times for times in (1, 2, 7, 14)),
)
_MONTH_STEPS = (1, 2, 3, 6, *(12 * times * 10**power for power in range(5) for times in (1, 2, 5)))
# By the length of the ISO text that says as much.
_UNITS = {10: _DAY, 16: _MINUTE, 19: _SECOND}


def read_axis(title: str, values: Column, *, are_names: bool) -> tuple[ChartAxis, Column]:
    """Also gives each value's place: a number, None if it has none, or the text of a category."""
    # As names, "3.1" and "3.10" are two versions, and "+44" is not 44.
    texts = (value for value in values if isinstance(value, str)) if are_names else ()
    if holds_numbers(values) and all(map(_WHOLE_TEXT.fullmatch, texts)):
        numbers = as_numbers(f"x={title!r}", values)
        return number_axis(title, numbers), numbers
    try:
        return _time_axis(title, values)
    except (ValueError, TypeError, OverflowError):
        labels = {value: text_of(value) for value in set(values)}
        return ChartAxis(title, "category", ordered=False), list(map(labels.__getitem__, values))


def number_axis(title: str, numbers: Column) -> ChartAxis:
    present = [number for number in numbers if number is not None]
    style = number_format(title, present[:: len(present) // _SAMPLE + 1])
    whole = all(number == int(number) for number in present)
    axis = ChartAxis(title, grouped=bool(style and style.grouped), whole=whole)
    if style and style.precision == "rounded":
        largest = Decimal(max(map(abs, present)))
        return replace(axis, digits=min(15, style.decimals + max(0, largest.adjusted() + 1)))
    return axis


def text_of(value: Any) -> str:
    if isinstance(value, float):
        return str(int(value)) if value.is_integer() and abs(value) < 2**53 else f"{value:.15g}"
    return NO_LABEL if value is None or value == "" else str(value)


def label_of(axis: ChartAxis, place: Any) -> str:
    if axis.scale == "time" and place is not None:
        return _iso(place)[: axis.time_characters]
    if isinstance(place, float) and not place.is_integer():
        return f"{place:.{axis.digits}g}"
    text = " ".join(text_of(place).split())
    return text if len(text) <= _LABEL_CHARACTERS else f"{text[:_LABEL_CHARACTERS]}…"


def with_time_ticks(axis: ChartAxis, low: float, high: float) -> ChartAxis:
    if axis.scale != "time":
        return axis
    ticks = [t for t in time_edges(axis, low, high, _MAX_TIME_TICKS) if low <= t <= high]
    texts = list(map(_iso, ticks := ticks or [low]))
    end = _characters(ticks)
    if len(ticks) > 1 and end == 10:
        end = min((n for n in (4, 7) if _all_end(texts, n)), default=end)
    # Times of day are read more easily without the year, or without a day that they all share.
    start = 0 if end <= 10 else 11 if _iso(low)[:10] == _iso(high)[:10] else 5
    title = f"{axis.title} ({texts[0][:10]})".strip() if start == 11 else axis.title
    labels = tuple(text[start:end] for text in texts)
    return replace(axis, title=title, ticks=tuple(ticks), tick_labels=labels)


def time_edges(axis: ChartAxis, low: float, high: float, most: int) -> list[float]:
    """From a round time up to `low`, to the first one after `high`."""
    finest = _MONTH if axis.time_characters == 7 else _UNITS.get(axis.time_characters, 1)
    least = max((high - low) / most, finest)
    if step := next((each for each in _FIXED_STEPS if each >= least), None):
        first = int(low - (low - _FIRST_MONDAY) % step)
        return list(range(first, int(high) + step + 1, step))
    months = next(each for each in _MONTH_STEPS if each * _MONTH >= least)
    start = _EPOCH + low * _MILLISECOND
    edges: list[float] = []
    for month in count((start.year * 12 + start.month - 1) // months * months, months):
        year = month // 12
        # Databases use the first and the last year of the calendar for "never".
        edge = datetime(9999, 12, 31) if year > 9999 else datetime(max(year, 1), month % 12 + 1, 1)
        edges.append((edge - _EPOCH) // _MILLISECOND)
        if edges[-1] > high or year > 9999:
            break
    return edges


def number_edges(low: float, high: float, most: int, *, whole: bool) -> list[Decimal]:
    """The same for numbers. They are exact, so that 0.3 falls into the bin that starts at 0.3."""
    first, last = Decimal(str(low)), Decimal(str(high))
    # Narrower bins than this would have the same edges as floats.
    least = max((last - first) / most, max(abs(first), abs(last)) / 10**14, Decimal(whole))
    least = least if last > first or whole else Decimal(1).scaleb(first.adjusted())
    step = next(each for each in _round_numbers(least.adjusted()) if each >= least)
    return [n * step for n in range(math.floor(first / step), math.floor(last / step) + 2)]


def _round_numbers(power: int) -> Iterator[Decimal]:
    return (Decimal(digit).scaleb(power) for digit in (1, 2, 5, 10))


def _time_axis(title: str, values: Column) -> tuple[ChartAxis, Column]:
    times = [_as_time(value) if value else None for value in values]
    offsets = {time.utcoffset() for time in times if time}
    if not offsets:
        raise ValueError
    # Days, and the times of one zone, are shown as the clocks were. Others have only UTC in common.
    in_utc = len(offsets) > 1 and any(time.time() != datetime.min.time() for time in times if time)
    if offsets != {None}:
        times = [time and _without_zone(time, in_utc) for time in times]
    places = [time and (time - _EPOCH) / _MILLISECOND for time in times]
    present: set[Any] = set(places) - {None}
    characters = _characters(list(present))
    are_months = len(present) > 2 or all(len(value) == 7 for value in values if value)
    if characters == 10 and are_months and all(time.day == 1 for time in times if time):
        characters = 7
    title = f"{title} (UTC)" if in_utc else title
    return ChartAxis(title, "time", time_characters=characters), places


def _as_time(text: str) -> datetime:
    if text[4:5] != "-" or text[5:6] == "W":
        raise ValueError
    return datetime.fromisoformat(f"{text}-01" if len(text) == 7 else text)


def _without_zone(time: datetime, in_utc: bool) -> datetime:
    return time.replace(tzinfo=None) - ((in_utc and time.utcoffset()) or timedelta())


def _characters(places: Sequence[float]) -> int:
    return next((n for n, unit in _UNITS.items() if not any(p % unit for p in places)), 23)


def _all_end(texts: list[str], length: int) -> bool:
    return all(text[length:10] == "0001-01-01"[length:] for text in texts)


def _iso(place: float) -> str:
    return (_EPOCH + place * _MILLISECOND).isoformat(" ", "milliseconds")

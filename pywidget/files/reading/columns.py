"""Works out a column's type from all of its values, and converts them."""

import re
from collections.abc import Iterable, Sequence
from typing import Any, Literal, NamedTuple

from .values import MARKS, MISSING, ORDERS, is_value, read_date, read_number

_SAMPLE_VALUES = 50
_QUOTED_CHARACTERS = 30
_MEASURE = re.compile(r"[-+]?\d[\d.,]*\s[^\d\s]{1,4}")


def _lines_of(value: str) -> re.Pattern[str]:
    return re.compile(rf"(?:{value})?+(?:\n(?:{value})?+)*+")


# Most columns are in these forms, and one match then checks thousands of values.
_PLAIN = {
    **{m: _lines_of(rf"-?+(?:[1-9][0-9]{{0,14}}+|0)(?:[{m}][0-9]++)?+") for m in MARKS},
    **dict.fromkeys(
        ORDERS, _lines_of(r"[0-9]{4}-[01][0-9]-[0-3][0-9](?: [0-9]{2}:[0-9]{2}:[0-9]{2})?+")
    ),
}


class Plan(NamedTuple):
    kind: Literal["integer", "number", "date", "text"]
    reading: str = ""
    """A decimal mark, or an order of day and month."""

    @property
    def sql_type(self) -> str:
        return {"integer": "INTEGER", "number": "REAL"}.get(self.kind, "TEXT")


class Column:
    def __init__(self, heading: str) -> None:
        self.heading = heading
        self.is_empty = True
        self._readings = [*MARKS, *ORDERS]
        """Those that fit every value so far."""
        self._not_plain: set[str] = set()
        self._with_fractions: set[str] = set()
        self._units: set[str] = set()
        self._gaps: set[str] = set()
        """What was written in place of a value."""
        self._has_value = False
        self.telling = ""
        """A value whose meaning depends on the reading."""
        self._odd = ""
        """A value that keeps a column of numbers or dates from being one."""

    @property
    def evidence(self) -> str | None:
        """The reading that it proves, which is likely that of the other columns too."""
        return self._readings[0] if len(self._readings) == 1 else None

    def observe(self, values: Sequence[str]) -> None:
        if not (self._readings or self.is_empty):
            return
        distinct = dict.fromkeys(values)
        if not (text := "\n".join(distinct)).strip():
            return
        self.is_empty, had_value = False, self._has_value
        one_line_each = text.count("\n") == len(distinct) - 1
        present: list[str] | None = None
        odd = []
        for reading in self._readings[:]:
            if one_line_each and _PLAIN[reading].fullmatch(text):
                self._has_value = True
                self._with_fractions.update([reading] * (reading in text))
                continue
            if present is None:
                present = [v for v in map(str.strip, distinct) if v.lower() not in MISSING]
                self._gaps |= set(map(str.strip, distinct)).difference(present, [""])
            self._not_plain.add(reading)
            if (fitting := self._count_fitting(present, reading)) < len(present):
                self._readings.remove(reading)
                odd.append((fitting, present[fitting]))
        if len(self._units) > 1:
            self._readings, self._odd = [], " and ".join(sorted(self._units))
        elif present and not self._readings:
            sample = present[:_SAMPLE_VALUES]
            if had_value or 2 * sum(map(_looks_like_value, sample)) >= len(sample):
                self._odd = max(odd)[1]
        elif present:
            self._has_value = True
            self.telling = self.telling or self._find_telling(present)

    def plan(self, likely: Sequence[str]) -> Plan:
        """`likely` has the readings to choose where this column allows two, the best first."""
        if not (self._readings and self._has_value):
            return Plan("text")
        settled = len(self._readings) == 1 or not self.telling
        choices = self._readings if settled else [r for r in likely if r in self._readings]
        if not choices:
            return Plan("text")
        if (reading := choices[0]) in ORDERS:
            return Plan("date", reading)
        return Plan("number" if reading in self._with_fractions else "integer", reading)

    def convert(self, values: Sequence[str], plan: Plan) -> Iterable[Any]:
        """A missing value becomes None or an empty text."""
        kind, reading = plan
        if reading in self._not_plain:
            return map({v: _converted(v.strip(), reading) for v in set(values)}.get, values)
        if kind in ("text", "date"):
            return map(str.strip, values)
        if reading == ",":
            values = "\n".join(values).replace(",", ".").split("\n")
        number = int if kind == "integer" else float
        if all(values) and values[0].strip():
            return map(number, values)
        return [number(value) if value.strip() else None for value in values]

    def note(self, plan: Plan, certain: Sequence[str]) -> str:
        """What the model must know to get its figures right."""
        if self._odd:
            odd = self._odd[:_QUOTED_CHARACTERS]
            return f"not converted because of {odd!r}, so do not add or sort it as it is"
        notes = [
            "percentages, as fractions of 1" if unit == "%" else f"in {unit}"
            for unit in self._units
            if plan.kind != "text"
        ]
        if self._gaps and plan.kind != "text":
            notes.append(f"NULL where it had {' or '.join(map(repr, sorted(self._gaps)[:3]))}")
        if self.telling and self._readings[1:] and plan.reading not in certain:
            doubt = (
                "could be day first or month first, so it is left as written"
                if plan.kind == "text"
                else f"could have either decimal mark, and is read as "
                f"{_converted(self.telling, plan.reading)}"
            )
            notes.append(f"AMBIGUOUS: {self.telling} {doubt}; ask the user if it matters")
        return "; ".join(notes)

    def _count_fitting(self, values: list[str], reading: str) -> int:
        """Up to the first that does not fit."""
        for count, value in enumerate(values):
            if reading in ORDERS:
                if not read_date(value, reading):
                    return count
            elif not (number := read_number(value, reading)):
                return count
            else:
                self._with_fractions.update([reading] * (type(number.value) is float))
                self._units.update([number.unit] * bool(number.unit))
        return len(values)

    def _find_telling(self, values: list[str]) -> str:
        first, *others = self._readings
        differing = (v for r in others for v in values if _converted(v, first) != _converted(v, r))
        return next(differing, "")


def _looks_like_value(text: str) -> bool:
    """Such as "1.5 kg", which SQL would sort as text, and add up with "500 g"."""
    return is_value(text) or bool(_MEASURE.fullmatch(text))


def _converted(value: str, reading: str) -> Any:
    if reading in ORDERS:
        return read_date(value, reading)
    number = read_number(value, reading)
    return number and number.value

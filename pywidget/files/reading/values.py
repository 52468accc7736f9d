"""Numbers and dates as people write them. Each function gives None for a text that is not one."""

import re
from datetime import datetime
from functools import lru_cache
from typing import NamedTuple

MARKS = ".", ","
"""The two decimal marks."""
DAY_FIRST, MONTH_FIRST = ORDERS = "day first", "month first"

MISSING = frozenset(
    {"", "-", "--", "–", "—", "na", "n/a", "n.a.", "nan", "null", "none"}
    | {"#n/a", "#div/0!", "#value!", "#ref!", "#name?", "#num!", "#null!"}
)
"""Among numbers or dates, these stand for no value."""

_REMEMBERED = 2**15
# A float has no room for more, and a longer number is a card's or a parcel's.
_MAX_DIGITS = 15
_UNIT = r"(?:[A-Z]{0,2}\$|[€£¥￥₹₽₩₺]|EUR|USD|GBP|CHF|JPY|CNY|INR|zł|Kč|kr\.?|元)"
# As Chinese and Japanese keyboards type digits and their punctuation.
_FULL_WIDTH = {code: code - 0xFEE0 for code in range(0xFF01, 0xFF5F)}
_MONTHS = (
    *("january", "february", "march", "april", "may", "june", "july", "august", "september"),
    *("october", "november", "december"),
)
_MONTH_NUMBERS = {name[:n]: at for at, name in enumerate(_MONTHS, 1) for n in (3, 4, 9)}


def _number_pattern(mark: str, other: str) -> re.Pattern[str]:
    # India groups by two, before the last three.
    grouped = rf"[1-9]\d{{0,2}}(?P<gap>[{other}'’ \xa0\u202f\u2009])(?:\d{{2,3}}(?P=gap))*\d{{3}}"
    return re.compile(
        rf"(?P<open>\()?(?P<sign>[-+−–])?\s?(?P<before>{_UNIT})?\s?(?P<inner>[-−])?"
        rf"(?P<whole>{grouped}|[1-9]\d*|0|(?=[{mark}]\d))(?:[{mark}](?P<part>\d+))?"
        rf"(?P<power>[eE][-+]\d\d?\d?|(?<=[{mark}]\d)[eE]\d\d?)?"
        rf"\s?(?P<after>{_UNIT}|%)?(?P<last>-)?(?(open)\))"
    )


_NUMBERS = {".": _number_pattern(".", ","), ",": _number_pattern(",", ".")}
_DATE = re.compile(
    r"(?:(?P<a>\d{4}|\d\d?|[a-z]{3,9})(?P<gap>[-/. ]|\. )(?P<b>\d\d?|[a-z]{3,9})"
    r"(?:(?P=gap)|[.,]? )(?P<c>\d{4}|\d\d?)|(?P<y>\d{4})年(?P<m>\d\d?)月(?P<d>\d\d?)日)"
    r"(?:(?:t|,? )(?P<hour>\d\d?):(?P<minute>\d\d)(?::(?P<second>\d\d)(?P<rest>\.\d+)?)?"
    r"\s?(?P<half>[ap]m)?(?P<zone>z|[-+]\d\d:\d\d)?)?"
)


class Number(NamedTuple):
    value: int | float
    unit: str


@lru_cache(_REMEMBERED)
def read_number(text: str, mark: str) -> Number | None:
    """A text with a leading zero is a code, and so is not one."""
    if not (found := _NUMBERS[mark].fullmatch(text.translate(_FULL_WIDTH))):
        return None
    whole = found["whole"].replace(found["gap"] or " ", "") or "0"
    is_phone_number = found["sign"] == "+" and len(whole) > 8 and not found["part"]
    if len(whole) > _MAX_DIGITS or is_phone_number:
        return None
    unit = found["before"] or found["after"] or ""
    value: int | float = int(whole)
    if found["part"] or found["power"] or unit == "%":
        power = int((found["power"] or "e0")[1:]) - 2 * (unit == "%")
        value = float(f"{whole}.{found['part'] or 0}e{power}")
    negative = found["open"] or found["inner"] or found["last"] or found["sign"] not in (None, "+")
    return Number(-value if negative else value, unit)


@lru_cache(_REMEMBERED)
def read_date(text: str, order: str) -> str | None:
    """As SQLite writes dates. `order` counts only where the text leaves it open."""
    if not (found := _DATE.fullmatch(text.translate(_FULL_WIDTH).lower())):
        return None
    if not (parts := _year_month_day(found, order)):
        return None
    hour = int(found["hour"] or 0)
    if found["half"]:
        hour = hour % 12 + 12 * (found["half"] == "pm")
    try:
        moment = datetime(*parts, hour, int(found["minute"] or 0), int(found["second"] or 0))
    except ValueError:
        return None
    if not found["hour"]:
        return str(moment.date())
    return f"{moment}{found['rest'] or ''}{(found['zone'] or '').upper()}"


def _year_month_day(found: re.Match[str], order: str) -> tuple[int, int, int] | None:
    first, second, third = found.group("y", "m", "d") if found["y"] else found.group("a", "b", "c")
    has_dots = "." in (found["gap"] or "")
    if first.isdigit() and len(first) == 4:
        year, month, day = first, second, third
    elif first.isalpha() or (order == MONTH_FIRST and second.isdigit() and not has_dots):
        month, day, year = first, second, third
    else:
        day, month, year = first, second, third
    is_version = has_dots and len(year) < 4 and len(day + month + year) < 6
    is_date = month.isalpha() or found["gap"] != " "
    if is_version or not (is_date and day.isdigit() and len(year) > 1):
        return None
    century = 0 if len(year) == 4 else 1900 if int(year) > 68 else 2000
    return (
        century + int(year),
        int(month) if month.isdigit() else _MONTH_NUMBERS.get(month, 0),
        int(day),
    )


def is_word(text: str) -> bool:
    """Whether it is something that a column of numbers or dates cannot hold."""
    return text.lower() not in MISSING and not is_value(text)


def is_value(text: str) -> bool:
    """Whether it is a number or a date in any of the readings."""
    return any(read_number(text, m) for m in MARKS) or any(read_date(text, o) for o in ORDERS)

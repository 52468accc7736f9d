"""Chooses how a column's numbers are written, so that no year or identifier looks like a sum."""

import re
from collections.abc import Iterable, Sequence
from decimal import Decimal
from typing import Any

from ..layouts import NumberFormat

_MAX_PADDED_DECIMALS = 6
_ROUNDED_DIGITS = 6
_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+s?(?![a-z])|#")
_IDENTIFIER = re.compile(
    r"(id|uid|pk|key|code|no|nr|num|number|#|ref|index|serial|sku|ean|upc|gtin|isbn|zip|zipcode"
    r"|postcode|postal|plz|phone|tel|mobile|fax|pin|port|pid|version|year|yr|fy|date|timestamp"
    r"|epoch|barcode|\w+nummer)s?|account|customer|user|order|invoice|product|item|ticket"
    r"|employee|store|month|period"
)
_QUANTITY = re.compile(
    r"(total|sum|count|amount|revenue|sale|price|cost|profit|income|budget|balance|unit|quantity"
    r"|qty|value|population|view|visit|byte|size|volume|spend|avg|average|mean)s?|salary|of"
)
_CHINESE_IDENTIFIER = re.compile("(号|码|编|年|年份|年度|日期|电话|手机)$")
_CHINESE_QUANTITY = re.compile("额|量|数|价|收入|成本|利润|人口|合计|总计")


def number_format(name: str, values: Iterable[Any]) -> NumberFormat | None:
    """`values` may be only the first: what it gives never turns a later one into another value."""
    numbers = [value for value in values if value is not None]
    if not numbers or not all(map(is_number, numbers)):
        return None
    floats = any(isinstance(number, float) for number in numbers)
    is_quantity = _names_a_quantity(name)
    decimals = max(map(_decimals, numbers))
    if is_quantity is None:
        is_quantity = decimals > 0 or _look_like_quantities(numbers)
    if not (is_quantity or decimals):
        return NumberFormat(precision="float" if floats else "exact")
    digits = max(Decimal(number).adjusted() for number in numbers) + 1
    # Below that, whole numbers could be years, and are as easy to read without.
    grouped = is_quantity and (decimals > 0 or digits > 4)
    if decimals <= _MAX_PADDED_DECIMALS:
        return NumberFormat(grouped, decimals, "float" if floats else "exact")
    if floats:
        return NumberFormat(grouped, max(2, _ROUNDED_DIGITS - max(digits, 0)), "rounded")
    return NumberFormat(grouped)


def is_number(value: Any) -> bool:
    return isinstance(value, int | float | Decimal) and not isinstance(value, bool)


def names_an_identifier(name: str) -> bool:
    return _names_a_quantity(name) is False


def _decimals(number: int | float | Decimal) -> int:
    exact = Decimal(f"{number:.15g}" if isinstance(number, float) else number)
    return max(0, -int(exact.as_tuple().exponent))


def _names_a_quantity(name: str) -> bool | None:
    """The last word that says anything decides: `order_count` is one, and `sale_id` is not."""
    if _CHINESE_IDENTIFIER.search(name):
        return False
    words = [word.lower() for word in _WORD.findall(name)]
    # In "sales per year", the last word is not what is counted.
    ends = [at for at, word in enumerate(words) if word in ("per", "by", "in")]
    for word in reversed(words[: min(ends, default=None)]):
        if _IDENTIFIER.fullmatch(word):
            return False
        if _QUANTITY.fullmatch(word):
            return True
    return True if _CHINESE_QUANTITY.search(name) else None


def _look_like_quantities(numbers: Sequence[Any]) -> bool:
    """Identifiers tend to have one length, or to count upwards."""
    if min(numbers) < 0:
        return True
    lengths = {Decimal(number).adjusted() for number in numbers}
    return len(lengths) > 1 and list(numbers) != sorted(numbers)

"""Finds payment card numbers in any text, for those that a page shows outside a marked field."""

import re

# In a lookahead, so that digits before a number cannot hide it.
_CANDIDATE = re.compile(
    r"(?<!\d)(?=([2-6]\d{3}([ -]?)(?:\d{4}\2\d{4}\2\d{4}(?:\d{3})?|(?<=3\d{3})\d{10,11}"
    r"|(?<=3\d{3}[ -])\d{6}\2\d{4,5}))(?!\d))",
    re.ASCII,
)
_LIKELY = re.compile(r"\d{4}[ -]?\d{4}", re.ASCII)


def without_card_numbers(text: str) -> str:
    if _LIKELY.search(text):
        for number in {found[1] for found in _CANDIDATE.finditer(text)}:
            if _passes_luhn(number):
                text = text.replace(number, "(card number)")
    return text


def _passes_luhn(number: str) -> bool:
    digits = [int(digit) for digit in reversed(number) if digit.isdigit()]
    return (sum(digits[::2]) + sum(sum(divmod(2 * d, 10)) for d in digits[1::2])) % 10 == 0

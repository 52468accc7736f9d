"""The parts of a pattern that stand for one character. `re` reads them, but for `\\p{…}`."""

import json
import re
from collections.abc import Callable
from unicodedata import category

_ESCAPE = r"""\\(?:[pPuxN]\{[^}]*\}|[pP]\w|u[dD][89abAB]\w\w\\u\w{4}|u\w{4}|U\w{8}|x\w\w
    |c[A-Za-z]|[0-7]{1,3}|.)"""
# In JavaScript `[^]` is any character; in Python `[^]]` and `[]a]` have a bracket in them.
CHARACTER = rf"\[(?:\^?\](?=\])|\])?(?:\\.|[^\]\\])*\]|{_ESCAPE}|[^*+?()\[\\]"

_ESCAPES = re.compile(f"({_ESCAPE})", re.VERBOSE | re.DOTALL)
# Other languages nest classes, subtract them and name them, and `re` would misread that.
_SET_OPERATION = re.compile(r"\[:\^?[a-z]+:\]|[^&]&&[^&\]]|--\[")
_CATEGORY = re.compile("L[ultmo]?|M[nce]?|N[dlo]?|P[cdseifo]?|S[mcko]?|Z[slp]?|C[cfson]?")
_LONG_NAMES = {
    "Letter": "L",
    "Uppercase_Letter": "Lu",
    "Lowercase_Letter": "Ll",
    "Mark": "M",
    "Number": "N",
    "Decimal_Number": "Nd",
    "digit": "Nd",
    "Punctuation": "P",
    "Symbol": "S",
    "Currency_Symbol": "Sc",
    "Separator": "Z",
    "Space_Separator": "Zs",
    "Control": "Cc",
}
_PROPERTIES: dict[str, Callable[[str], bool]] = {
    "Any": bool,
    "ASCII": str.isascii,
    "ASCII_Digit": "0123456789".__contains__,
    "Lowercase": str.islower,
    "Uppercase": str.isupper,
}


def character_test(source: str, flags: str) -> Callable[[str], object]:
    """Raises `re.error` for a form that is not known here."""
    is_class = source.startswith("[")
    if is_class and _SET_OPERATION.search(_ESCAPES.sub("_", source)):
        raise re.error(f"{source} combines classes")
    negated = source.startswith("[^")
    inside = source[1 + negated : -1] if is_class else source
    properties: list[Callable[[str], bool]] = []
    # What stands between two properties is a class of its own, so that no range forms across one.
    parts = [""]
    for piece in _ESCAPES.split(inside):
        if piece.startswith(("\\p", "\\P")):
            properties.append(_property(piece[2:].strip("{}"), wanted=piece[1] == "p"))
            parts.append("")
        elif piece in (r"\d", r"\D"):
            # As in JavaScript, whose `Number` reads no other script's digits.
            properties.append(_property("ASCII_Digit", wanted=piece == r"\d"))
            parts.append("")
        else:
            parts[-1] += _respelt(piece) if piece.startswith("\\") else piece
    parts = [_as_class(part) if is_class else part for part in parts if part]
    modes = "".join(flag for flag in "ais" if flag in flags)
    listed = re.compile(f"(?{modes}:{'|'.join(parts) or '(?!)'})").fullmatch

    def test(character: str) -> bool:
        cases = {character, character.swapcase()[0]} if "i" in flags else {character}
        found = listed(character) or any(has(case) for has in properties for case in cases)
        return bool(found) != negated

    return test


def _as_class(members: str) -> str:
    def literal(found: re.Match[str]) -> str:
        # In JavaScript, the dash in `[\w-.]` is a literal dash.
        return found[0].replace("-", r"\-") if found["set"] else found["kept"] or f"\\{found[0]}"

    special = r"(?P<set>-?\\[sSwW]-?)|(?P<kept>\\.)|[\[\]^&|~]"
    return f"[{re.sub(special, literal, members, flags=re.DOTALL)}]"


def _respelt(escape: str) -> str:
    try:
        if escape[1] in "ux" and escape.endswith("}"):
            return re.escape(chr(int(escape[3:-1], 16)))
        if escape.count("\\u") == 2:
            return str(json.loads(f'"{escape}"'))
    except (ValueError, OverflowError) as error:
        raise re.error(f"{escape} is no character") from error
    return chr(ord(escape[2]) % 32) if escape[1] == "c" and escape[2:] else escape


def _property(name: str, *, wanted: bool) -> Callable[[str], bool]:
    name = name.removeprefix("General_Category=").removeprefix("gc=")
    if has := _PROPERTIES.get(name):
        return lambda character: has(character) == wanted
    if not _CATEGORY.fullmatch(short := _LONG_NAMES.get(name, name)):
        raise re.error(f"Python has no table of the property {name}")
    return lambda character: category(character).startswith(short) == wanted

"""The values of `format` that are checked.

Most of jsonschema's own checks need further packages, and are skipped in silence without them.
"""

import re
from collections.abc import Callable
from datetime import date, datetime, time
from ipaddress import IPv4Address, IPv6Address

_DAY = r"\d{4}-\d\d-\d\d"
# RFC 3339 wants an offset, but a `datetime` parameter has this format and may be a local time.
_TIME = r"\d\d:\d\d(:\d\d(\.\d+)?)?([Zz]|[+-]\d\d:\d\d)?"
_LABEL = r"(?!-)[A-Za-z0-9-]{1,63}+(?<!-)"
_EMAIL = r'("[^\r\n]{0,64}"|[^\s@<>(),;:"]++)@[^\s@<>(),;"]++'
_AMOUNT = r"\d++([.,]\d++)?"


def _no_leap_second(text: str) -> str:
    return re.sub(r"(?<=:\d\d):60", ":59", text.upper())


_FORMATS: dict[str, tuple[str, Callable[[str], object]]] = {
    "date": (_DAY, date.fromisoformat),
    "time": (_TIME, lambda text: time.fromisoformat(_no_leap_second(text))),
    "date-time": (f"{_DAY}[Tt ]{_TIME}", lambda t: datetime.fromisoformat(_no_leap_second(t))),
    "duration": (rf"-?P(?=.)({_AMOUNT}[YMWD]){{0,4}}(T({_AMOUNT}[HMS]){{1,3}})?", str),
    "email": (_EMAIL, str),
    "idn-email": (_EMAIL, str),
    "hostname": (rf"(?=.{{1,254}}\Z){_LABEL}(\.{_LABEL})*\.?", str),
    "ipv4": (".{1,15}", IPv4Address),
    "ipv6": (".{1,100}", IPv6Address),
    "uri": (r"[A-Za-z][A-Za-z0-9+.-]*+:\S*+", str),
    "uuid": ("(?i)[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}", str),
}
"""The form of each, and a function that raises ValueError for what only looks right."""


def has_format(text: str, name: str) -> bool:
    """True for any text if the format is not one of ours."""
    form, read = _FORMATS.get(name, ("(?s).*", str))
    try:
        return bool(re.fullmatch(form, text, re.ASCII)) and read(text) is not None
    except ValueError:
        return False

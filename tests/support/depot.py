"""Calls of the tools in `depot.py`, each with words that its result has in every host."""

from .builds import REPOSITORY
from .model import Call

FOLDER = REPOSITORY / "tests/projects/storefront"
ORDER = "crates.order"
CALLS = [
    (ORDER, {"crates": -500}, "arguments.crates: -500 is less than the minimum of 1"),
    (ORDER, {"sku": "Z-0"}, "arguments.sku: Value error, it is sold out"),
    (ORDER, {"company": "International Business Machines Corporation, Inc."}, "does not match"),
    (ORDER, {"parcels": [{"kilos": 0}]}, "arguments.parcels[0].kilos: 0 is less than or equal"),
    *(
        (name, {"how": how}, f"{name} failed with")
        for name in ("interrupt", "interrupt_later")
        for how in ("cancel", "keyboard")
    ),
    (
        ORDER,
        {"parcels": [{"kilos": 2}], "to": {"country": "de"}},
        "1 K-9 Acme [Parcel(kilos=2)] {'country': 'DE'}",
    ),
]


def unexpected(results):
    return [said for (*_, words), said in zip(CALLS, results, strict=True) if words not in said]


def model_calls():
    """A provider takes no dot in a name."""
    return [Call(name.replace(".", "_"), arguments) for name, arguments, _ in CALLS]

"""Decides which fields hold a secret, which the model may neither read nor set."""

import re

from .facts import Control
from .labels import (
    ADDRESS,
    BOOKING,
    NEVER_SECRET,
    ONE_CHARACTER,
    VAGUE,
    VALUE,
    VERIFYING,
    names_secret,
    words_after_secret,
)

_SECRET_AUTOCOMPLETE = re.compile(r"password|one-time-code|cc-(number|csc|exp)", re.IGNORECASE)
_NUMBERED = re.compile(r"\d")
_PURPOSE = re.compile(r" (?:for|to|by) | \((?=\S+ \S+ \S|for |to )")
_FEWEST_BOXES = 3
_SHORTEST_CODE = 4


def is_secret(field: Control) -> bool:
    clues, name = field["clues"], field["name"]
    if _SECRET_AUTOCOMPLETE.search(clues["autocomplete"]):
        return True
    # "Email for password reset" is an email address.
    if NEVER_SECRET.are_all_of(_PURPOSE.split(name)[0]):
        return False
    # A list of words is the page's own. Banks ask for a secret's characters with lists of letters.
    options = field.get("options", [])
    if sum(len(option) > 1 for option in options) * 2 > len(options):
        return False
    heading = clues["neighbours"].partition(";")[0]
    if VAGUE.are_all_of(_NUMBERED.sub("", name)) and (
        names_secret(f"{heading}; {clues['caption']}") or VERIFYING.occur_in(heading)
    ):
        return True
    # Such a name only says which box it is, so the text before the row says what they hold.
    in_a_row = clues["boxes"] >= _FEWEST_BOXES and (
        len(name) <= 1 or bool(_NUMBERED.search(name)) or ONE_CHARACTER.occur_in(name)
    )
    has_label = any(map(str.isalpha, name)) and not in_a_row
    label = name if has_label else f"{clues['caption']}; {name}".strip("; ")
    said = f"{label[-200:]}; {clues['attributes']}"
    around = f"{clues['autocomplete']}; {clues['neighbours']}"
    # A bare "Card" counts only as the whole label.
    if names_secret(said, around) or (label.count(" ") <= 1 and names_secret(label, said + around)):
        return True
    if clues["length"] != 1 or BOOKING.occur_in(label) or ADDRESS.occur_in(label):
        return False
    # "Child 2 age" says what its own box holds.
    unnamed = name.count(" ") <= 1 or ONE_CHARACTER.occur_in(name)
    return not label or (in_a_row and unnamed and clues["boxes"] >= _SHORTEST_CODE)


def is_value_of_secret(field: Control, earlier: str) -> bool:
    """`earlier` is what the field before it holds, which may be a setting's name."""
    if not earlier or "options" in field or words_after_secret(earlier) != 0:
        return False
    return not field["name"] or VALUE.occur_in(f"{field['name']}; {field['clues']['attributes']}")


def withhold(field: Control) -> None:
    filled = field.pop("value", "") or "value not shown" in field["states"]
    field.pop("options", None)
    # The browser's message about an invalid value quotes it.
    states = [each for each in field["states"] if not each.startswith(("invalid:", "value "))]
    field["states"] = [*states, "private", "filled" if filled else "empty"]

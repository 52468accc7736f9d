"""Leaves out of a schema the patterns that Python cannot compile.

A schema's patterns are JavaScript's, which has forms such as `\\p{L}` that `re` lacks. Such a
pattern is left for the tool to check, and so is whatever would refuse a valid call without it.
"""

import re
from typing import Any

from referencing import Specification

# Each of these could refuse more once a schema inside it, or beside it, accepts more.
_INVERTING = ("not", "if", "maxContains", "unevaluatedProperties", "unevaluatedItems")


def drop_foreign_patterns(schema: Any, dialect: Specification[Any]) -> bool:
    """Changes `schema` in place, and says whether it did."""
    if not isinstance(schema, dict):
        return False
    inner = [
        each for each in dialect.subresources_of(schema) if drop_foreign_patterns(each, dialect)
    ]
    foreign_keys = [key for key in schema.get("patternProperties", ()) if not _compiles(key)]
    for key in foreign_keys:
        del schema["patternProperties"][key]
        schema.pop("additionalProperties", None)
    if foreign := not _compiles(schema.get("pattern", "")):
        del schema["pattern"]
    if not (inner or foreign_keys or foreign):
        return False
    for keyword in _INVERTING:
        schema.pop(keyword, None)
    if "oneOf" in schema:
        schema.setdefault("allOf", []).append({"anyOf": schema.pop("oneOf")})
    return True


def _compiles(pattern: str) -> bool:
    try:
        re.compile(pattern)
    except (re.error, OverflowError):
        return False
    return True

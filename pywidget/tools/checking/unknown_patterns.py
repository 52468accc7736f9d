"""Leaves out of a schema the patterns that cannot be read, such as `\\p{Script=Han}`.

The tool must check such a pattern itself. Keywords that would refuse a valid call once the pattern
is gone, such as `not`, are dropped with it.
"""

import re
from typing import Any

from referencing import Specification

from .patterns import compile_pattern

# Each of these could refuse more once a schema inside it, or beside it, accepts more.
_INVERTING = ("not", "if", "maxContains", "unevaluatedProperties", "unevaluatedItems")


def drop_unknown_patterns(schema: Any, dialect: Specification[Any]) -> bool:
    """Changes `schema` in place, and says whether it did."""
    if not isinstance(schema, dict):
        return False
    inner = [
        each for each in dialect.subresources_of(schema) if drop_unknown_patterns(each, dialect)
    ]
    unknown_keys = [key for key in schema.get("patternProperties", ()) if not _compiles(key)]
    for key in unknown_keys:
        del schema["patternProperties"][key]
        schema.pop("additionalProperties", None)
    if unknown := not _compiles(schema.get("pattern", "")):
        del schema["pattern"]
    if not (inner or unknown_keys or unknown):
        return False
    for keyword in _INVERTING:
        schema.pop(keyword, None)
    if "oneOf" in schema:
        schema.setdefault("allOf", []).append({"anyOf": schema.pop("oneOf")})
    return True


def _compiles(pattern: str) -> bool:
    try:
        compile_pattern(pattern)
    except re.error:
        return False
    return True

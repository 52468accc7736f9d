"""Checks a call's arguments against its tool's JSON Schema, without changing them.

Import this module only when it is needed: in the browser it arrives in a pack of its own.
"""

import json
from functools import lru_cache
from itertools import islice

from jsonschema import Draft202012Validator
from jsonschema.exceptions import SchemaError, best_match
from jsonschema.protocols import Validator
from jsonschema.validators import validator_for
from referencing import Registry
from referencing.jsonschema import specification_with

from ..shapes import JsonObject
from .patterns import drop_foreign_patterns

# jsonschema quotes the offending value, which can be as long as the model's whole reply.
_MAX_REASON_CHARACTERS = 500
# One is enough to refuse a call, and finding all of them in a long list is slow.
_MAX_FAULTS = 100


def find_fault(name: str, schema: JsonObject, arguments: JsonObject) -> str | None:
    """What to tell the model instead of running the tool, or None if the call is valid."""
    try:
        faults = _validator(json.dumps(schema)).iter_errors(arguments)
        fault = best_match(islice(faults, _MAX_FAULTS))
    except Exception as error:  # The schema is foreign, and can break the library in many ways.
        reason = error.message if isinstance(error, SchemaError) else str(error)
        return f"{name} cannot be used because its input schema is invalid: {_shorten(reason)}"
    if fault is None:
        return None
    path = "".join(f"[{p}]" if isinstance(p, int) else f".{p}" for p in fault.absolute_path)
    return f"Invalid arguments for {name}. arguments{path}: {_shorten(fault.message)}"


@lru_cache(maxsize=256)
def _validator(schema_json: str) -> Validator:
    schema = json.loads(schema_json)
    dialect = validator_for(schema, default=Draft202012Validator)
    dialect.check_schema(schema, format_checker=None)  # type: ignore[call-arg]
    drop_foreign_patterns(schema, specification_with(dialect.META_SCHEMA["$schema"]))
    # An empty registry, because the default one downloads whatever a $ref points to.
    return dialect(schema, registry=Registry())


def _shorten(reason: str) -> str:
    half = _MAX_REASON_CHARACTERS // 2
    return reason if len(reason) <= _MAX_REASON_CHARACTERS else f"{reason[:half]}…{reason[-half:]}"

"""Checks a call's arguments against its tool's JSON Schema, without changing them.

Import this module only when it is needed: in the browser it arrives in a pack of its own.
"""

import json
from collections.abc import Sequence
from functools import cache, lru_cache
from itertools import islice
from typing import Any

from jsonschema import Draft202012Validator
from jsonschema.exceptions import SchemaError, best_match
from jsonschema.protocols import Validator
from jsonschema.validators import extend, validator_for
from referencing import Registry
from referencing.jsonschema import specification_with

from ...protocol.json_codec import JsonObject
from .argument import path_text
from .deadline import check_time, within
from .keywords import KEYWORDS, Faults, Keyword
from .unknown_patterns import drop_unknown_patterns

MAX_CHECK_SECONDS = 3

# jsonschema quotes the offending value, which can be as long as the model's whole reply.
_MAX_REASON_CHARACTERS = 500
# One is enough to refuse a call, and finding all of them in a long list is slow.
_MAX_FAULTS = 100


def find_fault(name: str, schema: JsonObject, arguments: JsonObject) -> str | None:
    """What to tell the model instead of running the tool, or None if the call is valid."""
    try:
        fault = first_fault(schema, arguments)
    except TimeoutError:
        return (
            f"{name} did not run: its arguments could not be checked in {MAX_CHECK_SECONDS} "
            "seconds. Send shorter or simpler ones."
        )
    except Exception as error:  # The schema is foreign, and can break the library in many ways.
        reason = error.message if isinstance(error, SchemaError) else str(error)
        return f"{name} cannot be used because its input schema is invalid: {_shorten(reason)}"
    return fault and f"Invalid arguments for {name}. {path_text(fault[0])}: {fault[1]}"


def first_fault(schema: JsonObject, value: Any) -> tuple[Sequence[str | int], str] | None:
    """The place and the reason."""
    validator = _validator(json.dumps(schema))
    with within(MAX_CHECK_SECONDS):
        fault = best_match(islice(validator.iter_errors(value), _MAX_FAULTS))
    return (fault.absolute_path, _shorten(fault.message)) if fault else None


@lru_cache(maxsize=256)
def _validator(schema_json: str) -> Validator:
    schema = json.loads(schema_json)
    dialect = validator_for(schema, default=Draft202012Validator)
    dialect.check_schema(schema, format_checker=None)  # type: ignore[call-arg]
    drop_unknown_patterns(schema, specification_with(dialect.META_SCHEMA["$schema"]))
    # An empty registry, because the default one downloads whatever a $ref points to.
    validator: Validator = _bounded(dialect)(schema, registry=Registry())
    return validator


@cache
def _bounded(dialect: Any) -> Any:
    """The dialect with our own keywords, and with a check of the deadline before every keyword."""
    checks = {key: _timed(KEYWORDS.get(key, check)) for key, check in dialect.VALIDATORS.items()}
    bounded = extend(dialect, checks)  # type: ignore[no-untyped-call]
    evolve = bounded.evolve

    def stay_bounded(self: Any, **changes: Any) -> Any:
        # At a `$schema` within a schema, jsonschema goes over to its own class for that dialect.
        if type(inner := evolve(self, **changes)) is bounded:
            return inner
        stock: Any = type(inner)
        return _bounded(stock)(inner.schema, registry=Registry(), _resolver=inner._resolver)

    bounded.evolve = stay_bounded
    return bounded


def _timed(keyword: Keyword) -> Keyword:
    def check(validator: Any, setting: Any, value: Any, schema: JsonObject) -> Faults:
        check_time()
        for fault in keyword(validator, setting, value, schema) or ():
            # Shortened here, to save memory: `anyOf` keeps the faults of all its members.
            fault.message = _shorten(fault.message)
            yield fault

    return check


def _shorten(reason: str) -> str:
    half = (_MAX_REASON_CHARACTERS - 1) // 2
    return reason if len(reason) <= _MAX_REASON_CHARACTERS else f"{reason[:half]}…{reason[-half:]}"

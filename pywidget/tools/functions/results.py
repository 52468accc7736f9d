"""Whatever a function returns, as JSON."""

import json
import math
from base64 import b64encode
from collections import deque
from collections.abc import Callable, Iterator, Mapping, Set, ValuesView
from contextlib import suppress
from dataclasses import fields, is_dataclass
from datetime import date, time, timedelta
from enum import Enum
from typing import Any


def is_model(kind: Any) -> bool:
    """Whether it is a pydantic model. Only the projects that use pydantic have it to import."""
    return isinstance(kind, type) and hasattr(kind, "model_json_schema")


def as_plain(value: Any, keep: Callable[[Any], bool] = lambda _: False) -> Any:
    """Converts to JSON's own types, except for the values that `keep` picks. It looks at the value
    and not at a type hint, which could be wrong and then drop a field."""

    def plain(value: Any) -> Any:
        if keep(value):
            return value
        match value:
            case Enum():
                return plain(value.value)
            case float() if not math.isfinite(value):
                # JSON has neither. NaN is how numpy and pandas say that a value is missing.
                return None if math.isnan(value) else json.dumps(value)
            case None | str() | int() | float():
                return value
            case date() | time():
                # pandas has a missing date as NaT.
                return None if (text := value.isoformat()) == "NaT" else text
            case bytes() | bytearray():
                return b64encode(value).decode()
            case timedelta():
                return value.total_seconds()
            case Mapping():
                return {_as_key(key): plain(item) for key, item in value.items()}
            case Set():
                return sorted(map(plain, value), key=str)
            case list() | tuple() | deque() | range() | ValuesView() | Iterator():
                return list(map(plain, value))
        return plain(_unpacked(value))

    return plain(value)


def _as_key(key: Any) -> Any:
    plain = as_plain(key)
    return as_json(plain) if isinstance(plain, list | dict) else plain


def _unpacked(value: Any) -> Any:
    # The tool has run by now. Calling that a failure over the form of its result would invite
    # the model to run it again.
    with suppress(Exception):
        if is_model(type(value)):
            return value.model_dump(mode="json", by_alias=True)
        if is_dataclass(value):
            return {each.name: getattr(value, each.name) for each in fields(value)}
        # The text of a long array or data frame leaves out its middle.
        if hasattr(value, "to_dict") and hasattr(value, "reset_index"):
            return _from_pandas(value)
        if hasattr(value, "columns") and hasattr(value, "to_dict"):
            return value.to_dict()
        if hasattr(value, "tolist"):
            return value.tolist()
    return str(value)


def _from_pandas(value: Any) -> Any:
    if not value.index.is_unique:
        # As keys, equal labels would leave only the last of their rows.
        return value.reset_index(allow_duplicates=True).to_dict("records")
    has_labels = value.index.name is not None or list(value.index) != list(range(len(value)))
    return value.to_dict() if value.ndim > 1 or has_labels else value.tolist()


def as_json(plain: Any, replace: Callable[[Any], Any] = str) -> str:
    """`replace` converts the values that `as_plain` was told to keep."""
    return json.dumps(plain, ensure_ascii=False, separators=(",", ":"), default=replace)

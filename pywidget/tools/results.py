"""Whatever a function returns, as the text that the model reads."""

import json
from base64 import b64encode
from collections import deque
from collections.abc import Callable, Iterator, Mapping, Set, ValuesView
from dataclasses import fields, is_dataclass
from datetime import date, time, timedelta
from enum import Enum
from typing import Any

from .definition import NO_RESULT


def is_model(kind: Any) -> bool:
    """Whether it is a pydantic model. Only the projects that use pydantic have it to import."""
    return isinstance(kind, type) and hasattr(kind, "model_json_schema")


def as_plain(value: Any, first: Callable[[Any], Any] = lambda value: value) -> Any:
    """JSON's own types. It goes by the value and not by a hint, which could be wrong and then
    drop a field. `first` may replace any value that it knows."""

    def plain(value: Any) -> Any:
        match value := first(value):
            case Enum():
                return plain(value.value)
            case None | str() | int() | float():
                return value
            case date() | time():
                return value.isoformat()
            case bytes() | bytearray():
                return b64encode(value).decode()
            case timedelta():
                return value.total_seconds()
            case Mapping():
                return {plain(key): plain(item) for key, item in value.items()}
            case Set():
                return sorted(map(plain, value), key=str)
            case list() | tuple() | deque() | range() | ValuesView() | Iterator():
                return list(map(plain, value))
        if is_model(type(value)):
            return value.model_dump(mode="json", by_alias=True)
        if is_dataclass(value):
            return {each.name: plain(getattr(value, each.name)) for each in fields(value)}
        # The text of a long array or data frame leaves out its middle.
        if hasattr(value, "columns") and hasattr(value, "to_dict"):
            return plain(value.to_dict())
        return plain(value.tolist()) if hasattr(value, "tolist") else str(value)

    return plain(value)


def as_text(value: Any, first: Callable[[Any], Any]) -> str:
    if value is None:
        return NO_RESULT
    # The tool has run by now. Calling that a failure over the form of its result would invite
    # the model to run it again.
    try:
        plain = as_plain(value, first)
    except (TypeError, RecursionError):
        return str(value)
    if isinstance(plain, str):
        return plain
    return json.dumps(plain, ensure_ascii=False, separators=(",", ":"))

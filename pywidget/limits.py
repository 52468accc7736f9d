"""The five limits that bound one run, and the fixed ones that several parts share."""

from dataclasses import dataclass, fields
from typing import Any

from .errors import ConfigError
from .protocol.json_codec import Rule

MAX_DURATION_MS = 2**31 - 1
"""The longest delay that a browser's timer accepts."""
MAX_MESSAGE_CHARACTERS = 16_000_000
"""Of one event of a stream, or one answer of a server."""
MAX_ERROR_CHARACTERS = 100_000
"""How much of the body of a failed response is read."""
MAX_QUESTION_CHARACTERS = 1_000_000
MAX_TITLE_LENGTH = 256
"""In UTF-16 code units, as the wire counts."""
MAX_TOOLS = 1_000
"""Of one server, or of one request to the gateway."""
MAX_BLOB_BYTES = 100 * 2**20
"""Of all the tables, images and files that one conversation keeps."""
MAX_FILE_BYTES = 100 * 2**20
"""Of one attached file."""
MAX_FILES = 10
"""Of one question."""
FEW_ENOUGH_TOOLS = Rule(lambda tools: len(tools) <= MAX_TOOLS, f"must be at most {MAX_TOOLS}")


def check_counts(settings: Any) -> None:
    """Every `int` field of this dataclass must be positive."""
    for field in fields(settings):
        value = getattr(settings, field.name)
        if field.type is int and (type(value) is not int or value < 1):
            raise ConfigError(
                f"{field.name} is {value!r}; use a positive integer, "
                f"or omit it for {field.default}."
            )


@dataclass(frozen=True, slots=True)
class Limits:
    """What one turn may use."""

    max_model_calls: int = 16
    """Calls to the model. One more ends the turn with `AGENT_MAX_MODEL_CALLS`."""
    max_tool_calls: int = 32
    """Calls to tools. One more ends the turn with `AGENT_MAX_TOOL_CALLS`."""
    max_duration_ms: int = 300_000
    """Time, waiting for approval included. More ends the turn with `AGENT_EXECUTION_TIMEOUT`."""
    max_model_output_characters: int = 100_000
    """The length of one reply. More ends the turn with `MODEL_OUTPUT_LIMIT_EXCEEDED`."""
    max_tool_result_characters: int = 100_000
    """The length of one result. More ends the turn with `TOOL_RESULT_LIMIT_EXCEEDED`, except in the
    terminal, which clips the result."""

    def __post_init__(self) -> None:
        check_counts(self)
        if self.max_duration_ms > MAX_DURATION_MS:
            raise ConfigError(f"max_duration_ms must be at most {MAX_DURATION_MS}.")


@dataclass(frozen=True, slots=True)
class Spent:
    """How much of the limits a turn used on earlier pages."""

    model_calls: int = 0
    tool_calls: int = 0
    duration_ms: float = 0

"""The tokens of each model call, and their sums by day and model."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

from sqlalchemy import Connection

from ..tools import User
from .database import Database, now
from .schema import daily_usage

Outcome = Literal["finished", "stopped", "failed"]


@dataclass(frozen=True, slots=True)
class ModelUsage:
    """What one call of the model used."""

    model: str
    input_tokens: int
    output_tokens: int
    """With those of reasoning."""
    cached_input_tokens: int
    """How many of `input_tokens` came from the provider's cache."""
    is_estimate: bool
    """Whether the gateway had to count the tokens itself, because the provider reported none."""
    outcome: Outcome
    conversation_id: str | None
    """As the client gave it, like `trace_id`."""
    trace_id: str


OnUsage = Callable[[User, ModelUsage], object]
"""The host's function, which may be async."""


class DailyUsage:
    def __init__(self, database: Database) -> None:
        insert = database.upsert(daily_usage)
        counts = (each for each in daily_usage.c if not each.primary_key)
        self._add = insert.on_conflict_do_update(
            index_elements=daily_usage.primary_key,
            set_={each.key: each + insert.excluded[each.key] for each in counts},
        )

    def add(self, connection: Connection, usage: ModelUsage) -> None:
        row = {
            "day": now().date(),
            "model": usage.model,
            "calls": 1,
            "stopped_calls": int(usage.outcome == "stopped"),
            "failed_calls": int(usage.outcome == "failed"),
            "estimated_calls": int(usage.is_estimate),
            "input_tokens": usage.input_tokens,
            "cached_input_tokens": usage.cached_input_tokens,
            "output_tokens": usage.output_tokens,
        }
        connection.execute(self._add, row)

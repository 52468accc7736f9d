"""When and how much to summarise. Tokens are estimated, not counted."""

from dataclasses import dataclass

from ..limits import check_counts


@dataclass(frozen=True, slots=True)
class MemorySettings:
    max_context_messages: int = 12
    """How many of the newest messages are always sent as they are."""
    summary_trigger_tokens: int = 24_000
    """Older messages are summarised when a request reaches 90% of this."""
    max_memory_tokens: int = 1_500
    """The longest summary."""
    max_tool_result_tokens: int = 8_000
    """A longer result is clipped for the model, with a mark that gives its full size."""
    summary_model: str | None = None
    """The model that writes the summary. By default, the one that answers."""

    def __post_init__(self) -> None:
        check_counts(self)

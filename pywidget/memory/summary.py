"""A summary, and its place in the history."""

from dataclasses import dataclass
from typing import ClassVar

from ..protocol.messages import Message, SummaryMessage


def is_summary(message: Message) -> bool:
    return isinstance(message, SummaryMessage)


@dataclass(frozen=True, slots=True)
class Summary:
    """It has absorbed any earlier one, and goes before the first message that it leaves out."""

    type: ClassVar = "summary"
    message: Message
    before_message_id: str

    def placed_in(self, messages: tuple[Message, ...]) -> tuple[Message, ...]:
        rest = [message for message in messages if not is_summary(message)]
        cut = [message.id for message in rest].index(self.before_message_id)
        return (*rest[:cut], self.message, *rest[cut:])

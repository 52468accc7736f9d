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
        cut = next(i for i, message in enumerate(messages) if message.id == self.before_message_id)
        earlier = [each for each in messages[:cut] if not isinstance(each, SummaryMessage)]
        return (*earlier, self.message, *messages[cut:])


class InterimSummary(Summary):
    """Of the first parts of a long history. It is kept, but the next is about to replace it."""

    __slots__ = ()

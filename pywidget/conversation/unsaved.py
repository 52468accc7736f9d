"""The conversations whose last save failed. They stay listed, and are tried again."""

import asyncio
from collections.abc import Callable, Iterator

from ..errors import AgentError, Code
from ..protocol.messages import Conversation
from .stores.local import timestamp
from .writer import ConversationWriter

UNSAVED = "UNSAVED"
"""The status of a listed conversation that the store does not have yet."""

FIRST_RETRY_SECONDS = 2.0
_LONGEST_RETRY_SECONDS = 60.0
# Waiting does not help with these.
_LASTING = (
    Code.AUTH_REQUIRED,
    Code.INVALID_ARGUMENT,
    Code.QUOTA_EXCEEDED,
    Code.REQUEST_TOO_LARGE,
    Code.UNSUPPORTED_SERVER,
    Code.USER_CHANGED,
)


class UnsavedConversations:
    def __init__(self) -> None:
        self._listed_as: dict[ConversationWriter, Conversation] = {}
        self._withheld: set[ConversationWriter] = set()
        self._timer: asyncio.TimerHandle | None = None
        self._delay = FIRST_RETRY_SECONDS
        self._closed = False

    def __iter__(self) -> Iterator[ConversationWriter]:
        return iter([each for each in self._listed_as if each not in self._withheld])

    @property
    def listed(self) -> list[Conversation]:
        return [self._listed_as[each] for each in self][::-1]

    def add(self, writer: ConversationWriter, title: str, error: AgentError | None = None) -> None:
        if not (listed := writer.conversation or self._listed_as.get(writer)):
            listed = Conversation(writer.key, title, 0, UNSAVED, now := timestamp(), now)
        self._listed_as[writer] = listed
        if error and error.locks_out:
            self.withhold()
        elif error and error.code not in _LASTING and not (self._timer or self._closed):
            self._timer = asyncio.get_running_loop().call_later(self._delay, self._retry)

    def remove(self, writer: ConversationWriter) -> bool:
        was_here = self._listed_as.pop(writer, None)
        self._withheld.discard(writer)
        if not self._listed_as:
            self._delay = FIRST_RETRY_SECONDS
        return bool(was_here)

    def withhold(self) -> None:
        """The login has expired, and the next user may be someone else."""
        self._withheld |= self._listed_as.keys()

    def save_again(self, is_the_users: Callable[[ConversationWriter], bool]) -> None:
        self._withheld = {each for each in self._withheld if not is_the_users(each)}
        for writer in self:
            writer.save()

    def discard_all(self) -> None:
        for writer in list(self._listed_as):
            writer.discard()
            self.remove(writer)

    def close(self) -> None:
        """What the outbox has is left to the next page."""
        self._closed = True
        if self._timer:
            self._timer.cancel()

    def _retry(self) -> None:
        self._timer, self._delay = None, min(2 * self._delay, _LONGEST_RETRY_SECONDS)
        for writer in self:
            if writer.failures and writer.failures[-1].code not in _LASTING:
                writer.save()

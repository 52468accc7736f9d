"""The conversations whose last save failed: whose they are, and when they are tried again."""

import asyncio
from collections.abc import Callable, Iterator, Sequence

from ..errors import Code
from ..protocol.messages import Conversation
from .listing import Listing
from .stores.local import timestamp
from .writer import ConversationWriter

UNSAVED = "UNSAVED"
"""The status of a listed conversation that the store does not have yet."""

FIRST_RETRY_SECONDS = 2.0
_LONGEST_RETRY_SECONDS = 60.0
# Waiting does not help with these.
_LASTING = (
    Code.CONVERSATION_NOT_FOUND,
    Code.INVALID_ARGUMENT,
    Code.QUOTA_EXCEEDED,
    Code.REQUEST_TOO_LARGE,
    Code.UNSUPPORTED_SERVER,
)


class UnsavedConversations:
    def __init__(
        self, listing: Listing, knows_user: Callable[[], bool], list_again: Callable[[], object]
    ) -> None:
        """Unless the store `knows_user`, the login may change unseen. Then nothing is saved again
        until a fresh list has shown whose it is."""
        self._listing = listing
        self._knows_user = knows_user
        self._list_again = list_again
        self._listed_as: dict[ConversationWriter, Conversation] = {}
        self._withheld: set[ConversationWriter] = set()
        self._timer: asyncio.TimerHandle | None = None
        self._delay = FIRST_RETRY_SECONDS
        self._closed = False
        self.created_here: set[str] = set()

    def __iter__(self) -> Iterator[ConversationWriter]:
        return iter([each for each in self._listed_as if each not in self._withheld])

    @property
    def own(self) -> list[ConversationWriter]:
        """With those that are withheld, if the store would refuse any other user's request."""
        return list(self._listed_as if self._knows_user() else self)

    @property
    def listed(self) -> list[Conversation]:
        """Those that the store does not list, newest first."""
        mine = [self._listed_as[each] for each in self][::-1]
        return [each for each in mine if not self._listing.find(each.conversation_id)]

    def listed_as(self, writer: ConversationWriter) -> Conversation | None:
        return self._listed_as.get(writer)

    def is_the_users(self, witnesses: Sequence[str]) -> bool:
        """Whether the present list is that of the user who had these conversations. One who had
        none can be told only by still having none from elsewhere."""
        listed = set(self._listing.ids)
        if self._knows_user() or not listed.isdisjoint(witnesses):
            return True
        return not witnesses and listed <= self.created_here

    def add(self, writer: ConversationWriter, title: str) -> None:
        if not (listed := writer.conversation or self._listed_as.get(writer)):
            listed = Conversation(writer.key, title, 0, UNSAVED, now := timestamp(), now)
        self._listed_as[writer] = listed
        self._retry_later()

    def remove(self, writer: ConversationWriter) -> None:
        self._listed_as.pop(writer, None)
        self._withheld.discard(writer)
        if not self._listed_as:
            self._delay = FIRST_RETRY_SECONDS

    def withhold(self) -> None:
        """The login has expired, and the next user may be someone else."""
        self._withheld |= self._listed_as.keys()

    def save_again(self) -> None:
        """After each list."""
        # Once a login has ended, two empty lists are too little to go by.
        unproven = {w for w in self._withheld if not (w.witnesses or self._knows_user())}
        others = {each for each in self._listed_as if not self.is_the_users(each.witnesses)}
        self._withheld = unproven | others
        for writer in self:
            writer.save_again()

    def discard_all(self) -> None:
        for writer in list(self._listed_as):
            writer.discard()
            self.remove(writer)

    def close(self) -> None:
        """What the outbox has is left to the next page."""
        self._closed = True
        if self._timer:
            self._timer.cancel()

    def _worth_retrying(self) -> list[ConversationWriter]:
        return [w for w in self if not (w.failures and w.failures[-1].code in _LASTING)]

    def _retry_later(self) -> None:
        if not (self._timer or self._closed) and self._worth_retrying():
            self._timer = asyncio.get_running_loop().call_later(self._delay, self._retry)

    def _retry(self) -> None:
        self._timer, self._delay = None, min(2 * self._delay, _LONGEST_RETRY_SECONDS)
        if self._knows_user():
            for writer in self._worth_retrying():
                writer.save_again()
        elif self._worth_retrying():
            self._list_again()
            self._retry_later()

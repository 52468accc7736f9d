"""Decides which conversation the text in the composer belongs to.

The page stores the drafts, one for each conversation, because it shows them before Python is up.
"""

from collections.abc import Callable

from ..controller.state import NAVIGATING, AgentState, Status

NEW_CHAT = "(new)"
"""Stands for the id of a conversation that has not been saved yet."""
DRAFT_ROWS = "drafts"
"""After the scope, begins the keys under which the page stores what is attached to drafts."""


class DraftOwner:
    """Subscribe it to a controller. It calls `open_draft` with a conversation's id, and with
    whether the composer's text moves there or stays behind with its own conversation."""

    def __init__(
        self,
        owner: str | None,
        open_draft: Callable[[str, bool], None],
        delete_draft: Callable[[str], None],
    ) -> None:
        """`owner` is that of the draft which the page has restored, if it has one."""
        self._owner = self._restored = owner
        self._open_draft = open_draft
        self._delete_draft = delete_draft
        self._previous: Status | None = None

    def __call__(self, state: AgentState) -> None:
        previous, self._previous = self._previous, state.status
        # The first state, and those of a navigation, do not say yet what will be open.
        if previous is None or state.status in NAVIGATING:
            return
        if state.conversation:
            owner = state.conversation.conversation_id
        elif state.status is Status.IDLE:
            owner = NEW_CHAT
        else:
            return
        # The page switches drafts at the click, so it must also hear of a navigation that failed.
        navigated = previous in NAVIGATING
        if navigated or owner != self._owner:
            # Without a navigation, what is on screen has been saved under this id.
            saved_here = not navigated and owner != NEW_CHAT
            self._open_draft(owner, saved_here or self._restored_is_gone(state))
        self._owner, self._restored = owner, None

    def rename(self, old: str, new: str | None) -> None:
        """A conversation has got another id, or none because it is deleted."""
        if new is None:
            self._delete_draft(old)
        elif self._owner not in (None, old):
            for owner, carry in ((old, False), (new, True), (self._owner, False)):
                self._open_draft(owner, carry)

    def _restored_is_gone(self, state: AgentState) -> bool:
        """If so, its draft would be out of the visitor's reach for good."""
        listed = [each.conversation_id for each in state.conversations]
        # A host can open a conversation before the list has come.
        has_list = bool(listed) or state.conversation is None
        return has_list and self._restored not in (None, NEW_CHAT, *listed)

"""Has the page fire a gesture's events, and keeps what it reports meanwhile."""

from typing import Any, Literal, TypedDict

from ...errors import ToolError
from .survey import Page

Wait = Literal["glance", "brief", "full"]
"""`settling.ts` says how long each is."""

CHANGED = "Element {} changed at the last moment, so it was left alone."


class Dialog(TypedDict):
    """An `alert`, `confirm` or `prompt` that the visitor has closed."""

    kind: str
    message: str
    accepted: bool
    answer: str


class Gestures:
    def __init__(self, page: Page) -> None:
        self.page = page
        self.dialogs: list[Dialog] = []
        self.page_state = "settled"
        """Or "busy" or "leaving", after the last gesture."""
        self.waited: Wait = "glance"

    async def make(self, name: str, ref: int | None, given: object = None, *, wait: Wait) -> Any:
        """An element that it clicks or sets must be as it was when last inspected."""
        outcome = await self.page.call("act", name, ref, given, wait)
        if outcome is None:
            raise ToolError(CHANGED.format(ref))
        self.dialogs += outcome["dialogs"]
        self.page_state, self.waited = outcome["page"], wait
        return outcome.get("value")

    async def settle(self) -> bool:
        """Says whether there was anything left to wait for."""
        if self.waited == "full" or self.page_state == "leaving":
            return False
        await self.make("wait", None, wait="full")
        return True

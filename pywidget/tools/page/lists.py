"""Chooses in a list that a library draws, as a person does: open, look, search or scroll, click."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass

from ...errors import ToolError
from ...protocol.json_codec import read
from .facts import Control
from .gestures import Gestures, Wait
from .options import NoSuchOptionError, find_option, hides_choices, is_among
from .survey import Snapshot
from .targets import inspect

_MOST_SCREENFULS = 100
_OPTION_ROLES = ("option", "treeitem", "menuitem", "menuitemradio", "menuitemcheckbox")


@dataclass(frozen=True, slots=True)
class ListState:
    open: bool
    popup: int | None
    """The ref of what holds the options, if the list names it and it shows."""
    search_box: int | None
    focused: int | None
    shown: tuple[str, ...]
    text: str | None
    """In its input, where some lists show their choice."""


def _is_marked(option: Control) -> bool:
    return not {"selected", "checked"}.isdisjoint(option["states"])


class DrawnList:
    def __init__(self, gestures: Gestures, ref: int, before: Snapshot) -> None:
        self._gestures = gestures
        self._page = gestures.page
        self._ref = ref
        self._earlier = before.controls.keys()
        self._seen: dict[str, None] = {}

    async def choose(self, wanted: list[str]) -> list[str]:
        """Gives the options' own texts. One that is already chosen is left: a click removes it."""
        try:
            chosen = [await self._choose(text) for text in wanted]
        except ToolError:
            await self._close()
            raise
        await self._close()
        return chosen

    async def type_and_take(self, text: str) -> str | None:
        """Gives the option that it chose. If none has that text, the text stays typed."""
        state = await self._state()
        if state.text == text and not state.open:
            return text
        shown = state.shown
        await self._gestures.make("type", self._ref, text, wait="brief")
        option = await self._find(text, patient=True)
        if option and not self._is_chosen(option, shown):
            # The user approved setting a field, not following a link.
            if (await inspect(self._page, option["ref"])).is_link:
                return None
            await self._take(option)
        elif option or is_among(text, shown, self._seen):
            await self._use("type", self._ref, "", "glance")
        else:
            return None
        await self._close()
        return option["name"] if option else text

    async def text(self) -> str | None:
        """None if it is gone, or is no input."""
        return (await self._state()).text

    async def leave(self, wait: Wait) -> None:
        # The editor of a cell may already be gone.
        with suppress(ToolError):
            await self._gestures.make("leave", self._ref, wait=wait)

    async def suggestions(self, text: str) -> list[Control]:
        """What typing has brought up. A calendar's days are no suggestions."""
        return [
            each
            for each in await self._options()
            if each["role"] in _OPTION_ROLES
            or (text.casefold() in (name := each["name"].casefold()) and name != text.casefold())
        ]

    async def _take(self, option: Control) -> None:
        await inspect(self._page, option["ref"])
        await self._gestures.make("click", option["ref"], wait="brief")

    async def _close(self) -> None:
        """Escape comes last, since a dialog around the list may take it for its own."""
        await self.leave("glance")
        if (await self._state()).open:
            await self._gestures.make("wait", None, wait="brief")
        if (state := await self._state()).open:
            await self._gestures.make("dismiss", state.focused or self._ref, wait="brief")

    async def _choose(self, wanted: str) -> str:
        state = await self._state()
        # A placeholder may read like an option, but is then the only text.
        if len(state.shown) > 1 and is_among(wanted, state.shown, offered=state.shown):
            return wanted
        if not state.open:
            await inspect(self._page, self._ref)
            await self._gestures.make("click", self._ref, wait="brief")
        option = await self._find(wanted, patient=False)
        if not option and is_among(wanted, state.shown, self._seen):
            return wanted
        option = option or await self._search(wanted) or await self._scroll_to(wanted)
        if not option:
            raise NoSuchOptionError(wanted, [*self._seen])
        chosen = self._is_chosen(option, [*state.shown, state.text or ""])
        if not (chosen and (_is_marked(option) or option["role"] != "option")):
            await self._take(option)
        return option["name"]

    def _is_chosen(self, option: Control, shown: Sequence[str]) -> bool:
        # The mark alone proves nothing: some lists put it on whichever option is under the pointer.
        counted = hides_choices(shown) and _is_marked(option)
        return counted or is_among(option["name"], shown, self._seen)

    async def _find(self, wanted: str, *, patient: bool) -> Control | None:
        while True:
            options = await self._options()
            self._seen |= dict.fromkeys(names := [each["name"] for each in options])
            if (place := find_option(wanted, names)) is not None:
                return options[place]
            if (options and not patient) or not await self._gestures.settle():
                return None

    async def _search(self, wanted: str) -> Control | None:
        if (box := (await self._state()).search_box) is None:
            return None
        # A server may search by a name, and add more to it in what it lists.
        for text in dict.fromkeys([wanted, *wanted.split()[:1]]):
            await self._use("type", box, text, "brief")
            if option := await self._find(wanted, patient=True):
                return option
        await self._use("type", box, "", "brief")
        return None

    async def _scroll_to(self, wanted: str) -> Control | None:
        if option := await self._find(wanted, patient=True):
            return option
        if (popup := (await self._state()).popup) is None:
            return None
        for screenful in range(_MOST_SCREENFULS):
            moved = await self._gestures.make("scrollOptions", popup, not screenful, wait="glance")
            if screenful and not moved:
                break
            if option := await self._find(wanted, patient=False):
                return option
        return None

    async def _options(self) -> list[Control]:
        popup = (await self._state()).popup
        try:
            found = (await Snapshot.of(self._page, popup)).controls
        except ToolError:
            return []
        new = [each for ref, (each, _) in found.items() if popup or ref not in self._earlier]
        with_role = [each for each in new if each["role"] in _OPTION_ROLES]
        return with_role or [each for each in new if each["role"] == "clickable" and each["name"]]

    async def _use(self, gesture: str, ref: int, given: object, wait: Wait) -> None:
        await inspect(self._page, ref, to_operate=False)
        await self._gestures.make(gesture, ref, given, wait=wait)

    async def _state(self) -> ListState:
        return read(ListState, await self._page.call("listState", self._ref))

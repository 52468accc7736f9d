"""A conversation as pages of fragments, rendered from its end, a slice at a time."""

from dataclasses import dataclass, field, replace
from typing import TypeAlias

from ...changed_indexes import changed_indexes
from ...controller import AgentState
from ...controller.state import StreamingAssistant
from ...conversation.continuation import joined_text
from ...memory import is_summary
from ...protocol.messages import ContinueMessage, calls_in, last_asked_index
from ..markdown.lazy import Answers, HasPack, every_pack
from .approval import render_approval
from .folds import Drawn
from .fragments import Fragment, render_message, render_reply
from .sources import Source, fragment_id, sources_from

PAGE_LENGTH = 20
# A slice is a few screenfuls, which the page mounts well within one frame.
_SLICE_CHARACTERS = 16_000
_FIRST_SLICE_CHARACTERS = 5_000
_CHARACTERS_PER_BOX = 200

Page: TypeAlias = tuple[Fragment | None, ...]
"""None holds the place of a message that has not been rendered yet."""


@dataclass(frozen=True, slots=True)
class View:
    pages: tuple[Page, ...] = ()
    """So that a change to one message need not pass over all the others."""
    has_model: bool = True
    """If not, a question without an answer is finished, and cannot be continued."""


@dataclass(slots=True)
class _Slot:
    source: Source
    page: int
    index: int
    """Of its message."""
    fragment: Fragment | None = None
    due: bool = True
    lacks_pack: bool = False
    drawn: list[Drawn] = field(default_factory=list)


class ViewRenderer:
    """Renders a message once, however many snapshots hold it."""

    def __init__(self, has_pack: HasPack = every_pack) -> None:
        self._has_pack = has_pack
        self._state = AgentState()
        self._slots: list[list[_Slot]] = []
        self._due: list[_Slot] = []
        self._reply_page = 0
        self._settled = View()
        self._answers = Answers(has_pack)

    @property
    def unfinished(self) -> bool:
        """Whether `render_more` has anything to do."""
        return bool(self._due)

    def render(self, state: AgentState) -> View:
        """Of many new messages, it renders only the last."""
        old, self._state = self._state, state
        if (
            state.messages is not old.messages
            or state.calls is not old.calls
            or state.versions is not old.versions
            or state.ratings is not old.ratings
            or state.pending_confirmation is not old.pending_confirmation
        ):
            self._arrange(state, _unchanged(old, state))
            self.render_more(_FIRST_SLICE_CHARACTERS)
        if reply := state.streaming_assistant:
            return self._with_reply(reply)
        if (pending := state.pending_confirmation) and not self._has_card_that_asks:
            # A host's own engine may ask about a call that it has not reported.
            return self._ending_with(Fragment("approval", (render_approval(pending),)))
        return self._settled

    @property
    def _has_card_that_asks(self) -> bool:
        last = (slot for page in self._slots[-2:] for slot in page)
        return any(card.asking for slot in last for card in slot.source.cards)

    def _with_reply(self, reply: StreamingAssistant) -> View:
        messages = self._state.messages
        cut_off = self._slots[-1][-1] if self._slots else None
        if not (
            cut_off
            and isinstance(messages[-1], ContinueMessage)
            and cut_off.source.message.role == "assistant"
        ):
            name = fragment_id(messages, len(messages))
            return self._ending_with(Fragment(name, render_reply(reply, self._answers)))
        start = cut_off.source.message
        text = joined_text(start.text, reply.content, growing=True)
        reply = replace(reply, content=text, reasoning=start.reasoning + reply.reasoning)
        live = Fragment(cut_off.source.id, render_reply(reply, self._answers))
        *pages, last = self._settled.pages
        return View((*pages, (*last[:-1], live)))

    def _ending_with(self, fragment: Fragment) -> View:
        pages, number = self._settled.pages, self._reply_page
        last = pages[number] if number < len(pages) else ()
        return View((*pages[:number], (*last, fragment)))

    def render_more(self, budget: int = _SLICE_CHARACTERS) -> None:
        """The next view has one more slice of earlier messages."""
        changed = set()
        while self._due and budget > 0:
            self._fill(slot := self._due.pop())
            changed.add(slot.page)
            source = slot.source
            budget -= len(source.message.text) + _CHARACTERS_PER_BOX * (1 + len(source.cards))
        pages = list(self._settled.pages)
        for number in changed:
            pages[number] = _page(self._slots[number])
        self._settled = replace(self._settled, pages=tuple(pages))

    def use_new_pack(self) -> None:
        """What was rendered without a pack that it asked for is due again."""
        self._answers = Answers(self._has_pack)
        self._due = [slot for page in self._slots for slot in page if slot.due or slot.lacks_pack]
        for slot in self._due:
            slot.due = True
            slot.drawn.clear()

    def _arrange(self, state: AgentState, start: int) -> None:
        """The messages before `start` keep their slots."""
        earlier: dict[str, _Slot] = {}
        while self._slots and self._slots[-1][-1].index >= start:
            slot = self._slots[-1].pop()
            earlier[slot.source.id] = slot
            if not self._slots[-1]:
                self._slots.pop()
        first_page = max(len(self._slots) - 1, 0)
        placed = first_page * PAGE_LENGTH
        placed += sum(_counts(slot.source) for page in self._slots[-1:] for slot in page)
        self._due = [slot for slot in self._due if slot.index < start]
        for index, source in sources_from(state, start):
            if (number := placed // PAGE_LENGTH) == len(self._slots):
                self._slots.append([])
            known = earlier.get(source.id)
            if known and known.source.message.id == source.message.id:
                slot = known
                slot.due |= slot.source != source
                slot.source, slot.page, slot.index = source, number, index
            else:
                slot = _Slot(source, number, index)
            self._slots[number].append(slot)
            if slot.due:
                self._due.append(slot)
            placed += _counts(source)
        self._reply_page = placed // PAGE_LENGTH
        pages = (*self._settled.pages[:first_page], *map(_page, self._slots[first_page:]))
        self._settled = View(pages)

    def _fill(self, slot: _Slot) -> None:
        def has_pack(name: str) -> bool:
            slot.lacks_pack |= not (has := self._has_pack(name))
            return has

        # The cards that are not drawn again may still lack one.
        slot.due, slot.lacks_pack = False, slot.lacks_pack and bool(slot.drawn)
        slot.fragment = render_message(slot.source, Answers(has_pack), slot.drawn)


def _page(slots: list[_Slot]) -> Page:
    return tuple([slot.fragment for slot in slots])


def _counts(source: Source) -> bool:
    """A summary must not push messages to another page, where they would get new DOM nodes."""
    return not is_summary(source.message)


def _unchanged(old: AgentState, new: AgentState) -> int:
    """How many messages, in whole turns, certainly look as they did."""
    shared = min(len(old.messages), len(new.messages))
    same = next(changed_indexes(old.messages, new.messages), shared)
    start = last_asked_index(new.messages[:same])
    # What else is shown with a message may have changed further back.
    later = new.messages[start:] + old.messages[start:]
    shared = min(len(old.calls), len(new.calls))
    same = next(changed_indexes(old.calls, new.calls), shared)
    if not {each.call_id for each in new.calls[same:]} <= {c.call_id for c in calls_in(later)}:
        return 0
    changed = {each.message_id for each in set(old.versions) ^ set(new.versions)}
    changed |= {each.message_id for each in set(old.ratings) ^ set(new.ratings)}
    return start if changed <= {message.id for message in later} else 0

"""What the user sends while a turn is under way."""

import asyncio
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Protocol

from ..conversation.entries import AttachedFile
from ..protocol.messages import ImageBlock, TextBlock, new_id
from .state import QueuedMessage, StateStore


class FileToSend(Protocol):
    @property
    def data(self) -> bytes: ...

    def among(self, earlier: Sequence[AttachedFile]) -> tuple[AttachedFile, TextBlock]:
        """As the record has it, and its profile."""


Send = Callable[[str, Sequence[ImageBlock], Sequence[FileToSend]], bool]


@dataclass(frozen=True, slots=True)
class _Waiting:
    shown: QueuedMessage
    images: Sequence[ImageBlock]
    files: Sequence[FileToSend]
    was_sent: asyncio.Future[bool]


class MessageQueue:
    def __init__(self, state: StateStore) -> None:
        self._state = state
        self._waiting: list[_Waiting] = []

    def has_any(self) -> bool:
        return bool(self._waiting)

    def add(
        self, text: str, images: Sequence[ImageBlock], files: Sequence[FileToSend]
    ) -> asyncio.Future[bool]:
        """Resolves to whether it was sent. If not, its author still has to have it."""
        shown = QueuedMessage(new_id("queued"), text, len(images) + len(files))
        was_sent = asyncio.get_running_loop().create_future()
        self._keep([*self._waiting, _Waiting(shown, images, files, was_sent)])
        return was_sent

    def send(self, send: Send) -> None:
        """As one question, so that the model's next request has each of them. A second one with
        attachments waits for the step after, since a question can have only so many."""
        bearing = [n for n, each in enumerate(self._waiting) if each.shown.attachment_count]
        end = bearing[1] if bearing[1:] else len(self._waiting)
        # A turn that begins gives back whatever it finds in the queue.
        taken, later, self._waiting = self._waiting[:end], self._waiting[end:], []
        text = "\n\n".join(each.shown.text for each in taken if each.shown.text)
        images = [image for each in taken for image in each.images]
        if sent := send(text, images, [file for each in taken for file in each.files]):
            self._waiting = later
        self._settle(taken if sent else taken + later, sent)

    def give_back(self, message_id: str | None = None) -> None:
        """That one, or else all."""
        taken = [each for each in self._waiting if message_id in (None, each.shown.id)]
        if taken:
            self._waiting = [each for each in self._waiting if each not in taken]
            self._settle(taken, sent=False)

    def _settle(self, taken: list[_Waiting], sent: bool) -> None:
        self._keep(self._waiting)
        for each in taken:
            if not each.was_sent.done():
                each.was_sent.set_result(sent)

    def _keep(self, waiting: list[_Waiting]) -> None:
        self._waiting = waiting
        self._state.update(queued_messages=tuple(each.shown for each in waiting))

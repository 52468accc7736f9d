"""The saves that are under way in one page."""

from ..tasks import ended
from .save_queue import Save
from .writer import ConversationWriter


class PendingSaves:
    """Controllers that share one never read a conversation that another, perhaps already disposed,
    is still writing."""

    def __init__(self) -> None:
        self._writers: dict[Save, ConversationWriter] = {}

    @property
    def writers(self) -> list[ConversationWriter]:
        return list(self._writers.values())

    def add(self, save: Save, writer: ConversationWriter) -> None:
        if save not in self._writers:
            self._writers[save] = writer
            save.add_done_callback(self._writers.pop)

    async def settled(self, name: str) -> None:
        await ended(*(save for save, writer in self._writers.items() if writer.is_named(name)))

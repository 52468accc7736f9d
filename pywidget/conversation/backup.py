"""One writer's row in the outbox: a copy, in the browser, of what it has yet to save."""

from collections.abc import Mapping
from contextlib import suppress

from ..errors import AgentError
from ..protocol.messages import new_id
from .stores.outbox import Outbox, Unsaved


class Backup:
    def __init__(self, outbox: Outbox) -> None:
        self._outbox = outbox
        self.row_id = new_id("row")
        self._has_row = False
        self._blobs: set[str] = set()
        self._taken_over: list[Unsaved] = []

    async def left_by_others(self, name: str) -> list[Unsaved]:
        """What other writers of this conversation, in other tabs or on earlier pages, have left."""
        with suppress(AgentError):
            rows = await self._outbox.all()
            return [each for each in rows if each.name == name and each.row_id != self.row_id]
        return []

    async def blobs_of(self, unsaved: Unsaved) -> dict[str, bytes]:
        blobs = {name: await self._outbox.blob(unsaved.row_id, name) for name in unsaved.blobs}
        return {name: data for name, data in blobs.items() if data is not None}

    def take_over(self, unsaved: Unsaved) -> None:
        """That row goes once its contents are in this one, or saved."""
        self._taken_over.append(unsaved)

    async def update(self, unsaved: Unsaved | None, blobs: Mapping[str, bytes]) -> bool:
        """Whether the text is kept. It is not if a later page could not tell whose it is."""
        taken_over = self._taken_over[:]
        if unsaved:
            if not (unsaved.witnesses or self._outbox.knows_user()):
                return False
            self._has_row = True
            await self._outbox.put(unsaved)
            # A full disk must not cost the text. The blobs are still on their way to the store.
            try:
                for name in blobs.keys() - self._blobs:
                    await self._outbox.put_blob(self.row_id, name, blobs[name])
                    self._blobs.add(name)
            except AgentError:
                return True
        elif self._has_row:
            await self._outbox.remove(self.row_id)
            self._has_row, self._blobs = False, set()
        for each in taken_over:
            await self._outbox.remove_if_unchanged(each)
            self._taken_over.remove(each)
        return True

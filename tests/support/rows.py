"""The browser's database in memory."""

from pywidget import AgentError


class MemoryRows:
    def __init__(self):
        self.values = {}
        self.room_for_bytes = True
        self.error = None

    def _under(self, prefix):
        found = (key for key in self.values if key[: len(prefix)] == tuple(prefix))
        return sorted(found, key=lambda key: [(isinstance(part, str), part) for part in key])

    async def read(self, *prefixes):
        if self.error:
            raise self.error
        return [[self.values[key] for key in self._under(prefix)] for prefix in prefixes]

    async def write(self, put=(), remove=(), guard=None):
        if self.error:
            raise self.error
        if not self.room_for_bytes and any(isinstance(value, bytes) for _, value in put):
            raise AgentError("STORAGE_FAILED", "This browser's storage is full")
        if guard and self.values.get(guard[0]) != guard[1]:
            return False
        for key in [key for prefix in remove for key in self._under(prefix)]:
            self.values.pop(key, None)
        self.values |= dict(put)
        return True

"""Tool names that model APIs accept: no dots, and at most 64 characters."""

import re
from collections.abc import Iterable
from zlib import crc32

_MAX_LENGTH = 64
_ILLEGAL = re.compile(r"[^A-Za-z0-9_-]")


class ToolNames:
    def __init__(self, names: Iterable[str]) -> None:
        self._sent: dict[str, str] = {}
        self._real: dict[str, str] = {}
        # Legal names first, so that they always stay as they are.
        for name in sorted(names, key=lambda name: (_legal(name) != name, name)):
            self.to_model(name)

    def to_model(self, name: str) -> str:
        if name not in self._sent:
            sent, salt = _legal(name), 0
            while sent in self._real:
                suffix = f"_{crc32(name.encode(errors='replace'), salt):08x}"
                sent, salt = _legal(name)[: _MAX_LENGTH - len(suffix)] + suffix, salt + 1
            self._sent[name], self._real[sent] = sent, name
        return self._sent[name]

    def from_model(self, name: str) -> str:
        return self._real.get(name, name)


def _legal(name: str) -> str:
    return _ILLEGAL.sub("_", name)[:_MAX_LENGTH]

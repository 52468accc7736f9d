"""Tool names that fit a rule, by default that of model APIs: no dots, at most 64 characters."""

import re
from collections.abc import Iterable
from zlib import crc32


class ToolNames:
    def __init__(
        self, names: Iterable[str], illegal: str = "[^A-Za-z0-9_-]", max_length: int = 64
    ) -> None:
        self._illegal = re.compile(illegal)
        self._max_length = max_length
        self._sent: dict[str, str] = {}
        self._real: dict[str, str] = {}
        # Legal names first, so that they always stay as they are.
        for name in sorted(names, key=lambda name: (self._legal(name) != name, name)):
            self.to_model(name)

    def to_model(self, name: str) -> str:
        if name not in self._sent:
            sent, salt = self._legal(name), 0
            while sent in self._real:
                suffix = f"_{crc32(name.encode(errors='replace'), salt):08x}"
                sent, salt = self._legal(name)[: self._max_length - len(suffix)] + suffix, salt + 1
            self._sent[name], self._real[sent] = sent, name
        return self._sent[name]

    def from_model(self, name: str) -> str:
        return self._real.get(name, name)

    def _legal(self, name: str) -> str:
        return self._illegal.sub("_", name)[: self._max_length]

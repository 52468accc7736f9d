"""The data of server-sent events, from text that arrives in arbitrary pieces."""

import re
from collections.abc import AsyncIterator

from ..errors import protocol_error

MAX_EVENT_CHARACTERS = 16_000_000
_LINE_END = re.compile(r"\r\n|\r|\n")


class SseParser:
    def __init__(self) -> None:
        self._line: list[str] = []
        self._data: list[str] = []
        self._size = 0
        self._after_cr = False

    def feed(self, text: str) -> list[str]:
        if not text:
            return []
        # A CRLF can be split between two pieces, and must not count as two line ends.
        start = 1 if self._after_cr and text[0] == "\n" else 0
        self._after_cr = text[-1] == "\r"
        *lines, rest = _LINE_END.split(text[start:])
        events = []
        for line_end in lines:
            line, self._line = "".join([*self._line, line_end]), []
            self._size += len(line_end)
            if line.startswith("data:"):
                self._data.append(line[5:].removeprefix(" "))
            elif not line:
                if data := "\n".join(self._data):
                    events.append(data)
                self._data, self._size = [], 0
        if rest:
            self._line.append(rest)
            self._size += len(rest)
        if self._size > MAX_EVENT_CHARACTERS:
            raise protocol_error(f"A stream event passed {MAX_EVENT_CHARACTERS} characters.")
        return events

    def end(self) -> list[str]:
        """The last event, for a server that leaves out its blank line."""
        self._after_cr = False
        return self.feed("\n\n")


async def read_events(chunks: AsyncIterator[str]) -> AsyncIterator[str]:
    parser = SseParser()
    async for chunk in chunks:
        for data in parser.feed(chunk):
            yield data
    for data in parser.end():
        yield data

"""The data of server-sent events, from text that arrives in arbitrary pieces."""

import re
from collections.abc import AsyncIterator

from ..errors import protocol_error
from ..limits import MAX_MESSAGE_CHARACTERS

# Heartbeats and empty events count against no other limit. A provider sends two or three lines
# and some 300 characters for a token, so these hold more than half a million tokens.
MAX_STREAM_LINES = 2_000_000
MAX_STREAM_CHARACTERS = 200_000_000
_LINE_END = re.compile(r"\r\n|\r|\n")


class SseParser:
    def __init__(self, fields: tuple[str, ...] = ("data:",)) -> None:
        """A line that starts with one of `fields` counts as data."""
        self._fields = fields
        self._line: list[str] = []
        self._data: list[str] = []
        self._event_size = self._stream_size = self._lines = 0
        self._after_cr = False

    def feed(self, text: str) -> list[str]:
        if not text:
            return []
        # A CRLF can be split between two pieces, and must not count as two line ends.
        start = 1 if self._after_cr and text[0] == "\n" else 0
        self._after_cr = text[-1] == "\r"
        *lines, rest = _LINE_END.split(text[start:])
        self._lines += len(lines)
        self._stream_size += len(text)
        if self._lines > MAX_STREAM_LINES:
            raise protocol_error(f"The stream passed the limit of {MAX_STREAM_LINES} lines.")
        if self._stream_size > MAX_STREAM_CHARACTERS:
            raise protocol_error(
                f"The stream passed the limit of {MAX_STREAM_CHARACTERS} characters."
            )
        events = []
        for line_end in lines:
            line, self._line = "".join([*self._line, line_end]), []
            self._count(line_end)
            if line.startswith(self._fields):
                data = line.partition(":")[2].removeprefix(" ")
                # Some proxies wrap the blank lines and comments that keep a connection alive.
                if self._data or data.lstrip()[:1] not in ("", ":"):
                    self._data.append(data)
            elif not line:
                if data := "\n".join(self._data):
                    events.append(data)
                self._data, self._event_size = [], 0
        if rest:
            self._line.append(rest)
            self._count(rest)
        return events

    def end(self) -> list[str]:
        """The last event, for a server that leaves out its blank line."""
        self._after_cr = False
        return self.feed("\n\n")

    def _count(self, text: str) -> None:
        self._event_size += len(text)
        if self._event_size > MAX_MESSAGE_CHARACTERS:
            raise protocol_error(
                f"A stream event passed the limit of {MAX_MESSAGE_CHARACTERS} characters."
            )


async def read_events(chunks: AsyncIterator[str], fields: tuple[str, ...]) -> AsyncIterator[str]:
    parser = SseParser(fields)
    async for chunk in chunks:
        for data in parser.feed(chunk):
            yield data
    for data in parser.end():
        yield data

"""All that the command writes: the answer to stdout, and everything else to stderr."""

import asyncio
import io
import logging
import os
import sys
import traceback
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout
from typing import TYPE_CHECKING, TextIO

from .escapes import harmless

if TYPE_CHECKING:
    from .markdown import MarkdownView

_DIM, _BOLD, _YELLOW, _RED = "2", "1", "33", "31"
_BRIEF_CHARACTERS = 200
_SPINNER_DELAY_SECONDS = 0.25


class Screen:
    def __init__(self) -> None:
        self._out, self._err = sys.stdout, sys.stderr
        self._coloured = _is_capable(self._err) and not os.environ.get("NO_COLOR")
        self._rendered = _is_capable(self._out)
        self._view: MarkdownView | None = None
        self._spinner: asyncio.TimerHandle | None = None

    def preview(self, text: str) -> None:
        """A pipe gets none: until a reply ends, it may turn out not to be the answer."""
        if self._rendered and text:
            self._cancel_spinner()
            self._markdown().preview(text)
        elif self._rendered and not self._spinner:
            # By then the request is on its way, and does not wait for the renderer to load.
            self._spinner = asyncio.get_running_loop().call_later(
                _SPINNER_DELAY_SECONDS, lambda: self._markdown().preview("")
            )

    def clear_preview(self) -> None:
        self._cancel_spinner()
        if self._view:
            self._view.clear()

    def answer(self, text: str) -> None:
        if self._rendered:
            self._markdown().print(text)
        else:
            self.result(text)

    def result(self, text: str) -> None:
        print(harmless(text).rstrip(), file=self._out, flush=True)

    def progress(self, text: str) -> None:
        self._say(text, _DIM)

    def brief(self, text: str) -> None:
        """Progress on one line."""
        line = " ".join(text[: _BRIEF_CHARACTERS * 2].split())
        self.progress(line if len(line) <= _BRIEF_CHARACTERS else f"{line[:_BRIEF_CHARACTERS]}…")

    def emphasise(self, text: str) -> None:
        self._say(text, _BOLD)

    def warn(self, text: str) -> None:
        self._say(f"Warning: {text}", _YELLOW)

    def error(self, text: str) -> None:
        self._say(f"Error: {text}", _RED)

    @contextmanager
    def capturing(self) -> Iterator[None]:
        """Takes over `print` and logging, so that a tool's own output stays out of the answer."""
        handler = _Warnings(self)
        logging.root.addHandler(handler)
        try:
            with redirect_stdout(_Printed(self._err)):
                yield
        finally:
            logging.root.removeHandler(handler)
            self.clear_preview()

    def _say(self, text: str, style: str) -> None:
        self.clear_preview()
        text = harmless(text)
        print(f"\x1b[{style}m{text}\x1b[0m" if self._coloured else text, file=self._err, flush=True)

    def _cancel_spinner(self) -> None:
        if self._spinner:
            self._spinner.cancel()
            self._spinner = None

    def _markdown(self) -> "MarkdownView":
        if self._view is None:
            from .markdown import MarkdownView  # noqa: PLC0415 (slow, and a pipe never needs it)

            self._view = MarkdownView(self._out)
        return self._view


def _is_capable(stream: TextIO) -> bool:
    return stream.isatty() and os.environ.get("TERM") != "dumb"


class _Printed(io.StringIO):
    def __init__(self, stream: TextIO) -> None:
        super().__init__()
        self._stream = stream

    def write(self, text: str) -> int:
        self._stream.write(harmless(text))
        return len(text)


class _Warnings(logging.Handler):
    def __init__(self, screen: Screen) -> None:
        super().__init__(logging.WARNING)
        self._screen = screen

    def emit(self, record: logging.LogRecord) -> None:
        # The SDK's logs can quote a server's traffic, and its failures are reported anyway.
        if record.name.partition(".")[0] in ("mcp", "client"):
            return
        frames = traceback.extract_tb(record.exc_info[2]) if record.exc_info else []
        place = f" ({frames[-1].filename}, line {frames[-1].lineno})" if frames else ""
        self._screen.warn(record.getMessage() + place)

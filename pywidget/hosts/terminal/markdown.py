"""An answer as markdown on a terminal, drawn while it streams."""

from typing import TextIO

from markdown_it import MarkdownIt
from rich.console import Console, ConsoleOptions, RenderResult
from rich.live import Live
from rich.markdown import Markdown
from rich.spinner import Spinner
from rich.text import Text

from .escapes import harmless

# With HTML on, rich would drop whatever looks like a tag, such as the end of List<String>.
_PARSER = MarkdownIt("commonmark", {"html": False}).enable(["strikethrough", "table"])
# Enough to fill a screen, so a frame costs the same however long the answer grows.
_PREVIEW_CHARACTERS = 8_000


class _Rendered:
    def __init__(self, text: str, *, last_screen: bool = False) -> None:
        self._text = text
        self._last_screen = last_screen

    def __rich_console__(self, console: Console, options: ConsoleOptions) -> RenderResult:
        # A link shows its address, so its text cannot pass it off as another.
        markdown = Markdown("", hyperlinks=False, code_theme="ansi_dark")
        markdown.parsed = _PARSER.parse(harmless(self._text))
        lines = console.render_lines(markdown, options.update(height=None), pad=False)
        for line in lines[-max(console.height - 2, 1) :] if self._last_screen else lines:
            # Parsing can bring control characters back: it decodes the %1B in a link.
            text = Text.assemble(*((harmless(part.text), part.style or "") for part in line))
            # On a padded line the echo of ^C would wrap, and the preview would be left behind.
            text.rstrip()
            yield text


class MarkdownView:
    def __init__(self, stream: TextIO) -> None:
        self._console = Console(file=stream)
        self._spinner = Spinner("dots", "Thinking", style="dim")
        self._live: Live | None = None

    def preview(self, text: str) -> None:
        """What has scrolled away cannot be redrawn, so only the end is shown, until `clear`."""
        if self._live is None:
            self._live = Live(
                console=self._console,
                transient=True,
                refresh_per_second=10,
                redirect_stdout=False,
                redirect_stderr=False,
            )
            self._live.start()
        tail = _Rendered(text[-_PREVIEW_CHARACTERS:], last_screen=True)
        self._live.update(tail if text.strip() else self._spinner)

    def clear(self) -> None:
        if self._live:
            self._live.stop()
            self._live = None

    def print(self, text: str) -> None:
        self.clear()
        self._console.print(_Rendered(text))

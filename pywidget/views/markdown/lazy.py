"""The way to the markdown renderer, which is imported late so that the first question is not."""

from collections.abc import Callable
from importlib import import_module
from typing import TYPE_CHECKING

from ..nodes import Nodes

if TYPE_CHECKING:
    from .streaming import MarkdownStream

HasPack = Callable[[str], bool]
"""Whether "highlighting" or "mathml" can be imported yet. Asking is what gets it fetched."""

RENDERER = "pywidget.views.markdown.streaming"


def every_pack(_: str) -> bool:
    return True


def import_renderer() -> None:
    import_module(RENDERER)


class Answers:
    def __init__(self, has_pack: HasPack) -> None:
        self._has_pack = has_pack
        self._stream: MarkdownStream | None = None

    def finished(self, text: str) -> Nodes:
        from .renderer import render_markdown  # noqa: PLC0415

        return render_markdown(text, has_pack=self._has_pack)

    def growing(self, text: str) -> Nodes:
        from .streaming import MarkdownStream  # noqa: PLC0415

        self._stream = self._stream or MarkdownStream(self._has_pack)
        return self._stream.render(text)

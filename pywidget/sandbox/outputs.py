"""What a cell shows to the user: its tables and charts, its figures and the files that it wrote."""

import io
import os
import sys
from contextlib import suppress
from itertools import count
from pathlib import Path
from typing import Any

from ..errors import ToolError
from ..tools import Attachment, File, Image, Request, Response, Table, ToolProgress, called_by
from ..tools.functions.attachments import MAX_ATTACHMENTS, Output, check_size, deliver


class _Card:
    """Stands where a tool has its page, and only collects."""

    has_card = True

    def __init__(self) -> None:
        self.attachments: tuple[Attachment, ...] = ()

    async def send(self, request: Request) -> Response:
        raise ToolError("There is no network here.")

    def report(self, progress: ToolProgress) -> None:
        pass

    def show(self, attachments: tuple[Attachment, ...]) -> None:
        self.attachments += attachments


class Outputs:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._shown: list[Output] = []
        self._numbers = count(1)

    def show(self, *values: Any) -> None:
        """Shows tables, charts, images, files, data frames or a query's rows to the user."""
        for value in values:
            if not self.take_if_output(value):
                self._shown.append(Table(f"table-{next(self._numbers)}", value))

    def take_if_output(self, value: Any) -> bool:
        if hasattr(type(value), "savefig"):
            # It is shown along with the other open figures.
            return True
        several = value if isinstance(value, list | tuple) and value else [value]
        if found := all(isinstance(each, Output) for each in several):
            self._shown += [each for each in several if each not in self._shown]
        return found

    def mark_seen(self, path: Path) -> None:
        """Whatever writes the file next gives it a time again."""
        os.utime(path, (0, 0))

    def take(self) -> tuple[str, tuple[Attachment, ...]]:
        """What the model is told, and what the card shows."""
        outputs, self._shown = self._shown, []
        lines: list[str] = []
        try:
            named = {each.name for each in outputs if isinstance(each, File)}
            outputs += (written := [f for f in self._written(lines) if f.name not in named])
            # A figure that was saved is already among the files.
            outputs += self._figures(wanted=not any(isinstance(f, Image) for f in written))
        except Exception as error:
            lines.append(f"[Not everything could be shown: {error}]")
        if left_out := len(outputs[MAX_ATTACHMENTS:]):
            lines.append(f"[{left_out} more were not shown. A call shows {MAX_ATTACHMENTS}.]")
        card, size = _Card(), 0
        with called_by(card):
            for output in outputs[:MAX_ATTACHMENTS]:
                try:
                    check_size("The rest", size := size + len(output.data))
                    lines.append(deliver(output))
                except ToolError as error:
                    lines.append(f"[{error}]")
                    break
        return "\n".join(lines), card.attachments

    def _written(self, problems: list[str]) -> list[File]:
        files = []
        for path in sorted(self._folder.rglob("*")):
            name = path.relative_to(self._folder).as_posix()
            if path.is_file() and path.stat().st_mtime and "__pycache__" not in path.parts:
                self.mark_seen(path)
                try:
                    file = File(name, path.read_bytes())
                except ToolError as error:
                    problems.append(f"[{error}]")
                    continue
                with suppress(ValueError):
                    file = Image(name, file.data)
                files.append(file)
        return files

    def _figures(self, *, wanted: bool) -> list[Image]:
        if not (pyplot := sys.modules.get("matplotlib.pyplot")):
            return []
        images = []
        try:
            for number in pyplot.get_fignums() if wanted else ():
                figure = pyplot.figure(number)
                figure.savefig(picture := io.BytesIO(), format="png", bbox_inches="tight")
                images.append(Image(f"figure-{next(self._numbers)}.png", picture.getvalue()))
        finally:
            pyplot.close("all")
        return images

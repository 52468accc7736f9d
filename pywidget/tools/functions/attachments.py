"""Results that are meant for the visitor's eyes, and what the model reads in their place."""

from abc import ABC, abstractmethod
from pathlib import PurePosixPath
from typing import Any

from ...errors import ToolError
from ...limits import MAX_BLOB_BYTES
from ..definition import NO_RESULT, Attachment
from .calling_page import current_page
from .results import as_json, as_plain

MAX_ATTACHMENTS = 10
MAX_PREVIEW_BYTES = 200_000
"""Of a result's cells and charts, as JSON. They are stored in the conversation."""
MAX_UNSHOWN_BYTES = 20_000
"""Of the rows that the model gets when there is no card. In any language, that is below the
default size at which memory clips a result."""

_IMAGE_TYPES = {
    ".png": "image/png",
    ".jpg": "image/jpeg",
    ".jpeg": "image/jpeg",
    ".gif": "image/gif",
    ".webp": "image/webp",
    ".svg": "image/svg+xml",
}


class Output(ABC):
    """A table, a chart, an image or a file. `room` is how many bytes its rows may take."""

    data: bytes

    @abstractmethod
    def _on_card(self, room: int) -> tuple[Attachment, str]:
        """What the card shows, and the summary that the model gets."""

    @abstractmethod
    def _without_card(self, room: int) -> Any:
        """What the model gets when the user can be shown nothing."""


class File(Output):
    """A file to download. Text is saved as UTF-8. The model is told `description`, not `data`."""

    def __init__(self, name: str, data: bytes | str, description: str = "") -> None:
        self.name = name
        self.description = description
        data = data.encode() if isinstance(data, str) else data
        check_size(name, memoryview(data).nbytes)
        self.data = data if type(data) is bytes else bytes(memoryview(data))

    def _on_card(self, room: int) -> tuple[Attachment, str]:
        return self._attachment(), self._summary()

    def _attachment(self) -> Attachment:
        return Attachment("file", self.name, self.description, self.data)

    def _summary(self) -> str:
        kind = type(self).__name__.lower()
        return f"the {kind} {self.name}, {len(self.data)} bytes. {self.description}".strip()

    def _without_card(self, room: int) -> Any:
        return f"[Made, but it cannot be shown to the user from here: {self._summary()}]"


class Image(File):
    """A picture, whose format is that of its name. `description` is also its alternative text."""

    def __init__(self, name: str, data: bytes | str, description: str = "") -> None:
        super().__init__(name, data, description)
        if (suffix := PurePosixPath(name).suffix.lower()) not in _IMAGE_TYPES:
            raise ValueError(f"The image's name {name} must end in {', '.join(_IMAGE_TYPES)}.")
        self._media_type = _IMAGE_TYPES[suffix]

    def _attachment(self) -> Attachment:
        return Attachment("image", self.name, self.description, self.data, self._media_type)


def deliver(result: Any) -> str:
    """Shows the outputs that are anywhere in a result, and returns the text for the model."""
    if result is None:
        return NO_RESULT
    outputs: list[Output] = []

    def keep(value: Any) -> bool:
        if isinstance(value, Output):
            outputs.append(value)
        return isinstance(value, Output)

    try:
        plain = as_plain(result, keep)
    except RecursionError:
        return str(result)
    stand_ins = _stand_ins(outputs)
    plain = stand_ins[plain] if isinstance(plain, Output) else plain
    return plain if isinstance(plain, str) else as_json(plain, stand_ins.__getitem__)


def _stand_ins(outputs: list[Output]) -> dict[Output, Any]:
    page = current_page.get()
    tables = sum(not isinstance(each, File) for each in outputs) or 1
    if not (outputs and page and page.has_card):
        return {each: each._without_card(MAX_UNSHOWN_BYTES // tables) for each in outputs}
    if len(outputs) > MAX_ATTACHMENTS:
        raise ToolError(f"The tool ran, but a result shows at most {MAX_ATTACHMENTS} files.")
    check_size("The tool ran, but its result", sum(len(each.data) for each in outputs))
    shown = {each: each._on_card(MAX_PREVIEW_BYTES // tables) for each in outputs}
    page.show(tuple(attachment for attachment, _ in shown.values()))
    return {each: f"[Shown to the user: {summary}]" for each, (_, summary) in shown.items()}


def check_size(what: str, size: int) -> None:
    if size > MAX_BLOB_BYTES:
        limit = MAX_BLOB_BYTES // 2**20
        raise ToolError(f"{what} cannot be shown: it is larger than the limit of {limit} MB.")

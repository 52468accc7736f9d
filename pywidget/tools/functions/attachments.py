"""Results that are meant for the visitor's eyes, and what the model reads in their place."""

from abc import ABC, abstractmethod
from base64 import b64encode
from pathlib import PurePosixPath
from typing import Any

from ...errors import ToolError
from ..definition import NO_RESULT, SHOWN, Attachment
from .calling_page import current_page
from .results import as_json, as_plain

MAX_BYTES = 5_000_000
MAX_ATTACHMENTS = 10
MAX_UNSHOWN_BYTES = 20_000
"""Of the rows that the model gets when there is no card. In any script, that is less than what
memory lets through by default."""

_IMAGE_TYPES = {
    ".png": "image/png",
    ".jpg": "image/jpeg",
    ".jpeg": "image/jpeg",
    ".gif": "image/gif",
    ".webp": "image/webp",
    ".svg": "image/svg+xml",
}


class Output(ABC):
    """`room` is its share of the bytes that a result has for what can be cut short."""

    @abstractmethod
    def _on_card(self, room: int) -> tuple[Attachment, str]:
        """With the summary for the model."""

    @abstractmethod
    def _without_card(self, room: int) -> Any: ...


class File(Output):
    """A file to download. Text is saved as UTF-8. The model is told `description`, not `data`."""

    def __init__(self, name: str, data: bytes | str, description: str = "") -> None:
        self.name = name
        self.data = data.encode() if isinstance(data, str) else bytes(memoryview(data))
        self.description = description
        _check_size(name, len(self.data))

    def _on_card(self, room: int) -> tuple[Attachment, str]:
        return self._attachment(), self._summary()

    def _attachment(self) -> Attachment:
        return Attachment("file", self.name, self.description, b64encode(self.data).decode())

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
        data = b64encode(self.data).decode()
        return Attachment("image", self.name, self.description, data, self._media_type)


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
    sharing = sum(not isinstance(each, File) for each in outputs) or 1
    if not (outputs and page and page.has_card):
        return {each: each._without_card(MAX_UNSHOWN_BYTES // sharing) for each in outputs}
    if len(outputs) > MAX_ATTACHMENTS:
        raise ToolError(f"The tool ran, but a result shows at most {MAX_ATTACHMENTS} files.")
    taken = sum(len(each.data) for each in outputs if isinstance(each, File))
    _check_size("The tool ran, but its result", taken)
    shown = {each: each._on_card((MAX_BYTES - taken) // sharing) for each in outputs}
    page.show(tuple(attachment for attachment, _ in shown.values()))
    return {each: f"{SHOWN}{summary}]" for each, (_, summary) in shown.items()}


def _check_size(what: str, size: int) -> None:
    if size > MAX_BYTES:
        raise ToolError(f"{what} cannot be shown: it has {size} bytes; the limit is {MAX_BYTES}.")

"""`--file`: files that go with the first question. The model gets their profiles, as in a page."""

import logging
import sqlite3
from base64 import b64encode
from collections.abc import Sequence
from contextlib import closing
from functools import partial
from pathlib import Path

from ...conversation.entries import AttachedFile
from ...errors import AgentError, ConfigError, ToolError
from ...files.new_file import NewFile, checked_name
from ...files.read_tool import ReadTool, no_such_file
from ...files.reading import read_page, read_profile
from ...limits import MAX_FILE_BYTES, MAX_FILES
from ...protocol.messages import Base64Image, ImageBlock
from ..cpython.threads import in_thread

# Not from `mimetypes`: before Python 3.13 it knows WebP only if the system does.
_IMAGE_TYPES = {f".{kind}": f"image/{kind}" for kind in ("png", "jpeg", "gif", "webp")}
_IMAGE_TYPES |= dict.fromkeys((".jpg", ".jpe", ".jfif"), "image/jpeg")


class Attachments:
    def __init__(self, paths: Sequence[Path]) -> None:
        """Reads them, which can take long."""
        if len(paths) > MAX_FILES:
            raise ConfigError(f"A question can have at most {MAX_FILES} files.")
        # It warns of every flaw that it reads past.
        logging.getLogger("pypdf").setLevel(logging.CRITICAL)
        self.images: list[ImageBlock] = []
        self.files: list[NewFile] = []
        self._named: dict[AttachedFile, bytes] = {}
        for path in paths:
            try:
                self._add(path)
            except OSError as error:
                raise ConfigError(f"{path} cannot be read: {error.strerror}.") from error
            except (AgentError, ToolError) as error:
                raise ConfigError(str(error)) from error

    @property
    def tools(self) -> ReadTool:
        async def page(name: str, data: bytes, number: int) -> str:
            return await in_thread(partial(read_page, name, data, number))

        return ReadTool(lambda _, name: self.find(name), page)

    async def find(self, name: str) -> bytes:
        by_name = {file.name: data for file, data in self._named.items()}
        if name not in by_name:
            raise no_such_file(name, by_name)
        return by_name[name]

    def _add(self, path: Path) -> None:
        # Not by its stated size, which a pipe does not have.
        with path.open("rb") as opened:
            data = opened.read(MAX_FILE_BYTES + 1)
        name = checked_name(path.name, len(data))
        if kind := _IMAGE_TYPES.get(path.suffix.lower()):
            self.images.append(ImageBlock(Base64Image(kind, b64encode(data).decode())))
            return
        with closing(sqlite3.connect(":memory:")) as database:
            file = NewFile(name, data, read_profile(name, data, database, lambda _: None))
        self.files.append(file)
        self._named[file.among([*self._named])[0]] = data

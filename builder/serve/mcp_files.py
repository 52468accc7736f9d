"""Notices edits to the files of a project's MCP servers, which read them in another process.

What such a server reads cannot be observed from here. So the files that count are those named in
its command line or in its source, and a change during a request for tools is taken as its own.
"""

import os
import re
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import replace
from pathlib import Path

from starlette.types import ASGIApp, Message, Receive, Scope, Send

from pywidget.hosts.cpython.servers import StdioServer

from ..errors import BuildError
from ..project import Project
from ..project.server_code import may_import, server_files
from .data_files import without_log_suffix

_SCRIPTS = (".py", ".js", ".mjs", ".cjs", ".ts", ".rb", ".sh")
_QUOTED = re.compile(r"""(?=["'`]([\w ./-]{1,200})["'`])""")

Versions = set[tuple[Path, int, int]]
"""Files, each with its time of change and its size."""


class McpFiles:
    def __init__(self, project: Project) -> None:
        self._places = _named_places(project)
        self._lock = threading.Lock()
        self._requests = 0
        # None until the first request, which is what starts a server.
        self._versions: Versions | None = None
        self._edited: set[Path] = set()
        self._written: set[Path] = set()

    def is_outdated(self) -> bool:
        with self._lock:
            if self._versions is not None:
                self._note_changes()
            return bool(self._edited)

    def watching(self, app: ASGIApp) -> ASGIApp:
        async def watched(scope: Scope, receive: Receive, send: Send) -> None:
            with ExitStack() as request:
                if scope.get("path", "").startswith("/ai/tools"):
                    request.enter_context(self._request())

                async def respond(message: Message) -> None:
                    # The tool has returned, and whoever gets this answer may edit a file at once.
                    request.close()
                    await send(message)

                await app(scope, receive, respond)

        return watched if self._places else app

    @contextmanager
    def _request(self) -> Iterator[None]:
        self._count_request(+1)
        try:
            yield
        finally:
            self._count_request(-1)

    def _count_request(self, step: int) -> None:
        with self._lock:
            self._note_changes()
            self._requests += step

    def _note_changes(self) -> None:
        before, self._versions = self._versions, _versions(self._places)
        if before is None:
            return
        changed = {without_log_suffix(path) for path, _, _ in before ^ self._versions}
        if self._requests:
            self._written |= changed
        else:
            self._edited |= changed - self._written


def _named_places(project: Project) -> set[Path]:
    """Files and folders inside the project. Many do not exist: most strings are not paths."""
    folder = project.folder
    places = set(server_files(folder, replace(project.server, tools=[], user=None)))
    scripts = {each for each in places if each.is_relative_to(folder)}
    for server in project.server.mcp.values():
        if isinstance(server, StdioServer):
            # These can name a folder too.
            words = (*server.args, *server.env.values())
            places |= {folder / word.rpartition("=")[2] for word in words}
    # A script with a syntax error reads nothing, and an edit to it restarts the server anyway.
    with suppress(BuildError):
        scripts |= may_import(folder, scripts)
    for script in (each for each in scripts if each.suffix in _SCRIPTS and each.is_file()):
        names = _QUOTED.findall(script.read_text("utf-8", "replace"))
        places |= {root / name for root in (folder, script.parent) for name in names}
    real = {Path(os.path.realpath(each)) for each in places}
    return {each for each in real if folder in each.parents}


def _versions(places: set[Path]) -> Versions:
    paths = [*places, *(Path(f"{place}-wal") for place in places)]
    for place in places:
        with suppress(OSError):
            paths += place.iterdir()
    versions = set()
    for path in paths:
        with suppress(OSError):
            # Merely reading a SQLite database can make an empty -wal file and a -shm file.
            is_data = not path.name.endswith(("-shm", ".log")) and path.is_file()
            if is_data and (status := path.stat()).st_size:
                versions.add((path, status.st_mtime_ns, status.st_size))
    return versions

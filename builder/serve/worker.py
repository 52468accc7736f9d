"""The process that serves one version of a project. Only a new one imports its code afresh."""

import gc
import logging
import multiprocessing
import os
import signal
import socket
import sys
import threading
import traceback
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from multiprocessing.connection import Connection
from pathlib import Path

import uvicorn

from pywidget.errors import ConfigError

from ..project import Project
from ..windows import IS_WINDOWS
from .address import Address
from .data_files import DataFiles
from .mcp_files import McpFiles

_GRACE_SECONDS = 5
_EXIT_SECONDS = 15
# The usual loop of Windows ties a socket to itself for good, and the next worker could not use it.
_LOOP = "asyncio:SelectorEventLoop" if IS_WINDOWS else "auto"


@dataclass(frozen=True)
class Loading:
    """How loading the project went."""

    problem: str | None
    files: DataFiles
    warnings: tuple[str, ...] = ()


class Worker:
    def __init__(
        self, project: Project, dist: Path, address: Address, listener: socket.socket
    ) -> None:
        """Returns once `loading` is known, so that a broken project never replaces a good one."""
        context = multiprocessing.get_context("spawn")
        self._pipe, theirs = context.Pipe()
        arguments = (project, dist, address, listener, theirs)
        self._process = context.Process(target=_work, args=arguments)
        self._process.start()
        theirs.close()
        try:
            self.loading: Loading = self._pipe.recv()
        except EOFError:
            problem = "The server ended while it was loading the project."
            self.loading = Loading(problem, DataFiles(project.folder))
        except BaseException:
            self._process.kill()
            raise
        if self.loading.problem:
            self.stop()

    @property
    def alive(self) -> bool:
        return self._process.is_alive()

    def begin(self) -> None:
        self._pipe.send("begin")

    def outdated_by(self, changed: set[Path]) -> bool:
        self._pipe.send(changed)
        try:
            return bool(self._pipe.recv())
        except EOFError:
            return False

    def stop(self) -> None:
        self._pipe.close()
        try:
            self._process.join(_EXIT_SECONDS)
        finally:
            # Also on a second Ctrl-C, or Python would wait at its exit for a tool that is stuck.
            self._process.kill()


def _work(
    project: Project, dist: Path, address: Address, listener: socket.socket, pipe: Connection
) -> None:
    # Ctrl-C reaches this process too, but its parent decides when it stops.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    from .app import create_site  # noqa: PLC0415 (slow, and only this process needs it)

    # Tools find their files as they do in the browser and in the terminal.
    os.chdir(project.folder)
    # Cached bytecode hides an edit that keeps a file's size and falls in the same second.
    sys.dont_write_bytecode = True
    logging.basicConfig(format="%(message)s")
    logging.getLogger("pywidget.gateway").setLevel(logging.INFO)
    mcp_files = McpFiles(project)
    (files := DataFiles(project.folder)).watch()
    try:
        with _held_warnings() as warnings:
            site = mcp_files.watching(create_site(project, dist, address))
    except (Exception, SystemExit) as error:
        problem = (
            str(error) if isinstance(error, ConfigError) else _project_traceback(error, project)
        )
        pipe.send(Loading(problem, files))
        return
    files.loaded()
    # A full collection would go through all that was imported, and hold up every stream.
    gc.freeze()
    config = uvicorn.Config(
        site, loop=_LOOP, log_level="warning", timeout_graceful_shutdown=_GRACE_SECONDS
    )
    server = uvicorn.Server(config)

    def answer_parent() -> None:
        with suppress(EOFError, ConnectionError):
            while True:
                pipe.send(files.outdated_by(pipe.recv()) or mcp_files.is_outdated())
        server.should_exit = True

    with suppress(EOFError, ConnectionError):
        pipe.send(Loading(None, files, tuple(warnings)))
        pipe.recv()
        threading.Thread(target=answer_parent, daemon=True).start()
        server.run([listener])


@contextmanager
def _held_warnings() -> Iterator[list[str]]:
    """Collects the gateway's warnings, so that the parent need not repeat them at each restart."""
    warnings: list[str] = []

    def hold(record: logging.LogRecord) -> bool:
        warnings.append(record.getMessage())
        return False

    logger = logging.getLogger("pywidget.gateway")
    logger.addFilter(hold)
    try:
        yield warnings
    finally:
        logger.removeFilter(hold)


def _project_traceback(error: BaseException, project: Project) -> str:
    frames = traceback.extract_tb(error.__traceback__)
    own = [frame for frame in frames if Path(frame.filename).is_relative_to(project.folder)]
    return "".join([*traceback.format_list(own), *traceback.format_exception_only(error)]).strip()

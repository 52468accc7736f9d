"""The process that serves one version of a project. Only a new one imports its code afresh."""

import logging
import multiprocessing
import os
import signal
import socket
import sys
import threading
import traceback
from contextlib import suppress
from multiprocessing.connection import Connection
from pathlib import Path

import uvicorn

from pywidget.errors import ConfigError

from ..config import Project
from ..errors import BuildError
from .address import Address

_GRACE_SECONDS = 5
_EXIT_SECONDS = 15


class Worker:
    def __init__(
        self, project: Project, dist: Path, address: Address, listener: socket.socket
    ) -> None:
        """Returns once the project has loaded, so that a broken one never replaces a good one."""
        context = multiprocessing.get_context("spawn")
        self._pipe, theirs = context.Pipe()
        arguments = (project, dist, address, listener, theirs)
        self._process = context.Process(target=_work, args=arguments)
        self._process.start()
        theirs.close()
        try:
            problem = self._pipe.recv()
        except EOFError:
            problem = "The server ended while it was loading the project."
        except BaseException:
            self._process.kill()
            raise
        if problem:
            self.stop()
            raise BuildError(problem)

    @property
    def alive(self) -> bool:
        return self._process.is_alive()

    def begin(self) -> None:
        self._pipe.send("begin")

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
    # Ctrl-C reaches this process too, and stopping it is for its parent to do.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    from .site import create_site  # noqa: PLC0415 (slow, and only this process needs it)

    # Tools find their files as they do in the browser and in the terminal.
    os.chdir(project.folder)
    # Cached bytecode hides an edit that keeps a file's size and falls in the same second.
    sys.dont_write_bytecode = True
    logging.basicConfig(format="%(message)s")
    logging.getLogger("pywidget.gateway").setLevel(logging.INFO)
    try:
        site = create_site(project, dist, address)
    except (Exception, SystemExit) as error:
        pipe.send(str(error) if isinstance(error, ConfigError) else _project_fault(error, project))
        return
    config = uvicorn.Config(site, log_level="warning", timeout_graceful_shutdown=_GRACE_SECONDS)
    server = uvicorn.Server(config)

    def stop_with_parent() -> None:
        pipe.poll(None)
        server.should_exit = True

    with suppress(EOFError, ConnectionError):
        pipe.send(None)
        pipe.recv()
        threading.Thread(target=stop_with_parent, daemon=True).start()
        server.run([listener])


def _project_fault(error: BaseException, project: Project) -> str:
    frames = traceback.extract_tb(error.__traceback__)
    own = [frame for frame in frames if Path(frame.filename).is_relative_to(project.folder)]
    return "".join([*traceback.format_list(own), *traceback.format_exception_only(error)]).strip()

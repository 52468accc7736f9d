"""Builds and serves a project, and does both again when it changes."""

import signal
import socket
from contextlib import closing, suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import Event

import click
import watchfiles

from pywidget.hosts.cpython.environment import ENV_FILE

from ..errors import BuildError
from ..progress import console
from ..project import Project, load_project
from ..site.build import build
from ..site.report import publication
from ..sources import Sources
from .address import Address
from .data_files import DataFiles
from .worker import Worker


def serve(folder: Path, address: Address) -> None:
    stopped = _stop_on_signals()
    folder = folder.resolve()
    with TemporaryDirectory() as out, suppress(KeyboardInterrupt):
        scratch = Path(out)
        address.check(load_project(folder, scratch))
        changes = watchfiles.watch(
            folder,
            stop_event=stopped,
            rust_timeout=200,
            yield_on_timeout=True,
            ignore_permission_denied=True,
        )
        with (
            address.listen() as listener,
            closing(_Server(folder, scratch, address, listener)) as server,
        ):
            # Watching starts here, so that an edit during the first build is not missed.
            next(changes, None)
            server.rebuild()
            port = listener.getsockname()[1]
            click.echo(f"Serving http://{address.name}:{port}/ (Ctrl-C stops)")
            for batch in changes:
                server.handle_changes({Path(path) for _, path in batch})


def _stop_on_signals() -> Event:
    """The interrupt alone can be lost, in a finalizer or in a library that catches everything."""
    stopped = Event()

    def stop(*_: object) -> None:
        stopped.set()
        raise KeyboardInterrupt

    for each in (signal.SIGINT, signal.SIGTERM):
        signal.signal(each, stop)
    return stopped


class _Server:
    """The socket stays open from one worker to the next, so no request is turned away."""

    def __init__(
        self, folder: Path, scratch: Path, address: Address, listener: socket.socket
    ) -> None:
        self._folder = folder
        # A build that turns out not to load must leave the files of the one that is being served.
        self._spare, self._served = scratch / "a", scratch / "b"
        self._address = address
        self._listener = listener
        self._project: Project | None = None
        self._worker: Worker | None = None
        self._problem = ""
        # What a version that did not load had tried to read.
        self._failed_on = DataFiles(folder)
        self._said: list[str] = []
        self._sources = Sources()

    def rebuild(self) -> None:
        self._project = project = load_project(self._folder, self._spare)
        self._address.check(project)
        with self._sources.recording():
            built = build(self._folder, self._spare)
        worker = Worker(project, self._spare, self._address, self._listener)
        if worker.loading.problem:
            self._failed_on = worker.loading.files
            raise BuildError(worker.loading.problem)
        self._failed_on = DataFiles(self._folder)
        self._print_if_new([publication(built.project), *worker.loading.warnings])
        self._spare, self._served = self._served, self._spare
        previous, self._worker = self._worker, worker
        if previous:
            previous.stop()
        worker.begin()

    def handle_changes(self, changed: set[Path]) -> None:
        if self._worker and not self._worker.alive:
            raise BuildError("The server has ended unexpectedly.")
        try:
            if self._sources.have_changed() or (changed and self._needs_rebuild(changed)):
                self.rebuild()
                self._problem = ""
                console.print("Rebuilt.")
        except (BuildError, OSError) as error:
            if str(error) != self._problem:
                console.print(f"Error: {error}\nThe last version that worked is still served.")
            self._problem = str(error)

    def close(self) -> None:
        if self._worker:
            self._worker.stop()

    def _print_if_new(self, texts: list[str]) -> None:
        for text in texts:
            if text and text not in self._said:
                console.print(text)
        self._said = texts

    def _needs_rebuild(self, changed: set[Path]) -> bool:
        try:
            project = load_project(self._folder, self._spare)
        except BuildError:
            # So that the fix causes a rebuild, even if it only puts back what was there.
            self._project = None
            raise
        page = self._folder / str(project.page)
        return (
            project != self._project
            or any(
                each.suffix == ".py" or each in (page, self._folder / ENV_FILE) for each in changed
            )
            or self._failed_on.outdated_by(changed)
            or bool(self._worker and self._worker.outdated_by(changed))
        )

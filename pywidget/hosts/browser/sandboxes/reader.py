"""Reads attached files in a sandbox of its own, which never runs a model's code."""

import asyncio
from collections.abc import Callable
from functools import cache
from typing import Any

from ....files.kinds import libraries_for
from ....files.new_file import NewFile
from ....files.profile import Profile
from ....protocol.json_codec import loads, read
from ....sandbox.catalogue import Catalogue
from ..bridge import Remote
from .sandbox import Sandbox, Spare

# WebAssembly gives memory back only when its worker ends.
_IDLE_SECONDS = 30
_MAX_KEPT_BYTES = 200 * 2**20

Report = Callable[[float], object]


class Reader:
    def __init__(self, worker: Remote) -> None:
        self._worker = worker
        self.spare = Spare(worker)
        self._catalogue: Catalogue | None = None
        self._sandbox: Sandbox | None = None
        self._busy = asyncio.Lock()
        self._idle: asyncio.TimerHandle | None = None
        self._databases: dict[str, bytes] = {}
        """By blob, from the reading that made the profile, until a notebook takes it."""

    async def catalogue(self) -> Catalogue:
        if not self._catalogue:
            pack = await self._worker.call("readFile", "catalogue")
            self._catalogue = read(Catalogue, loads(pack.decode()))
        return self._catalogue

    async def new_file(self, name: str, data: bytes, report: Report) -> NewFile:
        with_sql = (await self.catalogue()).has_sandbox
        profile, databases = await self._ask("profile", [name, with_sql], data, report)
        file = NewFile(name, data, read(Profile, profile), with_sql)
        for database in databases:
            self._databases[file.blob] = database
        while (
            len(self._databases) > 1 and sum(map(len, self._databases.values())) > _MAX_KEPT_BYTES
        ):
            self.forget(next(iter(self._databases)))
        return file

    async def take_database(self, blob: str, name: str, data: bytes, report: Report) -> bytes:
        if kept := self._databases.pop(blob, None):
            return kept
        return (await self._ask("profile", [name, True], data, report))[1][0]

    def forget(self, blob: str) -> None:
        self._databases.pop(blob, None)

    async def page(self, name: str, data: bytes, number: int) -> str:
        return str((await self._ask("page", [name, number], data, lambda _: None))[0])

    async def _ask(
        self, method: str, arguments: list[Any], data: bytes, report: Report
    ) -> tuple[Any, list[bytes]]:
        """The first of the arguments is the file's name."""
        catalogue = await self.catalogue()
        async with self._busy:
            if self._idle:
                self._idle.cancel()
            if not self._sandbox or self._sandbox.has_ended:
                # The notebook is needed only afterwards, so it is the one that can wait.
                self._sandbox = self.spare.take(replace=True)
            sandbox = self._sandbox
            try:
                await sandbox.isolated()
                await sandbox.install(catalogue.roles_for(libraries_for(arguments[0], data)))
                return await sandbox.ask(method, arguments, data, report=report)
            finally:
                self._idle = asyncio.get_running_loop().call_later(_IDLE_SECONDS, sandbox.end)


@cache
def reader_of(worker: Remote) -> Reader:
    return Reader(worker)

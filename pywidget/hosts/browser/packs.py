"""Modules that arrive after start-up, as packs: zip files that the build closed under import."""

import asyncio
import importlib
import sys

from ...tasks import spawn
from ...views.markdown.lazy import RENDERER
from .bridge import Remote
from .unpacking import unpack

BUILT_IN: tuple[str, ...] = ("openapi", "files", "sandbox", "search", "device")
"""The kinds of tools in `built_in/`. A build has the pack of one only if its project uses it."""

AGENT_PACKS: dict[str, tuple[str, ...]] = {
    "agent": (
        "pywidget.hosts.browser.agent_worker",
        RENDERER,
        # These are imported inside functions of the standard library, which the build never runs.
        "encodings.cp437",
        "encodings.punycode",
        "unicodedata",
    ),
    "validation": ("pywidget.tools.checking.validation",),
    "highlighting": ("pywidget.views.markdown.highlighting",),
    "pagetools": ("pywidget.tools.page",),
    "tables": ("pywidget.views.table_file",),
    "mathml": ("pywidget.views.markdown.mathml",),
    **{
        kind: (f"pywidget.hosts.browser.built_in.{kind}", "pywidget.hosts.browser.calling_page")
        for kind in BUILT_IN
    },
}
"""What the build imports to find each pack's contents. The first pack starts the worker, and is
the only one that the others rely on."""


class Packs:
    def __init__(self, worker: Remote) -> None:
        self._worker = worker
        self._loads: dict[str, asyncio.Task[Exception | None]] = {}

    def has(self, name: str) -> bool:
        return all(module in sys.modules for module in AGENT_PACKS[name])

    def prefetch(self, name: str) -> asyncio.Task[Exception | None]:
        if name not in self._loads:
            self._loads[name] = spawn(self._load(name))
        return self._loads[name]

    async def require(self, name: str) -> None:
        if error := await asyncio.shield(self.prefetch(name)):
            raise error

    async def _load(self, name: str) -> Exception | None:
        try:
            folder = unpack(await self._worker.call("download", name))
        except Exception as error:
            del self._loads[name]
            return error
        sys.path.append(str(folder))
        # A pack can hold further modules of a package that is already imported.
        for package, module in list(sys.modules.items()):
            if isinstance(path := getattr(module, "__path__", None), list):
                path.append(str(folder.joinpath(*package.split("."))))
        for module_name in AGENT_PACKS[name]:
            importlib.import_module(module_name)
        return None

"""The library of a project's tools: Python's own, pywidget, and what `@tool` imports.

The tools' worker starts from the agent's pack, which the browser already has, and from a pack of
what else the project was seen to import. `lazy_library.py` fetches the rest in pieces.
"""

import json
import marshal
import zipfile
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from pywidget.hosts.browser.lazy_library import INDEX_FILE
from pywidget.hosts.browser.tools_worker import OWN_LIBRARIES

from ..archives import Files, as_pack, as_zip, read_folder, read_zip
from ..cache import cached, digest
from ..packages.bytecode import standard_library
from ..toolchain import Toolchain
from .agent import STAND_INS, OwnPacks
from .zstd import compressed

_AGENT_ONLY = tuple(
    f"pywidget/{name}/" for name in ("controller", "conversation", "views", "trace", "tools/page")
)
# Only a project with [files] has these, in packs of their own.
_AGENT_ONLY += tuple(
    f"pywidget/{name}"
    for name in ("files/", "sandbox/", "hosts/browser/sandbox", "hosts/browser/built_in/")
)
_LAZY_LIBRARY = "pywidget/hosts/browser/lazy_library.pyc"


@dataclass(frozen=True)
class Library:
    toolchain: Toolchain
    own: OwnPacks
    site: Path
    """A zip of what `@tool` imports."""

    def whole(self) -> bytes:
        """As one pack, for a sandbox, which can fetch nothing."""

        def fill(folder: Path) -> None:
            (folder / "pack").write_bytes(compressed(as_zip(self._files())))

        return (cached("whole-library", self._key, fill) / "pack").read_bytes()

    @property
    def archive(self) -> Path:
        """A zip of every file as the tools' worker would get it."""
        return self._folder / "library.zip"

    def pieces(self) -> Files:
        return read_folder(self._folder / "pieces", "*")

    def first_pack(self, imported: Iterable[str]) -> bytes:
        index = json.loads((self._folder / "index.json").read_bytes())
        with zipfile.ZipFile(self.archive) as archive:
            files = {name: archive.read(name) for name in imported if index["files"][name]}
            files["sitecustomize.pyc"] = archive.read(_LAZY_LIBRARY)
        # Version 2 has no references between equal values, which vary from run to run.
        return compressed(as_zip(files | {INDEX_FILE: marshal.dumps(index, 2)}))

    @property
    def _key(self) -> str:
        return digest(self.own.key, self.site.parent.name, Path(__file__).read_bytes())

    @cached_property
    def _folder(self) -> Path:
        return cached("tools-library", self._key, self._split)

    def _files(self) -> Files:
        own = {n: code for n, code in self.own.compiled().items() if not n.startswith(_AGENT_ONLY)}
        typed = {f"{OWN_LIBRARIES}/{name}": code for name, code in read_zip(self.site).items()}
        return read_zip(standard_library(self.toolchain)) | own | typed

    def _split(self, folder: Path) -> None:
        files = self._files()
        shared = {
            name: code
            for name, code in self.own.start_files().items()
            if name in files and name.removesuffix("c") not in STAND_INS
        }
        (folder / "library.zip").write_bytes(as_zip(files | shared))
        groups: dict[str, Files] = defaultdict(dict)
        for name in files.keys() - shared.keys():
            groups[_piece_of(name)][name] = files[name]
        pieces = {piece: as_pack(groups[piece]) for piece in sorted(groups)}
        (folder / "pieces").mkdir()
        for piece, pack in pieces.items():
            (folder / "pieces" / piece).write_bytes(pack)
        index = {
            "files": {name: None if name in shared else _piece_of(name) for name in sorted(files)},
            "sizes": {piece: len(pack) for piece, pack in pieces.items()},
            # The pieces' folder is named after the pack that has this index.
            "digest": digest(*pieces.values()),
        }
        (folder / "index.json").write_text(json.dumps(index), encoding="utf-8")


def _piece_of(file: str) -> str:
    """One for each top-level module or package. GitHub Pages hides names that start with `_`."""
    top = file.partition("/")[0].removesuffix(".pyc")
    return f"{top.strip('_').lower()}.pack"

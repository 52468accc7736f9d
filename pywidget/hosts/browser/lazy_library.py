"""Gives tools the whole standard library, and fetches each part when it is first imported.

The tools' pack has this as `sitecustomize`, which runs before Pyodide's own imports, so it can use
little but the modules that are built in. The library seems to be where Python expects it, and each
file is read from the first zip that has it: the tools' pack, the agent's, or a fetched piece.
"""

# ruff: noqa: PTH103, PTH123 (pathlib cannot be imported yet)

import marshal
import os
import sys
import zlib
from importlib.machinery import ModuleSpec, SourcelessFileLoader
from zipimport import zipimporter

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterator
    from typing import Any

INDEX_FILE = "library-index.marshal"
_SCRATCH = "/lib/fetched"
_GZIP = 31


class LibraryUnavailableError(RuntimeError):
    """Not an ImportError, which much code takes for a module that does not exist, and remembers."""

    def __init__(self, message: str, *, retryable: bool = True) -> None:
        super().__init__(message)
        self.retryable = retryable


class Library:
    download: "Callable[[str, int], Any]"
    """Takes a piece's name and size, and gives its bytes or else an error, from JavaScript."""

    def __init__(self, first_pack: zipimporter, root: str) -> None:
        index = marshal.loads(first_pack.get_data(INDEX_FILE))
        self.root = root
        self.files: dict[str, str | None] = index["files"]
        """The piece of each file, unless it is in the agent's pack."""
        self.failure: LibraryUnavailableError | None = None
        """The latest."""
        self._sizes: dict[str, int] = index["sizes"]
        self._first_pack, self._agent_pack = first_pack, zipimporter(root)
        self._pieces: dict[str, zipimporter] = {}

    def read(self, path: str) -> bytes:
        file = os.path.relpath(path, self.root)
        if file not in self.files:
            raise FileNotFoundError(path)
        if not (piece := self.files[file]):
            return self._agent_pack.get_data(file)
        try:
            return self._first_pack.get_data(file)
        except OSError:
            pass
        if piece not in self._pieces:
            self._pieces[piece] = self._fetch(piece)
        return self._pieces[piece].get_data(file)

    def _fetch(self, piece: str) -> zipimporter:
        got = self.download(piece, self._sizes[piece])
        if hasattr(got, "message"):
            self.failure = LibraryUnavailableError(got.message, retryable=got.retryable)
            raise self.failure
        return zipimporter(_write(piece, zlib.decompress(got.to_bytes(), _GZIP)))


class _Folder:
    """Finds the modules of one folder of the library, and fetches nothing to do so."""

    def __init__(self, path: str) -> None:
        if not f"{path}/".startswith(f"{library.root}/"):
            raise ImportError("It is not in the library.", path=path)
        self._prefix = f"{path}/".removeprefix(f"{library.root}/")

    def find_spec(self, name: str, _: object = None) -> ModuleSpec | None:
        stem = self._prefix + name.rpartition(".")[2]
        for file in (f"{stem}/__init__.pyc", f"{stem}.pyc"):
            if file in library.files:
                path = f"{library.root}/{file}"
                spec = ModuleSpec(name, _Loader(name, path), origin=path)
                spec.has_location = True
                if file != f"{stem}.pyc":
                    spec.submodule_search_locations = [f"{library.root}/{stem}"]
                return spec
        return None

    def iter_modules(self, prefix: str = "") -> "Iterator[tuple[str, bool]]":
        """For `pkgutil`."""
        for file in library.files:
            if file.startswith(self._prefix) and file.endswith(".pyc"):
                name, _, rest = file.removeprefix(self._prefix).removesuffix(".pyc").partition("/")
                if name != "__init__" and rest in ("", "__init__"):
                    yield prefix + name, bool(rest)


class _Loader(SourcelessFileLoader):
    def get_data(self, path: str) -> bytes:
        return library.read(path)

    def get_resource_reader(self, name: "Any" = None) -> "Any":
        """`importlib.resources` gets a copy of the package on disk."""
        own = self.path.removeprefix(f"{library.root}/")
        package = own.rpartition("/")[0]
        for file in library.files:
            if file == own or file.startswith(f"{package}/"):
                _write(f"files/{file}", library.read(f"{library.root}/{file}"))
        return SourcelessFileLoader(self.name, f"{_SCRATCH}/files/{own}").get_resource_reader(name)


def _write(name: str, content: bytes) -> str:
    path = f"{_SCRATCH}/{name}"
    os.makedirs(path.rpartition("/")[0], exist_ok=True)
    with open(path, "wb") as file:
        file.write(content)
    return path


library: Library

if __name__ == "sitecustomize":
    _first_pack = __loader__  # type: ignore[name-defined]
    sys.path.remove(_first_pack.archive)
    library = Library(_first_pack, next(path for path in sys.path if path.endswith(".zip")))
    sys.path_hooks.insert(0, _Folder)
    sys.path_importer_cache.clear()

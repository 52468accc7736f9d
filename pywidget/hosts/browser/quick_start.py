"""Makes importing, and making objects, quick.

The agent's pack has this as `sitecustomize`, which runs before Pyodide's own imports, so it can use
little but the modules that are built in.

It leans on the insides of `zipimport` and `dataclasses`, which is safe only because the build pins
the interpreter and checks them: see `builder/packs/internals.py`.
"""

import gc
import marshal
import os
import sys
from _frozen_importlib import ModuleSpec

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import CodeType
    from typing import Any

METHODS_FILE = "dataclass-methods.marshal"
methods: "dict[str, CodeType]" = {}
"""By their source, the methods that `dataclasses` would compile again on every visit."""

_ZIP_HEADER_BYTES = 30
_PYC_HEADER_BYTES = 16


class _Pack:
    """Imports from the zip with one read, where `zipimport` loads each module twice."""

    def __init__(self, importer: "Any") -> None:
        self._archive: str = importer.archive
        self._entries: dict[str, Any] = importer._get_files()

    def find_spec(self, name: str, *_: object) -> "ModuleSpec | None":
        stem = name.replace(".", "/")
        for file in (f"{stem}.pyc", f"{stem}/__init__.pyc"):
            if file in self._entries:
                origin = f"{self._archive}/{file}"
                spec = ModuleSpec(name, self, origin=origin, loader_state=file)  # type: ignore[arg-type]
                spec.has_location = True
                if file != f"{stem}.pyc":
                    spec.submodule_search_locations = [f"{self._archive}/{stem}"]
                return spec
        return None

    def create_module(self, _: object) -> None:
        pass

    def exec_module(self, module: "Any") -> None:
        bytecode = memoryview(self.read(module.__spec__.loader_state))[_PYC_HEADER_BYTES:]
        exec(marshal.loads(bytecode), module.__dict__)

    def read(self, file: str) -> bytes:
        _, _, size, _, offset, *_ = self._entries[file]
        # Opened each time, because an open file is no part of a snapshot of Python's memory.
        descriptor = os.open(self._archive, os.O_RDONLY)
        try:
            return os.pread(descriptor, size, offset + _ZIP_HEADER_BYTES + len(file.encode()))
        finally:
            os.close(descriptor)


def _run_methods(source: str, *namespaces: "dict[str, Any]") -> None:
    if source not in methods:
        methods[source] = compile(source, "<string>", "exec")
    exec(methods[source], *namespaces)


def _unguarded(dataclass: "Any") -> "Any":
    """Making a frozen object takes three times as long. mypy and the tests, where they are frozen,
    have already shown that none is changed, and no project's code runs in this worker."""

    def decorate(kind: "Any" = None, /, *, frozen: bool = False, **options: bool) -> "Any":
        if kind is None:
            return lambda kind: decorate(kind, frozen=frozen, **options)
        # Without one, a fifth of the time goes on writing its signature there.
        kind.__doc__ = kind.__doc__ or " "
        return dataclass(kind, **{"unsafe_hash": frozen and options.get("eq", True)} | options)

    return decorate


if __name__ == "sitecustomize":
    # Nothing that importing makes is garbage. `agent_worker.start` turns it on again.
    gc.disable()
    _pack = _Pack(__loader__)  # type: ignore[name-defined]
    sys.meta_path.insert(len(sys.meta_path) - 1, _pack)
    methods |= marshal.loads(_pack.read(METHODS_FILE))
    _dataclasses = vars(__import__("dataclasses"))
    _dataclasses |= {"exec": _run_methods, "dataclass": _unguarded(_dataclasses["dataclass"])}

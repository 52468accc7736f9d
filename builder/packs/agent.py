"""The packs that are the same for every project: pywidget, its libraries and Python's own."""

import marshal
import zipfile
from dataclasses import dataclass
from io import BytesIO
from pathlib import Path
from tempfile import TemporaryDirectory

import pywidget
from pywidget.hosts.browser.packs import AGENT_PACKS
from pywidget.hosts.browser.quick_start import METHODS_FILE

from ..archives import Files, as_zip, read_folder, read_zip
from ..cache import cached, digest
from ..packages.bytecode import compiled, recipe_key, standard_library, standard_sources
from ..packages.libraries import own_sources
from ..progress import step
from ..toolchain import Toolchain
from . import zstd
from .internals import check_internals, pyodide_sources

_CPYTHON_ONLY = ("pywidget/hosts/cpython/", "pywidget/hosts/terminal/", "pywidget/gateway/")
# asyncio imports these for processes, sockets and TLS, which a browser does not have. With what
# they import in turn, they would be a seventh of the start-up pack.
STAND_INS = {
    "subprocess.py": b"PIPE, STDOUT, DEVNULL = -1, -2, -3\n",
    "asyncio/unix_events.py": (
        b"from .events import _BaseDefaultEventLoopPolicy as _DefaultEventLoopPolicy\n"
        b"__all__ = ()\n"
    ),
    **{
        f"asyncio/{name}.py": b"__all__ = ()\n" for name in ("base_events", "streams", "subprocess")
    },
    "socket.py": b"from _socket import *\n",
    "ssl.py": b"raise ImportError('A browser has no ssl module.')\n",
    # zipfile and shutil try these, and a pack's members are not compressed.
    **dict.fromkeys(
        ["bz2.py", "lzma.py", "compression/__init__.py"],
        b"raise ImportError('The agent leaves this module out.')\n",
    ),
}
_NOT_DATA = (".pyc", ".pyi", ".so", ".typed")
_QUICK_START = "pywidget/hosts/browser/quick_start.py"


@dataclass(frozen=True)
class OwnPacks:
    folder: Path

    @property
    def key(self) -> str:
        return self.folder.name

    def packs(self) -> Files:
        """By role."""
        return {role: (self.folder / role).read_bytes() for role in AGENT_PACKS}

    def start_files(self) -> Files:
        return read_zip(self.folder / "start.zip")

    def compiled(self) -> Files:
        """All of pywidget that can run in a browser."""
        return read_zip(self.folder / "pywidget.zip")


def own_packs(toolchain: Toolchain, site: Path) -> OwnPacks:
    """`site` is a zip of the agent's libraries."""
    package = read_folder(Path(pywidget.__file__).parent.parent, "pywidget/**/*.py")
    sources = {name: code for name, code in package.items() if not name.startswith(_CPYTHON_ONLY)}
    stdlib = standard_library(toolchain)

    def fill(folder: Path) -> None:
        check_internals(pyodide_sources(toolchain))
        with step("Compiling the agent"), TemporaryDirectory() as scratch:
            own, standard = compiled(toolchain, sources | STAND_INS), read_zip(stdlib)
            reduced = standard | {f"{name}c": own.pop(f"{name}c") for name in STAND_INS}
            third_party = read_zip(site)
            with zipfile.ZipFile(BytesIO(as_zip(own | third_party))) as archive:
                archive.extractall(Path(scratch, "site"))
            (library := Path(scratch, "library.zip")).write_bytes(as_zip(reduced))
            imported: dict[str, list[str]] = {}
            # Each later pack in a fresh interpreter, since a visitor may load only that one.
            first, *later = AGENT_PACKS
            for role in later:
                job = {name: AGENT_PACKS[name] for name in (first, role)}
                imported |= toolchain.run_in_pyodide(
                    "trace_imports.py", Path(scratch), job, library
                )
            everything = own | reduced | third_party
            for role, names in imported.items():
                files = {name: everything[name] for name in names}
                files |= _data_files(third_party, names)
                if role == first:
                    texts = standard_sources(toolchain) | own_sources(toolchain, "agent")
                    texts |= STAND_INS | sources
                    files = _start_pack(toolchain, files, texts)
                    (folder / "start.zip").write_bytes(as_zip(files))
                (folder / role).write_bytes(zstd.compressed(as_zip(files)))
            (folder / "pywidget.zip").write_bytes(as_zip(own))

    key = digest(recipe_key(toolchain), site.parent.name, *sources, *sources.values())
    return OwnPacks(cached("agent", key, fill))


def _data_files(site: Files, imported: list[str]) -> Files:
    """Importing shows which code a package needs, but not which files that code reads."""
    packages = tuple(
        name.removesuffix("__init__.pyc") for name in imported if _is_top_package(name)
    )
    # A package may look up its own version.
    metadata = {f"{package.rstrip('/')}-" for package in packages}
    return {
        name: content
        for name, content in site.items()
        if (name.startswith(packages) and not name.endswith(_NOT_DATA))
        or (name.startswith(tuple(metadata)) and name.endswith(".dist-info/METADATA"))
        if "/benchmarks/" not in name
    }


def _is_top_package(name: str) -> bool:
    return name.partition("/")[2] == "__init__.pyc"


def _start_pack(toolchain: Toolchain, files: Files, sources: Files) -> Files:
    """Every visitor waits for this pack, so it is compiled to be small, and has its dataclasses'
    methods already compiled."""
    wanted = {name: code for name, code in sources.items() if f"{name}c" in files}
    wanted["sitecustomize.py"] = sources[_QUICK_START]
    files = (
        files | compiled(toolchain, wanted, "compile_small.py") | {METHODS_FILE: marshal.dumps({})}
    )
    with TemporaryDirectory() as scratch:
        (library := Path(scratch, "library.zip")).write_bytes(as_zip(files))
        toolchain.run_in_pyodide("record_methods.py", Path(scratch), AGENT_PACKS["agent"], library)
        return files | {METHODS_FILE: Path(scratch, "methods").read_bytes()}

"""The scripts that set up a sandbox, and the Python that runs in one."""

import shutil
from pathlib import Path
from tempfile import TemporaryDirectory

import pywidget

from ..archives import Files, as_pack, gzipped, read_folder
from ..cache import cached, digest
from ..packages.bytecode import compiled, recipe_key
from ..progress import step
from ..toolchain import WEB, Toolchain

_PYTHON = (
    "pywidget/files/**/*.py",
    "pywidget/sandbox/*.py",
    "pywidget/hosts/browser/sandbox_worker.py",
)
_OPTIONS = ["--bundle", "--minify", "--target=es2022", "--legal-comments=none", "--log-level=error"]
_SCRIPTS = {
    "sandboxes": ["sandbox/index.ts", "--format=esm"],
    "frame": ["sandbox/frame.ts", "--format=iife"],
    # A frame without an origin can start only a classic worker, which can import nothing.
    "isolated": [
        *("sandbox/worker.ts", "--format=iife", "--define:import.meta.url=location.href"),
        *("--external:node:*", "--external:ws"),
        # Or Pyodide's own loader would be a way to name an address: see `confine.ts`.
        "--supported:dynamic-import=false",
    ],
}


def runtime_files(toolchain: Toolchain) -> Files:
    """By role."""
    root = Path(pywidget.__file__).parent.parent
    python = {name: code for each in _PYTHON for name, code in read_folder(root, each).items()}
    folders = "sandbox", "worker", "common"
    web = {name: code for f in folders for name, code in read_folder(WEB, f"{f}/*.ts").items()}

    def fill(folder: Path) -> None:
        # Inside the toolchain's folder, so that imports resolve to its packages and to no others.
        with step("Building the sandbox"), TemporaryDirectory(dir=toolchain.folder) as scratch:
            for name in folders:
                shutil.copytree(WEB / name, Path(scratch, name), copy_function=shutil.copyfile)
            for role, arguments in _SCRIPTS.items():
                out = f"--outfile={folder / role}"
                toolchain.esbuild([*arguments, *_OPTIONS, out], Path(scratch))
            (folder / "isolated").write_bytes(gzipped((folder / "isolated").read_bytes()))
            (folder / "notebook").write_bytes(as_pack(compiled(toolchain, python)))

    sources = python | web
    key = digest(recipe_key(toolchain), *sources, *sources.values(), Path(__file__).read_bytes())
    return read_folder(cached("sandbox", key, fill), "*")

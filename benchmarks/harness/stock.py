"""Our plain build with one change: its worker is stock Pyodide, loading the agent as source."""

import json
import re
import shutil
import zipfile
from pathlib import Path

import pywidget
from builder.archives import Files, read_folder, read_zip
from builder.packages.wheels import cached_wheel, resolve
from builder.toolchain import BUILDER, get_toolchain
from tests.support.builds import pack

from .cases import require
from .published import PACKAGES, PEERS, Published, bundle


def stock(published: Published) -> Path:
    plain = published.plain()

    def fill(out: Path) -> None:
        theirs, ours = PACKAGES / "pyodide", get_toolchain().package("pyodide")
        require(_version(theirs) == _version(ours), "the peers' Pyodide is not our version")
        # Without our own start-up files, so that a request for one shows.
        ignored = shutil.ignore_patterns("*.gz", "wasm-*", "zipped-*", "pyodide-*", "agent-*")
        shutil.copytree(plain, out, ignore=ignored, dirs_exist_ok=True)
        runtime = out / "assets/runtime"
        shutil.copytree(theirs, runtime / "stock")
        [worker] = runtime.glob("worker-*.js")
        code = bundle(PEERS / "stock-worker.js", "--format=esm", "--external:./stock/*")
        worker.write_text(code, encoding="utf-8")
        sources = _sources()
        # Stock gets the benefit of our survey: only the files that start-up imports.
        needed = {re.sub(r"\.pyc$", ".py", name) for name in pack(plain, "agent")}
        with zipfile.ZipFile(runtime / "stock/source.zip", "w", zipfile.ZIP_DEFLATED) as archive:
            for name in sorted(needed & sources.keys()):
                archive.writestr(name, sources[name])

    return published.made("stock", fill)


def _version(package: Path) -> object:
    return json.loads((package / "package.json").read_text(encoding="utf-8"))["version"]


def _sources() -> Files:
    sources = read_folder(Path(pywidget.__file__).parents[1], "pywidget/**/*.py")
    lock = (BUILDER / "locks/agent.txt").read_text(encoding="utf-8")
    packages, _ = resolve(get_toolchain(), re.findall(r"^\S+==\S+", lock, re.MULTILINE))
    for package in packages:
        sources |= read_zip(cached_wheel(package))
    return sources

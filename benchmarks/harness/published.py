"""The files that the host serves. Each is made when a case first needs it, and once in a run."""

import gzip
import shutil
from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory
from uuid import uuid4

from builder.toolchain import get_toolchain
from tests.support.builds import build, pywidget

BENCHMARKS = Path(__file__).parents[1]
PEERS = BENCHMARKS / "peers"
PACKAGES = PEERS / "node_modules"
PROJECT = BENCHMARKS / "project"

_COMPRESSED = (".js", ".mjs", ".json", ".wasm")


def bundle(script: Path, *options: str) -> str:
    """A production build."""
    production = ["--bundle", "--minify", "--jsx=automatic", "--log-level=error"]
    with TemporaryDirectory() as scratch:
        out = Path(scratch, "bundle.js")
        get_toolchain().esbuild([str(script), *production, *options, f"--outfile={out}"], PEERS)
        return out.read_text(encoding="utf-8")


class Published:
    def __init__(self, folder: Path) -> None:
        self.folder = folder

    def plain(self) -> Path:
        """What `pywidget build` makes of an empty folder."""
        return self.made("plain", lambda out: build(out, out))

    def with_tools(self) -> Path:
        return self.made("with-tools", lambda out: build(PROJECT, out))

    def starter(self) -> Path:
        """What `pywidget init` writes, built."""

        def fill(out: Path) -> None:
            with TemporaryDirectory() as scratch:
                pywidget("init", project := Path(scratch, "starter")).check_returncode()
                build(project, out)

        return self.made("starter", fill)

    def made(self, name: str, fill: Callable[[Path], object]) -> Path:
        if not (folder := self.folder / name).exists():
            partial = self.folder / f"{name}-partial"
            shutil.rmtree(partial, ignore_errors=True)
            partial.mkdir()
            fill(partial)
            for path in list(partial.rglob("*")):
                if path.suffix in _COMPRESSED:
                    Path(f"{path}.gz").write_bytes(gzip.compress(path.read_bytes(), 6))
            partial.rename(folder)
        return folder

    def page(self, script: str, build: Path | None = None, *, then: str = "") -> str:
        """The path of a page with the exports of `script` as `bench`, a build's entry script, and
        the markup `then`."""
        code = bundle(BENCHMARKS / script, "--global-name=bench")
        entry = build and f'<script src="/{build.name}/assets/patchbridge-agent.js"></script>'
        (self.folder / (name := f"{uuid4().hex}.html")).write_text(
            '<!doctype html><html lang="en"><meta charset="utf-8"><link rel="icon" href="data:,">'
            '<body style="margin: 0; height: 100vh">'
            f'<script>{code};performance.mark("begin")</script>{entry or ""}{then}',
            encoding="utf-8",
        )
        return f"/{name}"

"""What `[model] gguf` adds to a build: wllama, and a list of the pieces that a visitor fetches."""

import shutil
from pathlib import Path
from tempfile import TemporaryDirectory

from rich.filesize import decimal

from pywidget.hosts.browser.built_in.device.facts import Manifest
from pywidget.protocol.json_codec import dumps

from ..archives import gzipped, read_folder
from ..built_in import BuiltIn
from ..cache import cached, digest
from ..progress import step
from ..project import Project
from ..toolchain import Toolchain
from ..toolchain.node import install_packages
from .weights import as_file, weights_of

KIND = "device"
SCRIPTS = {"engine": "device/engine.ts", "offer": "device/offer.tsx"}
"""By role. wllama's own script has the role `wllama`."""

_HERE = Path(__file__).parent
_NPM_INPUTS = [_HERE / "package.json", _HERE / "package-lock.json"]
_ENGINE = ("wllama/esm/wasm/wllama.wasm",)
_COMPATIBLE_ENGINE = ("wllama-compat/wasm/wllama.wasm", "wllama-compat/wasm/wllama.js")


def device_model(project: Project, _: Toolchain) -> BuiltIn | None:
    if not (gguf := project.settings.model.gguf):
        return None
    weights = weights_of(gguf, project.folder)
    key = digest(*(path.read_bytes() for path in [*_NPM_INPUTS, Path(__file__)]))
    wllama = read_folder(cached("wllama", key, _fetch_wllama), "**/*")
    files = dict(weights.files)
    engine, compatible = (
        tuple(as_file(wllama[name], files) for name in names)
        for names in (_ENGINE, _COMPATIBLE_ENGINE)
    )
    name = project.settings.model.name or weights.name
    manifest = Manifest(name, weights.host, weights.pieces, engine, compatible)
    size = decimal(sum(piece.size for piece in (*weights.pieces, *engine)))
    files["model/LICENSE-wllama.txt"] = wllama["licence"]
    files["model/LICENSE-llama.cpp.txt"] = (_HERE / "LICENSE-llama.cpp.txt").read_bytes()
    return BuiltIn(
        KIND,
        packs={"model": gzipped(dumps(manifest).encode()), "wllama": wllama["script"]},
        files={f"assets/runtime/{path}": content for path, content in files.items()},
        report=f"{name} runs on the device of a visitor who agrees to download {size} from "
        f"{weights.host or 'the site'}.",
    )


def _fetch_wllama(folder: Path) -> None:
    with step("Fetching wllama (first use only)"), TemporaryDirectory() as scratch:
        install_packages(_NPM_INPUTS, Path(scratch))
        packages = Path(scratch, "node_modules", "@wllama")
        shutil.copyfile(packages / "wllama/esm/index.min.js", folder / "script")
        shutil.copyfile(packages / "wllama/LICENCE", folder / "licence")
        for name in (*_ENGINE, *_COMPATIBLE_ENGINE):
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_bytes(gzipped((packages / name).read_bytes()))

"""Bundles the TypeScript shell with esbuild."""

import shutil
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from .. import device
from ..archives import Files, read_folder
from ..cache import cached, digest
from ..generated import write_generated
from ..packs import script
from ..packs.payload import Payload
from ..project import Project
from ..toolchain import WEB, Toolchain

CLASSIC_BUNDLES = {
    "patchbridge-agent": "elements/frame/index.ts",
    "patchbridge-agent-webmcp-adapter": "webmcp-adapter/index.ts",
    "patchbridge-agent-tool-inspector": "elements/tool-inspector/index.tsx",
    "patchbridge-agent-call-trace": "elements/call-trace/index.tsx",
}
_TRANSLATIONS = sorted(WEB.glob("translations/??.ts"))
RUNTIME_BUNDLES = {
    "worker": "worker/index.ts",
    "pyodide": "worker/pyodide.ts",
    "relay": "relay/index.ts",
    "page": "page-tools/index.ts",
    "content": "elements/content/index.tsx",
    "charts": "elements/charts/index.ts",
    **{f"texts-{path.stem}": f"translations/{path.name}" for path in _TRANSLATIONS},
}
_COMMON = ["--bundle", "--minify", "--target=es2022", "--legal-comments=none", "--log-level=error"]
# Calls of `h` are shorter than those of the automatic runtime, by which the sources are typed.
_JSX = [
    '--tsconfig-raw={"compilerOptions":{"jsx":"react","jsxFactory":"h","jsxFragmentFactory":"Fragment"}}',
    "--inject:common/jsx.ts",
]


class Bundler:
    """Works in a copy of the sources, because the generated ones differ from build to build."""

    def __init__(self, toolchain: Toolchain, folder: Path) -> None:
        self._toolchain = toolchain
        self._folder = folder

    def runtime_scripts(self, project: Project) -> Files:
        """The scripts that load later, by role."""
        entries = RUNTIME_BUNDLES | (device.SCRIPTS if project.settings.model.gguf else {})

        def fill(folder: Path) -> None:
            # Pyodide imports these only when it finds itself under Node.
            options = ["--format=esm", "--external:node:*", "--external:ws"]
            pyodide = self._folder / "generated/pyodide.asm.mjs"
            pyodide.write_text(script.shortened_script(self._toolchain), encoding="utf-8")
            options.append("--alias:pyodide/pyodide.asm.mjs=./generated/pyodide.asm.mjs")
            for name, code in self._bundle(entries, options).items():
                (folder / Path(name).stem).write_bytes(code)

        sources = read_folder(self._folder, "**/*")
        recipes = (Path(file).read_bytes() for file in (__file__, script.__file__))
        key = digest(self._toolchain.key, repr(entries), *recipes, *sources, *sources.values())
        return read_folder(cached("scripts", key, fill), "*")

    def entry_scripts(self, project: Project, payload: Payload, files: Mapping[str, str]) -> Files:
        """The scripts that a page loads itself, by file name."""
        kinds_of_tools = [each for each in payload.built_in if each.kind != device.KIND]
        write_generated(self._folder, project, payload.described, files, kinds_of_tools)
        classic = ["--format=iife", "--define:BUNDLE_URL=document.currentScript.src"]
        has = {
            "HAS_BUILT_IN": kinds_of_tools,
            "HAS_DEVICE": project.settings.model.gguf,
            "HAS_FILES": "files" in files,
            "HAS_PYTHON": project.has_python,
            "HAS_SEARCH": project.has_search,
        }
        flags = [f"--define:{name}={'true' if used else 'false'}" for name, used in has.items()]
        module = ["--format=esm", "--define:BUNDLE_URL=import.meta.url", "--out-extension:.js=.mjs"]
        return {
            **self._bundle(CLASSIC_BUNDLES, classic + flags),
            **self._bundle({"patchbridge-agent": "api/index.ts"}, module + flags),
            "patchbridge-agent.d.mts": (
                self._folder / "generated/patchbridge-agent.d.mts"
            ).read_bytes(),
        }

    def minify_styles(self) -> None:
        """Before bundling, which includes a style sheet as text and would not minify it."""
        sheets = [str(path.relative_to(self._folder)) for path in self._folder.rglob("*.css")]
        options = ["--minify", "--log-level=error", "--outdir=.", "--allow-overwrite"]
        self._toolchain.esbuild([*sheets, *options], self._folder)

    def _bundle(self, entries: Mapping[str, str], options: list[str]) -> Files:
        with TemporaryDirectory() as out:
            named = [f"{name}={source}" for name, source in entries.items()]
            output = ["--loader:.css=text", f"--outdir={out}"]
            self._toolchain.esbuild([*named, *_COMMON, *_JSX, *options, *output], self._folder)
            return read_folder(Path(out), "*")


@contextmanager
def open_bundler(toolchain: Toolchain) -> Iterator[Bundler]:
    # Inside the toolchain's folder, so that imports resolve to its packages and to no others.
    with TemporaryDirectory(dir=toolchain.folder) as scratch:
        ignored = shutil.ignore_patterns("node_modules", "generated")
        folder = Path(scratch, "web")
        shutil.copytree(WEB, folder, ignore=ignored, copy_function=shutil.copyfile)
        # The runtime's bundles need the constants, and are the same for every project.
        write_generated(folder, Project(Path()))
        bundler = Bundler(toolchain, folder)
        bundler.minify_styles()
        yield bundler

"""From a folder with a pywidget.toml to a `Project`, whose files are known to exist."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any
from urllib.parse import parse_qs, urlsplit

from pywidget.errors import ConfigError
from pywidget.hosts.cpython.provider import is_http_url
from pywidget.hosts.cpython.servers import StdioServer
from pywidget.hosts.cpython.settings import (
    MODEL_NAMING_KEYS,
    SETTINGS_FILE,
    ModelTable,
    read_toml,
    stripped,
)
from pywidget.memory import MemorySettings
from pywidget.protocol.json_codec import dumps

from ..errors import BuildError
from .paths import module_path
from .search_table import SEARCH_INSTRUCTIONS
from .settings import NO_KEYS, Server, Settings, read_settings


@dataclass(frozen=True)
class Project:
    folder: Path
    settings: Settings = field(default_factory=Settings)
    """As written. The fields below hold those that need more than a check of their type."""
    agent: str | None = None
    tools: list[str] = field(default_factory=list)
    script: str | None = None
    requirements: list[str] = field(default_factory=list)
    """Those that are not wheels in the project."""
    model: dict[str, Any] = field(default_factory=dict)
    """The keys that [model] sets. The model itself may be named elsewhere."""
    limits: dict[str, int] = field(default_factory=dict)
    """Only those that are set, because the browser and the terminal have different defaults."""
    server: Server = field(default_factory=Server)
    page: str | bool = True
    """A template's name, True for the preview page, or False for none."""
    wheels: dict[str, bytes] = field(default_factory=dict)
    files: dict[str, bytes] = field(default_factory=dict)
    """The project's files that may be published, apart from the page and the wheels."""
    left_out: dict[str, str] = field(default_factory=dict, compare=False)
    """For each other file or folder that `include` matches, why it is not published."""
    out: Path | None = field(default=None, compare=False)
    """The folder that it is built into."""

    @property
    def instructions(self) -> str | None:
        return self.settings.instructions.strip() or (
            SEARCH_INSTRUCTIONS if self.has_search else None
        )

    @property
    def has_search(self) -> bool:
        return self.settings.search is not None

    @property
    def memory(self) -> MemorySettings:
        return self.settings.memory

    @property
    def has_python(self) -> bool:
        return bool(self.agent or self.tools or self.script)


def read_project(folder: Path) -> Project:
    """Without `page`, `wheels` and `files`, for a command that publishes nothing."""
    folder = folder.resolve()
    with _naming_the_file():
        settings = read_settings(toml := read_toml(folder))
        _check_public_model(settings.model)
        requirements = map(_requirement, settings.requirements)
        return Project(
            folder,
            settings,
            agent=None if settings.agent is None else module_path(folder, settings.agent),
            tools=_modules(folder, settings.tools),
            script=None if settings.script is None else module_path(folder, settings.script),
            requirements=[each for each in requirements if not each.endswith(".whl")],
            model=stripped(toml.get("model", {})),
            limits=toml.get("limits", {}),
            server=_located(settings.server, folder),
        )


def load_project(folder: Path, out: Path) -> Project:
    """With the files that a build into `out` publishes."""
    from .published import PublicFiles  # noqa: PLC0415 (slow, and `chat` does not need it)

    project = read_project(folder)
    settings, public = project.settings, PublicFiles(project.folder, project.server)
    with _naming_the_file():
        names = project.agent, *project.tools, project.script
        modules = [public.named(name) for name in dict.fromkeys(names) if name]
        requirements = map(str.strip, settings.requirements)
        wheels = [public.named(each) for each in requirements if each.endswith(".whl")]
        page = public.named(settings.page) if isinstance(settings.page, str) else settings.page
        files, left_out = public.collect(modules, settings.include, out.resolve())
    if settings.openapi and (spec := settings.openapi.path) in files.keys() - set(settings.include):
        del files[spec]
        left_out[spec] = "it describes the whole API; to publish it, give its full name"
    contents = {name: (project.folder / name).read_bytes() for name in wheels}
    project = replace(project, out=out.resolve())
    return replace(project, page=page, wheels=contents, files=files, left_out=left_out)


@contextmanager
def _naming_the_file() -> Iterator[None]:
    try:
        yield
    except (BuildError, ConfigError) as error:
        raise BuildError(f"{SETTINGS_FILE}: {error}") from error


def _modules(folder: Path, names: list[str]) -> list[str]:
    return list(dict.fromkeys(module_path(folder, name) for name in names))


def _located(server: Server, folder: Path) -> Server:
    functions: dict[str, Any] = {
        key: (module_path(folder, file), name) for key, (file, name) in server.functions.items()
    }
    return replace(
        server,
        tools=_modules(folder, server.tools),
        **functions,
        mcp={
            name: replace(each, cwd=folder) if isinstance(each, StdioServer) else each
            for name, each in server.mcp.items()
        },
    )


def _requirement(text: str) -> str:
    if "://" in text or ("@" in text and not text.endswith(".whl")):
        raise BuildError(
            "`requirements` has a URL, which a lock file would disclose; "
            "put the wheel in the project, and list its path."
        )
    return text.strip()


def _check_public_model(model: ModelTable) -> None:
    """[model] goes into the bundle, so it must have no key, and a URL that a page can call."""
    if secret := re.search(r'"(api.?key|authorization)":', dumps(model.extra), re.I):
        raise BuildError(f"remove `{secret[1]}` from `model.extra`: {NO_KEYS}")
    if model.gguf is not None:
        _check_gguf(model)
        return
    if all(getattr(model, key) is None for key in MODEL_NAMING_KEYS):
        return
    if not (model.url and model.name):
        raise BuildError(f"[model] needs `{'name' if model.url else 'url'}`.")
    if not (is_http_url(model.url) or re.match("/(?!/)", model.url)):
        raise BuildError("`model.url` must start with https://, http:// or /, and be a valid URL.")
    _check_no_credential("url", model.url)


def _check_gguf(model: ModelTable) -> None:
    if model.url or model.api:
        raise BuildError("[model] takes `gguf`, or `url` and `api`, not both.")
    if not model.gguf or ("://" in model.gguf and not is_http_url(model.gguf)):
        raise BuildError("`model.gguf` must be a file's path, or a URL with https:// or http://.")
    if is_http_url(model.gguf):
        _check_no_credential("gguf", model.gguf)


def _check_no_credential(key: str, address: str) -> None:
    url = urlsplit(address)
    if "@" in url.netloc or any("key" in k.lower() or "token" in k for k in parse_qs(url.query)):
        raise BuildError(f"`model.{key}` has a credential in it: {NO_KEYS}")

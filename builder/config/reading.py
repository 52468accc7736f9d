"""From the bytes of pywidget.toml to a project."""

import re
import tomllib
from pathlib import Path
from typing import Any
from urllib.parse import parse_qs, urlsplit

from pywidget.hosts.cpython.provider import is_http_url, settings_in
from pywidget.hosts.cpython.text import as_text
from pywidget.limits import Limits
from pywidget.memory import MemorySettings
from pywidget.models import APIS
from pywidget.protocol.json_codec import dumps

from ..errors import BuildError
from ..published import PublicFiles
from .keys import KEYS, LIMIT_KEYS, MEMORY_KEYS, MODEL_KEYS, NO_KEYS, check_keys, module_path
from .project import Project
from .server import read_server, server_files


def read_project(folder: Path, content: bytes, out: Path) -> Project:
    settings = _parse(as_text(content, "it"))
    check_keys(settings, KEYS, "")
    check_keys(memory := settings.get("memory", {}), MEMORY_KEYS, "memory.")
    check_keys(limits := settings.get("limits", {}), LIMIT_KEYS, "limits.")
    Limits(**limits)  # Refuses a value that is out of range.
    server = read_server(folder, settings.get("server", {}))
    public = PublicFiles(folder, server_files(folder, server))
    tools = [module_path(public.named(name)) for name in settings.get("tools", [])]
    script = module_path(public.named(settings["script"])) if "script" in settings else None
    page = settings.get("page", True)
    named = [*tools, *([script] if script else [])]
    requirements = [_requirement(each) for each in settings.get("requirements", [])]
    wheels = [public.named(each) for each in requirements if each.endswith(".whl")]
    return Project(
        folder,
        instructions=settings.get("instructions", "").strip() or None,
        tools=list(dict.fromkeys(tools)),
        script=script,
        requirements=[each for each in requirements if not each.endswith(".whl")],
        wheels={name: (folder / name).read_bytes() for name in wheels},
        pyodide_packages=settings.get("pyodide_packages"),
        model=_model(settings.get("model", {})),
        limits=limits,
        memory=MemorySettings(**memory),
        page=public.named(page) if isinstance(page, str) else page,
        files=public.collect(named, settings.get("include", []), out),
        server=server,
    )


def _parse(text: str) -> dict[str, Any]:
    try:
        return tomllib.loads(text)
    except (ValueError, RecursionError) as error:
        # Text that is pasted from a page or a word processor looks right, and is not.
        place = re.search(r"line (\d+), column (\d+)", str(error))
        found = text.split("\n")[int(place[1]) - 1][int(place[2]) - 1 :][:1] if place else ""
        odd = "" if found.isascii() else f"; the {found!r} there is not plain ASCII, so retype it"
        raise BuildError(f"{error}{odd}") from error


def _requirement(text: str) -> str:
    if "://" in text or ("@" in text and not text.endswith(".whl")):
        raise BuildError(
            "`requirements` has a URL, which a lock file would disclose; "
            "put the wheel in the project, and list its path."
        )
    return text.strip()


def _model(table: dict[str, Any]) -> dict[str, Any]:
    check_keys(table, MODEL_KEYS, "model.")
    model = {key: each.strip() if type(each) is str else each for key, each in table.items()}
    if secret := re.search(r'"(api.?key|authorization)":', dumps(settings_in(model).extra), re.I):
        raise BuildError(f"remove `{secret[1]}` from `model.extra`: {NO_KEYS}")
    if not model.keys() & {"url", "name", "api"}:
        return model
    if missing := [key for key in ("url", "name") if not model.get(key)]:
        raise BuildError(f"[model] needs `{missing[0]}`.")
    if "api" in model and model["api"] not in APIS:
        raise BuildError(f"`model.api` is {model['api']!r}; use {' or '.join(map(repr, APIS))}.")
    if not (is_http_url(model["url"]) or re.match("/(?!/)", model["url"])):
        raise BuildError("`model.url` must start with https://, http:// or /, and be a valid URL.")
    url = urlsplit(model["url"])
    if "@" in url.netloc or any("key" in k.lower() or "token" in k for k in parse_qs(url.query)):
        raise BuildError(f"`model.url` has a credential in it: {NO_KEYS}")
    return model

"""Writes `web/generated/`: the TypeScript that comes from Python, and from one project.

Run this module to write it beside the sources, where the type checker looks for it.
"""

from collections.abc import Mapping, Sequence
from pathlib import Path

from pywidget.hosts.cpython.provider import settings_in
from pywidget.limits import Limits
from pywidget.protocol.json_codec import dumps

from .built_in import BuiltIn
from .packs.payload import Described
from .project import Project
from .toolchain import WEB
from .typescript.constants import constants
from .typescript.declarations import declarations, published
from .typescript.model_choice import model_rules

_NOTICE = "// Generated from Python. Do not edit it.\n\n"


def write_generated(
    web: Path,
    project: Project,
    described: Described = Described(),  # noqa: B008 (it is frozen)
    files: Mapping[str, str] | None = None,
    built_in: Sequence[BuiltIn] = (),
) -> None:
    script, instructions = described.script, [described.instructions, project.instructions]
    model = project.model
    build = {
        "instructions": "\n\n".join(filter(None, instructions)) or None,
        "modelRules": model_rules(model, script is not None, project.has_search),
        "modelSettings": settings_in(model),
        # The first is the one that a gateway's visitor begins with.
        "modelChoices": sorted(model.get("choices", ()), key=lambda n: n != model.get("name")),
        "limits": Limits(**project.limits),
        "memory": project.memory,
        "tools": described.tools,
        "code": {**(described.code or {}), "hasApi": project.settings.openapi is not None},
        "builtIn": {each.kind: each.settings for each in built_in},
        "script": script,
        "files": files or {},
    }
    sources = {
        "public.ts": _NOTICE + declarations().public,
        "internal.ts": _NOTICE + declarations().internal,
        "constants.ts": _NOTICE + constants(),
        # Parsed, because in an object literal a schema's key `__proto__` would not be a key.
        "build.ts": f'{_NOTICE}import type {{ Build }} from "../api/build";\n\n'
        f"export const BUILD: Build = JSON.parse({dumps(dumps(build))});\n",
        "patchbridge-agent.d.mts": published((web / "api" / "types.d.ts").read_text("utf-8")),
    }
    (folder := web / "generated").mkdir(exist_ok=True)
    for name, source in sources.items():
        (folder / name).write_text(source, encoding="utf-8", newline="\n")


if __name__ == "__main__":
    write_generated(WEB, Project(Path()))

"""TypeScript that is generated from Python, so that each value is defined once.

Run this module to write it into `web/generated/`, where the type checker looks for it.
"""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from pywidget.controller import BUSY, RUNNING, AgentState
from pywidget.controller.bookmark import DEFAULT_KEY
from pywidget.hosts.cpython.provider import settings_in
from pywidget.limits import MAX_DURATION_MS, Limits
from pywidget.models import APIS
from pywidget.protocol.wire import NO_BACKEND, USER_HEADER, USER_ROUTE
from pywidget.tools import NAME_PATTERN, NO_RESULT
from pywidget.trace import DEFAULT_PREFIX, TraceSnapshot
from pywidget.views import View

from .project import Project
from .templating import render
from .toolchain import WEB


def write_generated(
    web: Path,
    project: Project,
    tools: Sequence[Any] = (),
    script: Sequence[str] | None = None,
    files: Mapping[str, str] | None = None,
) -> None:
    constants = render(
        "constants.ts",
        limits=Limits(),
        max_duration_ms=MAX_DURATION_MS,
        first_state=AgentState(),
        first_traces=TraceSnapshot(),
        first_view=View(),
        busy=sorted(BUSY),
        running=sorted(RUNNING),
        apis=list(APIS),
        user_header=USER_HEADER,
        user_route=USER_ROUTE,
        no_backend=NO_BACKEND,
        name_pattern=NAME_PATTERN,
        no_result=NO_RESULT,
        bookmark_key=DEFAULT_KEY,
        trace_prefix=DEFAULT_PREFIX,
    )
    model = project.model
    build = {
        "instructions": project.instructions,
        "model": {key: model[key] for key in ("url", "name", "api") if key in model} or None,
        "modelSettings": settings_in(model),
        "limits": Limits(**project.limits),
        "memory": project.memory,
        "tools": tools,
        "script": script,
        "files": files or {},
    }
    (folder := web / "generated").mkdir(exist_ok=True)
    (folder / "constants.ts").write_text(constants, encoding="utf-8")
    (folder / "build.ts").write_text(render("build.ts", build=build), encoding="utf-8")


if __name__ == "__main__":
    write_generated(WEB, Project(Path()))

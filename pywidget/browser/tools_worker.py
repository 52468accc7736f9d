"""The tools' worker: the project's own Python, kept apart so that it can be killed."""

import json
import os
import site
from collections.abc import Callable

from ..project import load_script, load_tools
from ..shapes import loads, read
from ..stream import ModelRequest, RunContext
from ..testing import ScriptedModel
from ..tools import Toolbox, ToolCallContext
from .bridge import ROOT, Bridge
from .packs import unpack

Channel = Callable[[str], object]


def open_project(project: str, requirements: str | None) -> tuple[Toolbox, ScriptedModel | None]:
    """Takes the paths of the two packs."""
    if requirements:
        site.addsitedir(str(unpack(requirements)))
    folder = unpack(project)
    entry = json.loads((folder / "entry.json").read_text())
    os.chdir(files := folder / "files")
    script = load_script(files, entry["script"]) if entry["script"] else None
    return load_tools(files, entry["tools"]), script


def start(to_page: Channel, project: str, requirements: str | None) -> Channel:
    """Returns the function that takes the page's messages."""
    toolbox, script = open_project(project, requirements)
    model = script or ScriptedModel([])
    bridge = Bridge(to_page)
    bridge.services[ROOT] = {
        "invoke": lambda name, arguments, context: toolbox.invoke(
            name, loads(arguments), read(ToolCallContext, context)
        ),
        "play": lambda request, context: model.stream(
            read(ModelRequest, request), read(RunContext, context)
        ),
    }
    return bridge.receive

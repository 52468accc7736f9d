"""The tools' worker: the project's own Python, kept apart so that it can be killed."""

import json
import os
import shutil
import site
import sys
from collections.abc import Callable
from pathlib import Path

from ...errors import ToolError
from ...protocol.json_codec import JsonObject, loads, read
from ...protocol.stream import ModelRequest, RunContext
from ...testing import ScriptedModel
from ...tools import Toolbox, ToolCallContext, ToolResult, called_by
from ...tools.functions.toolbox import out_of_memory
from ...tools.functions.upload import finding_uploads
from ..project import load_script, load_tools
from .bridge import ROOT, Bridge, JavaScriptError, Packet, Remote
from .calling_page import CallingPage
from .unpacking import unpack

Channel = Callable[[Packet], object]

OWN_LIBRARIES = "pywidget-libraries"
"""The folder of the tools' pack that has what `@tool` imports."""
SHARED_LIBRARIES = "shared-libraries"
"""The folder of the requirements' pack that has what extension modules link to."""


def open_project(project: str, requirements: str | None) -> tuple[Toolbox, ScriptedModel | None]:
    """Takes the paths of the two packs."""
    if requirements:
        site.addsitedir(str(packages := unpack(requirements)))
        if (shared := packages / SHARED_LIBRARIES).is_dir():
            shutil.copytree(shared, "/usr/lib", dirs_exist_ok=True)
    # Last, so that a project which requires one of them gets the version that it locked.
    sys.path.append(str(Path(__file__).parents[3] / OWN_LIBRARIES))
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

    async def invoke(
        name: str, arguments: str, context: JsonObject, page: int, has_card: bool
    ) -> ToolResult:
        remote = Remote(bridge, page)
        if toolbox.can_overlap(name):
            # Any other call is left to finish first, so that its crash takes no later call with it.
            remote.notify("admitNext")

        async def find_upload(file: str) -> bytes:
            try:
                return bytes(await remote.call("findUpload", file))
            except JavaScriptError as error:
                raise ToolError(str(error)) from error

        with called_by(CallingPage(remote, has_card=has_card)), finding_uploads(find_upload):
            result = await toolbox.invoke(name, loads(arguments), read(ToolCallContext, context))
        if result.is_error and result.content == out_of_memory(name):
            # WebAssembly gives memory back only when its worker ends.
            remote.notify("outOfMemory")
        return result

    bridge.services[ROOT] = {
        "ping": lambda: None,
        "invoke": invoke,
        "play": lambda request, context: model.stream(
            read(ModelRequest, request), read(RunContext, context)
        ),
    }
    return bridge.receive

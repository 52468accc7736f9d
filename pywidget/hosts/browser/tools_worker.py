"""The tools' worker: the project's own Python, kept apart so that it can be killed."""

import json
import os
import shutil
import site
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

from ...errors import AgentError, Code, ToolError
from ...ports import Model, ModelStream
from ...protocol.json_codec import JsonObject, read
from ...protocol.stream import ModelRequest, RunContext
from ...rules import Rules
from ...tools import Toolbox, ToolResult, Verdict, called_by
from ...tools.functions.toolbox import out_of_memory
from ...tools.functions.upload import finding_uploads
from ..project import load_agent, load_script, load_tools
from .bridge import ROOT, Bridge, JavaScriptError, Packet, Remote
from .calling_page import CallingPage
from .turn_link import serve
from .unpacking import unpack

Channel = Callable[[Packet], object]

OWN_LIBRARIES = "pywidget-libraries"
"""The folder of the tools' library that has what `@tool` imports."""
SHARED_LIBRARIES = "shared-libraries"
"""The folder of the requirements' pack that has what extension modules link to."""


class OpenProject(NamedTuple):
    toolbox: Toolbox
    script: Model | None
    rules: Rules | None = None
    instructions: str | None = None


def open_project(project: str, requirements: str | None) -> OpenProject:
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
    toolbox = load_tools(files, entry["tools"])
    if not entry["agent"]:
        return OpenProject(toolbox, script)
    from ...agent.hooks import Hooks  # noqa: PLC0415 (most projects have only tools)

    agent = load_agent(files, entry["agent"])
    toolbox = Toolbox([*agent.tools, *toolbox])
    return OpenProject(toolbox, script, Hooks(agent.hooks, toolbox), agent.instructions_with(None))


def start(
    to_page: Channel, download: Callable[[str, int], Any], project: str, requirements: str | None
) -> Channel:
    """Returns the function that takes the page's messages."""
    library = sys.modules["sitecustomize"].library
    library.download = download
    toolbox, script, rules, _ = open_project(project, requirements)
    bridge = Bridge(to_page)
    reads = {each.name for each in toolbox.definitions if each.read_only}

    async def call_project(
        method: str, name: str, given: str, context: JsonObject, page: int, has_card: bool
    ) -> ToolResult | Verdict:
        remote = Remote(bridge, page)
        if method == "invoke" and toolbox.can_overlap(name):
            # Any other call is left to finish first, so that its crash takes no later call with it.
            remote.notify("admitNext")

        async def find_upload(file: str) -> bytes:
            try:
                return bytes(await remote.call("findUpload", file))
            except JavaScriptError as error:
                raise ToolError(str(error)) from error

        with called_by(CallingPage(remote, has_card=has_card)), finding_uploads(find_upload):
            result = await serve(remote, toolbox, rules, method, name, given, context)
        failed = isinstance(result, ToolResult) and result.is_error and result.content
        if failed == out_of_memory(name):
            # WebAssembly gives memory back only when its worker ends.
            remote.notify("outOfMemory")
        # This ends the turn with a way to try again. A write may be half done, so it only fails.
        if failed and (cause := library.failure) and str(cause) in str(failed) and name in reads:
            raise AgentError(Code.RUNTIME_UNAVAILABLE, str(cause), retryable=cause.retryable)
        return result

    def play(request: JsonObject, context: JsonObject) -> ModelStream:
        assert script
        return script.stream(read(ModelRequest, request), read(RunContext, context))

    bridge.services[ROOT] = {"ping": lambda: None, "callProject": call_project, "play": play}
    return bridge.receive

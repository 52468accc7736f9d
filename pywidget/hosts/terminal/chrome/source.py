"""Starts the server when the first question needs its tools, and offers them."""

import json
import os
import re
from contextlib import ExitStack, suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING
from urllib.parse import unquote, urlsplit

from ....errors import AgentError, Code
from ....ports import Model, Tools
from ....protocol.json_codec import JsonObject
from ....tools import Annotations, ToolCallContext, ToolDefinition, ToolResult
from ...cpython.private_files import PrivateFiles
from ...cpython.servers import StdioServer
from ...cpython.threads import in_thread
from ..options import ChromeCommand
from ..screen import Screen
from .launch import choose_launch
from .settings import PREFIX, ChromeSettings

if TYPE_CHECKING:
    from ...cpython.mcp import McpClient

# The server calls these read-only. But a page's logs and request URLs carry its session's tokens,
# which would go to the model's provider unasked; and the last two open windows.
_ASK_ANYWAY = (
    "get_console_message",
    "list_console_messages",
    "list_network_requests",
    "open_devtools",
    "reveal_in_devtools",
)
# What a visible browser needs, and what tells the server where profiles are kept.
_INHERITED = re.compile(
    r"DISPLAY|WAYLAND_DISPLAY|XAUTHORITY|DBUS_SESSION_BUS_ADDRESS|XDG_\w+|TMPDIR|LANG|LC_\w+"
)
_SERVER_VARIABLES = {
    "CHROME_DEVTOOLS_MCP_NO_UPDATE_CHECKS": "1",
    # A configuration file left by another program could undo the variables.
    "CHROME_DEVTOOLS_MCP_NO_CONFIG_DISCOVERY": "1",
}
_PATH_PARAMETER = re.compile(r"[Pp]aths?$")
_NO_BROWSER = re.compile(r"Could not (connect to|find) (Google )?Chrome|Browser was not found")
_HOW_TO_GET_IT = (
    "Install Chrome from google.com/chrome. To use the one that you have open (version 144 or "
    "later), allow remote debugging at chrome://inspect/#remote-debugging. To launch another, set "
    f"{PREFIX}AUTO_CONNECT=false, or {PREFIX}EXECUTABLE_PATH to a Chrome or Chromium. "
    "--no-chrome leaves the browser out."
)


class Chrome:
    def __init__(
        self,
        command: ChromeCommand,
        settings: ChromeSettings,
        private: PrivateFiles,
        model: Model,
        screen: Screen,
    ) -> None:
        """The server may save and upload files in the folder of `private`, except for those."""
        self._private = private
        self._command = command
        self._settings = settings
        self._model = model
        self._screen = screen
        self._client: McpClient | None = None
        self._advised = False
        self._not_installed: AgentError | None = None
        self._files = ExitStack()

    async def tools(self, question: str) -> Tools:
        self._client = self._client or await self._new_client(question)
        tools = await self._client.tools()

        async def call(name: str, arguments: JsonObject, context: ToolCallContext) -> ToolResult:
            if objection := await in_thread(partial(_private_file_in, arguments, self._private)):
                return ToolResult(context.tool_call_id, objection, is_error=True)
            result = await tools.invoke(name, arguments, context)
            # The server looks for a browser only when a call needs one.
            if result.is_error and _NO_BROWSER.search(result.content) and not self._advised:
                self._advised = True
                self._screen.warn(f"There is no browser to use. {_HOW_TO_GET_IT}")
            return result

        return replace(tools, definitions=tuple(map(_guarded, tools.definitions)), call=call)

    async def aclose(self) -> None:
        if self._client:
            await self._client.aclose()
        self._files.close()

    async def _new_client(self, question: str) -> "McpClient":
        from ...cpython.mcp import McpClient  # noqa: PLC0415 (slow, and --no-chrome never needs it)

        settings = self._settings
        executable = settings.values.get("EXECUTABLE_PATH")
        if executable and not _is_program(executable):
            raise _unavailable(f"{executable} is not a program. {_HOW_TO_GET_IT}")
        # Offline, npm tries for a long time, and would do so before every answer.
        if self._not_installed:
            raise self._not_installed
        try:
            program, *arguments = await in_thread(partial(self._command, self._screen.progress))
        except Exception as error:
            self._not_installed = _unavailable(
                "its server could not be installed. That needs the npm registry, once; "
                f"--no-chrome leaves the browser out.\n{error}"
            )
            raise self._not_installed from error
        if settings.ignored:
            names = ", ".join(settings.ignored)
            self._screen.warn(f"Connecting to a running browser, so these have no effect: {names}.")
        if settings.undecided and question:
            try:
                settings = settings.deciding(await choose_launch(self._model, question))
            except (AgentError, TimeoutError):
                self._screen.progress(
                    "The model chose no launch settings; Chrome's defaults apply."
                )
        inherited = {name: text for name, text in os.environ.items() if _INHERITED.fullmatch(name)}
        arguments += [*settings.arguments(), f"--workspace={self._private.folder}"]
        if configuration := settings.configuration():
            arguments.append(f"--config={self._private_file(json.dumps(configuration))}")
        server = StdioServer(program, tuple(arguments), inherited | _SERVER_VARIABLES)
        return McpClient(
            "chrome-devtools-mcp", server, prefix="", secrets=settings.secrets, images=True
        )

    def _private_file(self, text: str) -> Path:
        """It stays until the end, for a server that has to be started again."""
        path = Path(self._files.enter_context(TemporaryDirectory()), "chrome.json")
        path.write_text(text, encoding="utf-8")
        return path


def _is_program(path: str) -> bool:
    """On macOS, Google Chrome.app is a folder, which may be entered and so counts as executable."""
    return os.access(path, os.X_OK) and Path(path).is_file()


def _private_file_in(arguments: JsonObject, private: PrivateFiles) -> str | None:
    """The server reads a file to upload it or to run it in a page, and writes over one to save."""
    given = (value for key, value in arguments.items() if _PATH_PARAMETER.search(key))
    for name in (str(n) for value in given for n in (value if type(value) is list else [value])):
        is_url = name.lower().startswith("file:")
        path = private.folder / (_path_in(name) if is_url else name)
        with suppress(OSError, ValueError):
            for file in (path, *path.rglob("*")):
                if reason := private.why(file):
                    return f"{name} is never used: {reason}."
    return None


def _path_in(file_url: str) -> str:
    path = unquote(urlsplit(file_url).path)
    return re.sub(r"^/(?=[A-Za-z]:)", "", path) if os.name == "nt" else path


def _guarded(tool: ToolDefinition) -> ToolDefinition:
    takes_a_file = any(map(_PATH_PARAMETER.search, tool.input_schema.get("properties", ())))
    if not (takes_a_file or tool.name in _ASK_ANYWAY):
        return tool
    hints = replace(tool.annotations or Annotations(), require_confirmation=True)
    return replace(tool, annotations=hints)


def _unavailable(reason: str) -> AgentError:
    return AgentError(Code.TOOL_FAILED, f"Going on without Chrome: {reason}")

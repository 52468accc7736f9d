"""Real MCP servers, from the SDK. `command` takes the name of a public function below `_paged`."""

# ruff: noqa: PLC0415, ASYNC240 (only the process of a server loads the SDK)

import asyncio
import json
import os
import signal
import socket
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

TOKEN = "tok-hush-hush"
# By module: as a script, this folder's http.py would hide the standard library's.
LAUNCH = f"import sys; sys.path[0] = {str(Path(__file__).parents[1])!r}; import support.mcp_server as m; getattr(m, sys.argv[1])()"  # noqa: E501


def command(name):
    return [sys.executable, "-c", LAUNCH, name]


def settings(name, launch, more=""):
    program, *arguments = map(json.dumps, launch)
    return f"[server.mcp.{name}]\ncommand = {program}\nargs = [{', '.join(arguments)}]\n{more}\n"


@contextmanager
def over_http():
    """Gives the URL of a server that wants TOKEN."""
    with subprocess.Popen(command("http"), stdout=subprocess.PIPE, text=True) as process:
        try:
            yield process.stdout.readline().strip()
        finally:
            process.kill()


def _warehouse():
    from mcp.server import MCPServer
    from mcp.server.mcpserver import Image
    from mcp.types import ToolAnnotations
    from pydantic import BaseModel

    server = MCPServer("warehouse", log_level="CRITICAL")
    reads = server.tool(annotations=ToolAnnotations(read_only_hint=True))

    class Bin(BaseModel):
        label: str
        inside: "Bin | None" = None

    @reads
    def depth(bin: Bin) -> int:
        """How deeply bins are nested."""
        return 1 + (depth(bin.inside) if bin.inside else 0)

    @reads
    def photograph():
        return ["done", Image(data=os.urandom(600_000), format="png")]

    @reads
    def variables() -> str:
        return json.dumps(dict(os.environ))

    @reads
    async def wait() -> str:
        Path("waiting").touch()
        await asyncio.Event().wait()

    @reads
    def text(size: int):
        return "x" * size

    @server.tool()
    def ship(order: int) -> str:
        return f"Shipped {order}."

    @server.tool()
    def crash() -> str:
        os._exit(1)

    return server


def _paged(page_after):
    from mcp import stdio_server, types
    from mcp.server import Server

    async def list_tools(context, params):
        names, cursor = page_after(params.cursor if params else None)
        tools = [types.Tool(name=name, input_schema={"type": "object"}) for name in names]
        return types.ListToolsResult(tools=tools, next_cursor=cursor)

    async def serve():
        server = Server("pages", on_list_tools=list_tools)
        async with stdio_server() as streams:
            await server.run(*streams, server.create_initialization_options())

    asyncio.run(serve())


def stdio():
    _warehouse().run()


def stubborn():
    """Has a child, and outlasts both the end of its input and SIGTERM."""
    signal.signal(signal.SIGTERM, signal.SIG_IGN)
    child = subprocess.Popen(["sleep", "600"], stdin=subprocess.DEVNULL)
    Path("pids").write_text(f"{os.getpid()} {child.pid}")
    stdio()
    child.wait()


def parent():
    """Has a child that holds its pipes, and leaves it behind."""
    Path("pids").write_text(str(subprocess.Popen(["sleep", "600"]).pid))
    stdio()


def by_hand():
    """Writes what the SDK would not. Its tools are in tools.json, and a call names its result."""
    print("Starting up", flush=True)
    for request in map(json.loads, sys.stdin):
        given = request.get("params") or {}
        about = {"capabilities": {"tools": {}}, "serverInfo": {"name": "a", "version": "1"}}
        result = {
            "initialize": about | {"protocolVersion": given.get("protocolVersion")},
            "tools/list": {"tools": json.loads(Path("tools.json").read_text())},
            "tools/call": json.loads(given.get("arguments", {}).get("result", "{}")),
        }.get(request["method"])
        if given.get("name") == "block":
            Path("waiting").touch()
            signal.pause()
        answer = {"result": result} if result else {"error": {"code": -32601, "message": "No."}}
        if "id" in request:
            print(json.dumps({"jsonrpc": "2.0", "id": request["id"], **answer}), flush=True)


def pages():
    _paged({None: ("ab", "2"), "2": ("cd", "3"), "3": (["e/f"], None)}.get)


def same_cursor():
    _paged(lambda cursor: ("a", "z"))


def http():
    import uvicorn
    from starlette.responses import PlainTextResponse

    app = _warehouse().streamable_http_app()

    async def guarded(scope, receive, send):
        allowed = (b"authorization", f"Bearer {TOKEN}".encode()) in scope.get("headers", ())
        respond = app if allowed or scope["type"] != "http" else PlainTextResponse("No.", 401)
        if (b"mcp-name", b"crash") in scope.get("headers", ()):
            respond = PlainTextResponse("A proxy gave up.", 504)
        await respond(scope, receive, send)

    listener = socket.create_server(("127.0.0.1", 0))
    print(f"http://127.0.0.1:{listener.getsockname()[1]}/mcp", flush=True)
    uvicorn.Server(uvicorn.Config(guarded, log_level="critical")).run([listener])

"""A small HTTP server on loopback, whose handlers can stream, stall and drop the connection."""

import json
import socket
import subprocess
import sys
import threading
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

TIMEOUT_SECONDS = 30


class Drop(Exception):  # noqa: N818 (an instruction, not a fault)
    """Raised in a handler or a body, this closes the connection where it stands."""


@dataclass
class Request:
    method: str
    path: str
    headers: dict
    body: bytes
    hung_up: threading.Event = field(default_factory=threading.Event)
    """Set when the client closes the connection before the response has ended."""

    @property
    def json(self):
        return json.loads(self.body)


@dataclass
class Response:
    status: int = 200
    body: object = b""
    """Bytes, or an iterable of them to stream."""
    headers: dict = field(default_factory=dict)


def json_response(value, status=200):
    return Response(status, json.dumps(value).encode(), {"Content-Type": "application/json"})


class Gate:
    """Holds a response at one point until the test opens it."""

    def __init__(self):
        self._reached, self._opened = threading.Event(), threading.Event()
        self.passed = False

    def hold(self):
        self._reached.set()
        self._opened.wait(TIMEOUT_SECONDS)
        self.passed = True

    def wait_until_reached(self):
        assert self._reached.wait(TIMEOUT_SECONDS), "no request reached the gate"

    def open(self):
        self._opened.set()


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def respond(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        headers = {name.lower(): value for name, value in self.headers.items()}
        request = Request(self.command, self.path, headers, body)
        self.finished = False
        with suppress(Drop, ConnectionError):
            self.send(request, self.server.app(request))

    do_GET = do_POST = do_PUT = do_DELETE = do_OPTIONS = respond  # noqa: N815

    def send(self, request, response):
        self.send_response(response.status)
        # Chromium silently repeats a request that fails on a reused connection.
        for name, value in {"Connection": "close", **response.headers}.items():
            self.send_header(name, value)
        if isinstance(response.body, bytes):
            self.send_header("Content-Length", str(len(response.body)))
            self.end_headers()
            self.wfile.write(response.body)
            return
        self.send_header("Transfer-Encoding", "chunked")
        self.end_headers()
        threading.Thread(target=self.watch, args=[request], daemon=True).start()
        for chunk in response.body:
            self.wfile.write(b"%x\r\n%s\r\n" % (len(chunk), chunk))
        self.finished = True
        self.wfile.write(b"0\r\n\r\n")

    def watch(self, request):
        with suppress(OSError):
            self.connection.recv(1, socket.MSG_PEEK)
        if not self.finished:
            request.hung_up.set()

    def handle_one_request(self):
        super().handle_one_request()
        self.close_connection = True

    def log_message(self, *arguments):
        pass


@contextmanager
def serving(app):
    """Serves a function from Request to Response, and gives its URL."""
    ThreadingHTTPServer.request_queue_size = 128
    with ThreadingHTTPServer(("127.0.0.1", 0), _Handler) as server:
        server.app = app
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()


@contextmanager
def static_host(folder):
    """`python -m http.server` itself, and its URL."""
    command = [sys.executable, "-u", "-m", "http.server", "0", "--bind", "127.0.0.1"]
    options = {"stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL, "text": True}
    with subprocess.Popen([*command, "--directory", str(folder)], **options) as process:
        try:
            yield f"http://127.0.0.1:{process.stdout.readline().split()[5]}"
        finally:
            process.terminate()

"""The real gateway on loopback, in a thread or in a process, and a client for it."""

import json
import os
import signal
import socket
import subprocess
import sys
import threading
import time
from contextlib import contextmanager, suppress

import httpx2
import uvicorn

from .builds import PYWIDGET
from .http import TIMEOUT_SECONDS
from .widget import message

KEY = "sk-hush-hush"
_JSON = {"Content-Type": "application/json"}


def until(condition):
    """For what another process does, and cannot announce."""
    deadline, pause = time.monotonic() + TIMEOUT_SECONDS, threading.Event()
    while not (result := condition()):
        assert time.monotonic() < deadline, "that never happened"
        pause.wait(0.02)
    return result


def variables(**given):
    """None of the user's own, which could name a real model or database."""
    kept = ("PATH", "HOME", "PYWIDGET_CACHE", "XDG_CACHE_HOME")
    mirrors = ("PIP_", "NPM_CONFIG_", "SSL_", "NODE_EXTRA", "HTTP_PROXY", "HTTPS_PROXY", "NO_PROXY")
    own = {k: v for k, v in os.environ.items() if k in kept or k.upper().startswith(mirrors)}
    return own | given


@contextmanager
def _listening(port=0):
    with socket.create_server(("127.0.0.1", port)) as listener:
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        yield listener, f"http://127.0.0.1:{listener.getsockname()[1]}"


@contextmanager
def serving_asgi(app, **options):
    config = uvicorn.Config(app, log_config=None, timeout_graceful_shutdown=1, **options)
    server = uvicorn.Server(config)
    with _listening() as (listener, url):
        (thread := threading.Thread(target=server.run, args=[[listener]], daemon=True)).start()
        try:
            until(lambda: server.started)
            yield url
        finally:
            server.should_exit = True
            thread.join()


@contextmanager
def uvicorn_process(target, folder, *arguments, port=0, **given):
    """Gives the process, with its `url`. Requests wait in the socket's queue while it starts."""
    with _listening(port) as (listener, url):
        command = [sys.executable, "-m", "uvicorn", target, "--fd", str(listener.fileno())]
        options = {"cwd": folder, "env": variables(**given), "pass_fds": [listener.fileno()]}
        process = subprocess.Popen([*command, *arguments, "--log-level", "warning"], **options)
    with process:
        process.url = url
        try:
            yield process
        finally:
            process.kill()


@contextmanager
def pywidget_serve(project, *arguments, **given):
    """Gives the process, with its `url` and a function `said` for its stderr so far."""
    command = [PYWIDGET, "serve", project, "--port", "0", *arguments]
    log = project.with_name(f"{project.name}.log")
    with log.open("w") as stderr:
        options = {"stdout": subprocess.PIPE, "stderr": stderr, "env": variables(**given)}
        process = subprocess.Popen(command, text=True, **options)
    with process:
        try:
            line = process.stdout.readline()
            assert line, log.read_text()
            process.url, process.said = line.split()[1].rstrip("/"), log.read_text
            yield process
        finally:
            process.send_signal(signal.SIGINT)
            with suppress(subprocess.TimeoutExpired):
                process.wait(TIMEOUT_SECONDS)
            process.kill()
    assert process.returncode == 0, log.read_text()


def question(*messages, **request):
    """A body for /model/stream."""
    messages = list(messages) or [message("user", "Hi")]
    plain = {"responseMessageId": "reply", "messages": messages, "modelState": None, "tools": []}
    return {"request": plain | request}


def context(*texts):
    return {"messages": [message("user", text) for text in texts], "modelState": None}


def entry(id, parent=None, text=None, kind="question", **more):
    """An entry of a record, whose text is its id unless another is given."""
    blocks = [{"type": "text", "text": text or id}]
    return {
        "type": kind,
        "id": id,
        "parent": parent,
        "at": 1,
        "version": 0,
        "blocks": blocks,
    } | more


def rating(message_id="answer-1", rating="down", **more):
    """A body for /feedback."""
    texts = {"comment": "Wrong pump.", "question": "Which pump?", "answer": "Pump 7."}
    return {"conversationId": None, "messageId": message_id, "rating": rating, **texts} | more


def record_of(route):
    return route.replace("/conversations/", "/records/")


def events(response):
    assert response.status_code == 200, response.text
    lines = response.text.splitlines()
    return [json.loads(line.removeprefix("data:")) for line in lines if line.startswith("data:")]


def refused(response):
    return response.status_code, response.json()["error"]["code"]


class Client(httpx2.Client):
    """The tests' gateways take the user from the header X-User."""

    def __init__(self, url, user=None, **headers):
        headers |= {"X-User": user} if user else {}
        options = {"timeout": TIMEOUT_SECONDS, "trust_env": False, "verify": False}
        super().__init__(base_url=url, headers=headers, **options)

    def ask(self, *messages, **request):
        return self.post("/model/stream", json=question(*messages, **request))

    @contextmanager
    def asking(self):
        """Gives the stream's lines as they come. Leaving closes the connection."""
        with self.stream("POST", "/model/stream", json=question()) as response:
            assert response.status_code == 200
            yield response.iter_lines()

    def call(self, name, **arguments):
        return self.post("/tools/call", json={"name": name, "arguments": arguments})

    def tools(self):
        return {tool["name"]: tool for tool in self.get("/tools").json()["tools"]}

    def create(self, title=None):
        """Gives the route of a new conversation."""
        created = self.post("/conversations", json={"title": title}).json()["conversation"]
        return f"/conversations/{created['conversationId']}"

    def change(self, route, *entries, **more):
        # Escaped, since half a surrogate pair has no UTF-8.
        body = json.dumps({"entries": entries, **more})
        return self.post(record_of(route), content=body, headers=_JSON)

    def rate(self, *arguments, **more):
        return self.post("/feedback", content=json.dumps(rating(*arguments, **more)), headers=_JSON)

    def put_blob(self, route, name, content):
        headers = {"Content-Type": "application/octet-stream"}
        return self.put(f"{record_of(route)}/blobs/{name}", content=content, headers=headers)

    def get_blob(self, route, name):
        return self.get(f"{record_of(route)}/blobs/{name}")

    def titles(self):
        return [each["title"] for each in self.get("/conversations").json()["conversations"]]

"""Runs the real `pywidget chat`, in a folder of its own and with none of the user's variables."""

import io
import os
import subprocess
import textwrap
import time
from contextlib import contextmanager

import pexpect

from .builds import PYWIDGET, pywidget
from .http import TIMEOUT_SECONDS


class Chat:
    def __init__(self, folder, **variables):
        self.folder = folder
        self.variables = {"PATH": os.environ["PATH"], "HOME": str(folder.parent), **variables}

    def write(self, name, content):
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(textwrap.dedent(content).encode() if isinstance(content, str) else content)
        return path

    def run(self, *arguments, piped="", chrome=False, **variables):
        """With no terminal. A variable that is None is unset."""
        options = self._options(variables) | {"input": piped, "timeout": TIMEOUT_SECONDS * 4}
        result = pywidget(*self._command(arguments, chrome), **options)
        assert "Traceback" not in result.stderr, result.stderr
        return result

    @contextmanager
    def started(self, *arguments, chrome=False, **variables):
        pipes = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        command = [PYWIDGET, *self._command(arguments, chrome)]
        with subprocess.Popen(command, text=True, **pipes, **self._options(variables)) as process:
            try:
                yield process
            finally:
                process.terminate()

    @contextmanager
    def on_terminal(self, *arguments, piped=None, **variables):
        # A real terminal answers when asked where its cursor is, and pexpect does not.
        variables = {"TERM": "xterm", "PROMPT_TOOLKIT_NO_CPR": "1", **variables}
        command = [PYWIDGET, *self._command(arguments, chrome=False)]
        if piped:
            command = ["sh", "-c", 'echo "$0" | "$@"', piped, *command]
        options = self._options(variables) | {"encoding": "utf-8", "timeout": TIMEOUT_SECONDS}
        with Terminal(command[0], command[1:], **options) as terminal:
            terminal.logfile_read = io.StringIO()
            yield terminal

    def _command(self, arguments, chrome):
        return ["chat", *arguments, *([] if chrome else ["--no-chrome"])]

    def _options(self, variables):
        merged = self.variables | variables
        env = {name: str(value) for name, value in merged.items() if value is not None}
        return {"cwd": self.folder, "env": env}


class Terminal(pexpect.spawn):
    @property
    def shown(self):
        return self.logfile_read.getvalue()

    def wait_for_prompt(self):
        """The prompt turns on bracketed paste once it is reading keys."""
        self.expect_exact("\x1b[?2004h")

    def answer(self, text):
        self.wait_for_prompt()
        self.send(f"{text}\r")

    def exit_code(self):
        self.expect(pexpect.EOF)
        assert "Traceback" not in self.shown, self.shown
        return self.wait()


def tool_results(model):
    """As the model last saw them."""
    messages = model.requests[-1].json["messages"]
    return [message["content"] for message in messages if message["role"] == "tool"]


def offered(model):
    return {each["function"]["name"]: each["function"] for each in model.requests[-1].json["tools"]}


def wait_until(condition):
    deadline = time.monotonic() + TIMEOUT_SECONDS
    while not condition():
        assert time.monotonic() < deadline, "the condition never held"
        time.sleep(0.01)


def is_running(pid):
    """A zombie is not: in a container, nobody may be there to reap it."""
    command = ["ps", "-o", "stat=", "-p", str(pid)]
    state = subprocess.run(command, capture_output=True, text=True, check=False).stdout.strip()
    return bool(state) and not state.startswith("Z")

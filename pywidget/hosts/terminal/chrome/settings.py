"""The CHROME_MCP_* variables, as arguments that the server accepts together."""

import json
import os
import re
import shlex
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

from ....errors import ConfigError
from ...cpython.environment import Environment
from ...cpython.servers import HttpServer

PREFIX = "CHROME_MCP_"

_SWITCHES = {
    "AUTO_CONNECT": "auto-connect",
    "HEADLESS": "headless",
    "ISOLATED": "isolated",
    "ACCEPT_INSECURE_CERTS": "accept-insecure-certs",
    "SLIM": "slim",
    "USAGE_STATISTICS": "usage-statistics",
    "PERFORMANCE_CRUX": "performance-crux",
}
_TEXTS = {
    "CHANNEL": "channel",
    "EXECUTABLE_PATH": "executable-path",
    "USER_DATA_DIR": "user-data-dir",
    "VIEWPORT": "viewport",
    "LOG_FILE": "log-file",
    "PROXY_SERVER": "proxy-server",
}
# These can hold a token, and any user of the machine can read a command line.
_PRIVATE = {"BROWSER_URL": "browserUrl", "WS_ENDPOINT": "wsEndpoint", "WS_HEADERS": "wsHeaders"}
_LISTS = {"CHROME_ARGS": "chrome-arg", "IGNORE_DEFAULT_ARGS": "ignore-default-chrome-arg"}
_PATHS = ("EXECUTABLE_PATH", "USER_DATA_DIR", "LOG_FILE")
_FORMS = {
    "BROWSER_URL": (r"https?://\S+", "a URL like http://127.0.0.1:9222"),
    "WS_ENDPOINT": (r"wss?://\S+", "a URL that starts with ws:// or wss://"),
    "CHANNEL": ("stable|beta|dev|canary", "stable, beta, dev or canary"),
    "VIEWPORT": (r"[1-9]\d*x[1-9]\d*", "a size like 1280x720"),
}

_ADDRESSES = ("BROWSER_URL", "WS_ENDPOINT")
_IMPLY_LAUNCH = ("HEADLESS", "ISOLATED", "EXECUTABLE_PATH")
_LAUNCH_ONLY = (*_IMPLY_LAUNCH, "PROXY_SERVER", *_LISTS)
_CONFLICTS = (
    _ADDRESSES,
    ("AUTO_CONNECT", "ISOLATED"),
    ("AUTO_CONNECT", "EXECUTABLE_PATH"),
    ("ISOLATED", "USER_DATA_DIR"),
    ("CHANNEL", "EXECUTABLE_PATH"),
)


@dataclass(frozen=True, slots=True, repr=False)
class ChromeSettings:
    values: Mapping[str, Any]
    """By variable, without its prefix. One that is not set is absent."""
    ignored: tuple[str, ...]
    """The variables that have no effect on a browser that is already running."""

    @classmethod
    def read(cls, environment: Environment) -> "ChromeSettings":
        values = _values(environment)
        unused: tuple[str, ...] = ()
        if any(map(values.get, _ADDRESSES)):
            unused = (*_LAUNCH_ONLY, "AUTO_CONNECT", "CHANNEL", "USER_DATA_DIR")
        elif values.setdefault("AUTO_CONNECT", not any(map(values.get, _IMPLY_LAUNCH))):
            _check_conflicts(values)
            unused = _LAUNCH_ONLY
        ignored = tuple(PREFIX + name for name in unused if values.pop(name, None))
        _check_conflicts(values)
        return cls(values, ignored)

    @property
    def launches(self) -> bool:
        return not any(map(self.values.get, (*_ADDRESSES, "AUTO_CONNECT")))

    @property
    def undecided(self) -> list[str]:
        """The switches that the variables leave to the question."""
        names = ["HEADLESS"] if "USER_DATA_DIR" in self.values else ["HEADLESS", "ISOLATED"]
        return [name for name in names if self.launches and name not in self.values]

    def deciding(self, choices: Mapping[str, bool]) -> "ChromeSettings":
        decided = {name: choices[name] for name in self.undecided if name in choices}
        return replace(self, values={**self.values, **decided})

    @property
    def secrets(self) -> list[str]:
        headers = json.loads(self.values.get("WS_HEADERS", "{}"))
        return HttpServer(self.values.get("WS_ENDPOINT", ""), headers).secrets

    def configuration(self) -> dict[str, str]:
        """What the server is told in a file."""
        return {key: self.values[name] for name, key in _PRIVATE.items() if name in self.values}

    def arguments(self) -> list[str]:
        values = self.values
        # Through a file: URL the browser would read what read_file refuses.
        arguments = ["--no-file-navigations"]
        for name, flag in _SWITCHES.items():
            if values.get(name):
                arguments.append(f"--{flag}")
            elif name in ("USAGE_STATISTICS", "PERFORMANCE_CRUX"):  # The server's default is on.
                arguments.append(f"--no-{flag}")
        arguments += [f"--{flag}={values[name]}" for name, flag in _TEXTS.items() if name in values]
        for name, flag in _LISTS.items():
            arguments += [f"--{flag}={item}" for item in values.get(name, ())]
        return arguments


def _values(environment: Environment) -> dict[str, Any]:
    values: dict[str, Any] = {name: environment.flag(PREFIX + name) for name in _SWITCHES}
    values |= {name: environment.text(PREFIX + name) for name in (*_PRIVATE, *_TEXTS, *_LISTS)}
    values = {name: value for name, value in values.items() if value is not None}
    for name, value in values.items():
        # No value is quoted: an address or a header can hold a token.
        if name in _FORMS and not re.fullmatch(_FORMS[name][0], value):
            raise ConfigError(f"{PREFIX}{name} must be {_FORMS[name][1]}.")
        if name == "WS_HEADERS" and not ("WS_ENDPOINT" in values and _is_headers(value)):
            raise ConfigError(
                f"{PREFIX}{name} must be a JSON object of strings, and needs {PREFIX}WS_ENDPOINT."
            )
        if name in _LISTS:
            values[name] = _flags(name, value)
        elif name in _PATHS:
            values[name] = os.path.expanduser(value)  # noqa: PTH111 (never raises)
    return values


def _is_headers(text: str) -> bool:
    try:
        return all(isinstance(value, str) for value in json.loads(text).values())
    except (ValueError, AttributeError):
        return False


def _flags(name: str, text: str) -> list[str]:
    mistake = ConfigError(f'{PREFIX}{name} must be flags with spaces between: --one --two="a b".')
    words = shlex.shlex(text, posix=True)
    words.whitespace_split, words.commenters = True, ""
    # On Windows a backslash is part of a path.
    words.escape = "" if os.name == "nt" else "\\"
    try:
        flags = list(words)
    except ValueError as error:
        raise mistake from error
    if not all(flag.startswith("--") and not re.search(r",(--|$)", flag) for flag in flags):
        raise mistake
    return flags


def _check_conflicts(values: Mapping[str, Any]) -> None:
    for one, other in _CONFLICTS:
        if values.get(one) and values.get(other):
            raise ConfigError(f"{PREFIX}{one} and {PREFIX}{other} exclude each other; unset one.")

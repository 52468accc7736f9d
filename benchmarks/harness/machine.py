"""The hardware and the versions that a run was made with."""

import json
import platform
import re
from importlib.metadata import version
from pathlib import Path

import psutil
from playwright.sync_api import sync_playwright

from tests.support.chrome import QUIET, find

from .published import PEERS


def describe_machine() -> str:
    with sync_playwright() as playwright:
        chrome = playwright.chromium.launch(executable_path=find(), args=QUIET).version
    peers = json.loads((PEERS / "package.json").read_text(encoding="utf-8"))["dependencies"]
    peers["openai (Python)"] = version("openai")
    peers["Pagefind"] = version("pagefind")
    return (
        f"{_processor()}, {psutil.cpu_count()} cores, "
        f"{psutil.virtual_memory().total / 2**30:.0f} GB, {platform.system()}; "
        f"load {psutil.getloadavg()[0]:.1f} before the run. "
        f"Headless Chrome {chrome}, Python {platform.python_version()}.\n"
        f"Peers: {', '.join(f'{name} {pinned}' for name, pinned in peers.items())}."
    )


def _processor() -> str:
    info = Path("/proc/cpuinfo")
    named = info.exists() and re.search(r"model name\s*: (.+)", info.read_text(encoding="utf-8"))
    return named[1] if named else platform.machine()

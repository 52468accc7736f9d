"""LiteLLM's proxy, from an environment of its own that is made at its first use."""

import json
import os
import socket
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import psutil

from builder.cache import cached, digest

from .cases import require

KEY = "sk-benchmark-0123456789abcdef0123456789abcdef"

_PINS = Path(__file__).parents[1] / "peers" / "litellm.txt"
# It fetches each of these from the internet unless it is told to use its own copy.
_LOCAL_COPIES = (
    "MODEL_COST_MAP",
    "ANTHROPIC_BETA_HEADERS",
    "AUTOROUTER_PRESETS",
    "BLOG_POSTS",
    "POLICY_TEMPLATES",
)
_VARIABLES = {f"LITELLM_LOCAL_{name}": "True" for name in _LOCAL_COPIES} | {
    "LITELLM_TELEMETRY_DISABLED": "true",
    "HF_HUB_OFFLINE": "1",
    # As its makers advise for production. The first also keeps it from reading a .env file.
    "LITELLM_MODE": "PRODUCTION",
    "LITELLM_LOG": "ERROR",
}


@contextmanager
def litellm_proxy(folder: Path, model_url: str, model: str) -> Iterator[tuple[int, Any]]:
    """Gives its port and its process: one worker, with a key and no database."""
    python = cached("litellm", digest(_PINS.read_bytes(), sys.version), _install) / "bin/python"
    provider = {"model": f"openai/{model}", "api_base": model_url, "api_key": "none"}
    settings = {
        "model_list": [{"model_name": model, "litellm_params": provider}],
        "general_settings": {"master_key": KEY},
    }
    (folder / "litellm.yaml").write_text(json.dumps(settings))
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    command = [str(python), "-c", "from litellm import run_server; run_server()"]
    command += ["--config", "litellm.yaml", "--host", "127.0.0.1", "--port", str(port)]
    env = {"PATH": os.environ["PATH"], "HOME": str(folder), **_VARIABLES}
    with (
        (log := folder / "litellm.log").open("w") as output,
        subprocess.Popen(command, cwd=folder, env=env, stdout=output, stderr=output) as process,
    ):
        try:
            while not _listens(port):
                require(process.poll() is None, f"LiteLLM ended: {log.read_text()[-150:]}")
                time.sleep(0.2)
            yield port, psutil.Process(process.pid)
        finally:
            process.kill()


def _install(folder: Path) -> None:
    print("Installing LiteLLM's proxy (first run only)", file=sys.stderr)
    subprocess.run([sys.executable, "-m", "venv", folder], check=True)
    pip = [str(folder / "bin/python"), "-m", "pip", "install", "--quiet", "--no-compile"]
    subprocess.run([*pip, "--no-deps", "--only-binary=:all:", "-r", str(_PINS)], check=True)


def _listens(port: int) -> bool:
    with suppress(ConnectionRefusedError), socket.create_connection(("127.0.0.1", port)):
        return True
    return False

"""What the command line hands the terminal agent."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ...memory import MemorySettings
from ...ports import Tools
from ..cpython.environment import Environment
from ..cpython.servers import McpServer

ChromeCommand = Callable[[Callable[[str], None]], list[str]]
"""Gives the command of chrome-devtools-mcp. It may block, and says why through its argument."""


@dataclass(frozen=True, slots=True, kw_only=True)
class Options:
    folder: Path
    prompt: str = ""
    files: Sequence[Path] = ()
    approve_all: bool = False
    chrome_command: ChromeCommand | None = None
    with_file_tools: bool = True
    open_api: Callable[[Environment], Tools | None] = lambda _: None
    """Gives the tools of [openapi]."""
    site_tools: Tools | None = None
    instructions: str | None
    model: Mapping[str, Any]
    limits: Mapping[str, int]
    memory: MemorySettings
    agent_file: str | None = None
    script: str | None = None
    tool_files: Sequence[str]
    mcp_servers: Mapping[str, McpServer]

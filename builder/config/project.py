"""What a project's settings come to, once they have been checked."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from pywidget.hosts.cpython.servers import McpServer
from pywidget.memory import MemorySettings

from ..archives import Files


@dataclass(frozen=True)
class Server:
    """What runs on CPython only. None of it is published."""

    tools: list[str] = field(default_factory=list)
    mcp: dict[str, McpServer] = field(default_factory=dict)
    user: tuple[str, str] | None = None
    """The file and the name of the function from a request to its user."""
    public: bool = False
    origins: list[str] = field(default_factory=list)
    models: list[str] = field(default_factory=list)

    @property
    def modules(self) -> list[str]:
        """The files that the server imports itself."""
        return [*self.tools, *(self.user[:1] if self.user else ())]


@dataclass(frozen=True)
class Project:
    folder: Path
    instructions: str | None = None
    tools: list[str] = field(default_factory=list)
    script: str | None = None
    requirements: list[str] = field(default_factory=list)
    wheels: Files = field(default_factory=dict)
    """The requirements that are files of the project."""
    pyodide_packages: str | None = None
    model: dict[str, Any] = field(default_factory=dict)
    """The [model] table. It may have only settings, for a model that is named elsewhere."""
    limits: dict[str, int] = field(default_factory=dict)
    """Only those that are set, because the browser and the terminal have different defaults."""
    memory: MemorySettings = field(default_factory=MemorySettings)
    page: str | bool = True
    """A template's name, True for the preview page, or False for none."""
    files: Files = field(default_factory=dict)
    """The project's files that may be published, apart from the page."""
    server: Server = field(default_factory=Server)

    @property
    def has_python(self) -> bool:
        return bool(self.tools or self.script)

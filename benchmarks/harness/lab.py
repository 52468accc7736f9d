"""What a case is given: a host, a model, a browser and a folder."""

import os
import subprocess
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from tempfile import mkdtemp

from playwright.sync_api import Playwright, sync_playwright
from starlette.routing import Route, Router

from tests.support.chrome import QUIET, find

from .browser import Browser, Tab
from .cases import require
from .host import Host
from .memory import watch_memory
from .model import MODEL, Model
from .published import Published
from .servers import serve_in_thread

# V8 stores WebAssembly's optimised code only after a pause in compiling it.
_CODE_CACHE_DELAY_MS = 2500


class Lab:
    def __init__(self, folder: Path, runs: int, playwright: Playwright) -> None:
        self.runs = range(runs)
        self.published = Published(folder)
        self.host = Host(folder)
        self.model = Model()
        routes = [
            Route("/v1/chat/completions", self.model.complete, methods=["POST"]),
            Route("/v1/models", self.model.listing),
            Route("/{path:path}", self.host.serve),
        ]
        self.url = serve_in_thread(Router(routes))
        self._playwright = playwright

    def new_folder(self) -> Path:
        return Path(mkdtemp(dir=self.published.folder))

    @contextmanager
    def browser(self, profile: Path | None = None) -> Iterator[Browser]:
        """On an empty profile unless given one. Never incognito, which keeps no compiled code."""
        with self._playwright.chromium.launch_persistent_context(
            profile or self.new_folder(),
            executable_path=find(),
            args=QUIET,
            base_url=self.url,
            viewport={"width": 1000, "height": 800},
        ) as context:
            # The run has a deadline of its own.
            context.set_default_timeout(0)
            yield Browser(context, self.model)
        require(not self.host.missing, f"the host has no {self.host.missing}")

    def used_profile(self, visit: Callable[[Tab], object]) -> Path:
        """The profile of someone who has been here twice, and whose compiled code is on disk."""
        profile = self.new_folder()
        with self.browser(profile) as browser:
            for _ in range(2):
                visit(tab := browser.new_tab())
                tab.page.wait_for_timeout(_CODE_CACHE_DELAY_MS)
                tab.page.close()
        return profile

    @contextmanager
    def started(self, page: str, *, memory: bool = False) -> Iterator[Tab]:
        """The page in a new browser, at rest after its `start` and one answer."""
        with self.browser() as browser:
            tab = browser.open(page)
            if memory:
                watch_memory(tab.page)
            tab.call("start")
            tab.ask()
            browser.settle()
            yield tab

    @cached_property
    def element_page(self) -> str:
        return self.published.page("pages/element.js", self.published.plain())

    def environment(self, home: Path) -> dict[str, str]:
        """For a command: our model, and none of the user's settings."""
        model = {"BASE_URL": f"{self.url}/v1", "MODEL": MODEL}
        return {"PATH": os.environ["PATH"], "HOME": str(home), **model}

    def run(self, command: list[str], folder: Path, piped: str = "") -> str:
        """Gives its output."""
        env = self.environment(folder)
        process = subprocess.run(
            command, cwd=folder, env=env, input=piped, capture_output=True, text=True, check=False
        )
        require(process.returncode == 0, process.stderr[-500:])
        return process.stdout


@contextmanager
def open_lab(folder: Path, runs: int) -> Iterator[Lab]:
    with sync_playwright() as playwright:
        yield Lab(folder, runs, playwright)

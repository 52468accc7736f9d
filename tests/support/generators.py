"""One small manual, as the sources of each site generator, and a visitor of the built site."""

import subprocess
import sys

from playwright.sync_api import expect

from .gateway import variables
from .widget import Widget

_FILLER = "\n\n".join(f"Paragraph {n} keeps the next heading off the screen." for n in range(40))
PAGES = {
    "index": "# Larder\n\nLarder keeps copies of your files.\n",
    "guide/schedule": "# Schedules\n\nA copy is made each night.\n\n## Quiet hours\n\n"
    "Set `QUIET_HOURS` to pause the copies.\n",
    "guide/restore": f"# Restoring\n\n{_FILLER}\n\n## Deleted files\n\n"
    f"Run `larder undo` to get a deleted file back.\n\n## Whole disks\n\n{_FILLER}\n",
}
QUESTION = "How do I get a deleted file back?"
_MATERIAL = """
site_name: Larder
site_url: {url}
theme:
  name: material
  font: false
  features: [navigation.instant]
"""
_HUGO_LAYOUT = """<!doctype html><html lang="en"><meta charset="utf-8"><title>{{ .Title }}</title>
<body><nav>{{ range .Site.RegularPages }}<a href="{{ .RelPermalink }}">Menu entry</a>{{ end }}</nav>
<main>{{ .Content }}</main></body></html>"""


def write(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text, encoding="utf-8")


def run(folder, *command, **given):
    """A name with no path is a Python module, apart from Debian's programs."""
    python = [] if command[0] in ("hugo", "git") else [sys.executable, "-m"]
    options = {"cwd": folder, "env": variables(**given), "capture_output": True, "text": True}
    result = subprocess.run([*python, *map(str, command)], check=False, **options)
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout


def write_material(folder, url, plugins):
    """For MkDocs, or for Zensical, which reads the same files."""
    write(folder, {f"docs/{name}.md": text for name, text in PAGES.items()})
    write(folder, {"mkdocs.yml": _MATERIAL.format(url=url) + plugins})


def write_sphinx(folder, settings):
    for name, text in PAGES.items():
        lines = [
            f"{line.lstrip('# ')}\n{('-' if line.startswith('##') else '=') * 20}"
            if line.startswith("#")
            else line.replace("`", "``")
            for line in text.splitlines()
        ]
        contents = "\n.. toctree::\n   :glob:\n\n   guide/*\n" if name == "index" else ""
        write(folder, {f"{name}.rst": "\n".join([*lines, contents])})
    write(folder, {"conf.py": settings})


def write_hugo(folder, url):
    names = {name: "_index" if name == "index" else name for name in PAGES}
    write(folder, {f"content/{names[name]}.md": f"---\n---\n{t}" for name, t in PAGES.items()})
    write(folder, {f"layouts/_default/{kind}.html": _HUGO_LAYOUT for kind in ("single", "list")})
    write(folder, {"config.toml": f'baseURL = "{url}"\npublishDir = "site"'})


class Popup(Widget):
    def __init__(self, page, url):
        super().__init__(page)
        self.results = self.part("search-results")
        self.sources = self.part("sources").get_by_role("link")
        page.goto(url)
        self.part("launcher").click()
        # Gone if the page is loaded again.
        page.evaluate("window.stayed = true")

    def follow(self, link, url):
        """`url` is that of the section "Deleted files"."""
        link.click()
        expect(self.page).to_have_url(url)
        expect(self.page.get_by_role("heading", name="Deleted files")).to_be_in_viewport()

    def best_result(self):
        expect(self.results.last).to_contain_text("Search results from this site")
        return self.results.last.get_by_role("link").first

    @property
    def page_stayed(self):
        return self.page.evaluate("window.stayed ?? false")

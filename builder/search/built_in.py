"""What `[search]` adds to a build."""

import os
from collections.abc import Iterator
from pathlib import Path

from rich.filesize import decimal
from rich.progress import track

from pywidget.protocol.json_codec import dumps, loads

from ..archives import as_pack, gzipped
from ..built_in import BuiltIn
from ..progress import console
from ..project import Project
from ..toolchain import Toolchain
from .index import index_site
from .languages import stemmer_files, stemmer_licence

_PLAIN_REPORTS = 500


def site_search(project: Project, _: Toolchain) -> BuiltIn | None:
    if not (table := project.settings.search):
        return None
    site = table.folder_in(project.folder)
    index = index_site(site, table, _with_progress, project.out)
    folder = f"assets/runtime/{index.manifest.folder}"
    files = {f"{folder}/{name}.pack": gzipped(content) for name, content in index.files.items()}
    size = decimal(sum(map(len, files.values())))
    return BuiltIn(
        "search",
        {"root": _root(site, project.out), "index": loads(dumps(index.manifest))},
        {"stemmers": as_pack(stemmer_files(index.manifest.languages))},
        files | {f"{folder}/LICENSE-snowball.txt": stemmer_licence()},
        f"Indexed {index.pages} of the pages in {site}, for anyone to read: {size} in "
        f"{len(files)} files, of which a search fetches a few.",
    )


def _root(site: Path, out: Path | None) -> str:
    """The site's URL, relative to the entry script's. A build outside it cannot know a prefix."""
    if not (out and out.is_relative_to(site)):
        return "/"
    return Path(os.path.relpath(site, out / "assets")).as_posix() + "/"


def _with_progress(paths: list[str]) -> Iterator[str]:
    if console.is_terminal:
        yield from track(paths, "Reading the pages", console=console, transient=True)
    else:
        for number, path in enumerate(paths):
            if number % _PLAIN_REPORTS == 0:
                console.print(f"Reading page {number + 1} of {len(paths)}...")
            yield path
    console.print("Indexing...")

"""The licences of everything that the output redistributes, as one text file."""

import re
import zipfile
from collections.abc import Iterable, Iterator
from importlib.metadata import distribution
from pathlib import Path

from ..archives import read_folder
from ..toolchain import BUILDER, Toolchain

_BUNDLED_LICENCES = (
    "@kurkle/color/LICENSE.md",
    "chart.js/LICENSE.md",
    "dom-accessibility-api/LICENSE.md",
    "idb/LICENSE",
    "preact/LICENSE",
    "zstddec/LICENSE",
)
_LICENCE_FILE = re.compile(
    r"([^/]+)\.dist-info/(licenses/.+|(LICEN[CS]E|COPYING|NOTICE)[^/]*)", re.IGNORECASE
)
_CREDITS = re.compile(rb"^(?:License|Author|Project-URL)[\w-]*: .*\n", re.MULTILINE)


def licence_notices(toolchain: Toolchain, libraries: Iterable[Path]) -> bytes:
    own = distribution("pywidget").read_text("licenses/LICENSE") or ""
    texts = [
        ("pywidget", own.encode()),
        *((Path(name).stem, text) for name, text in read_folder(BUILDER / "licenses", "*").items()),
        *(
            (path.rpartition("/")[0], toolchain.package(path).read_bytes())
            for path in _BUNDLED_LICENCES
        ),
        *dict.fromkeys(notice for library in libraries for notice in _in_wheels(library)),
    ]
    rule = b"=" * 78
    return b"\n".join(b"\n".join([rule, name.encode(), rule, b"", text]) for name, text in texts)


def _in_wheels(library: Path) -> Iterator[tuple[str, bytes]]:
    with zipfile.ZipFile(library) as archive:
        files = [match for name in archive.namelist() if (match := _LICENCE_FILE.fullmatch(name))]
        yield from ((match[1], archive.read(match[0])) for match in files)
        # A wheel without a licence file still names its licence and its authors.
        for name in archive.namelist():
            package = name.removesuffix(".dist-info/METADATA")
            if package != name and package not in (match[1] for match in files):
                yield package, b"".join(_CREDITS.findall(archive.read(name)))

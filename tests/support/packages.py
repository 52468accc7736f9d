"""Packages made for a test, and a cache that lacks them."""

import hashlib
import json
import os
import shutil

from builder.archives import as_zip
from builder.cache import cache_root
from builder.packages.distribution import official_listing
from builder.packages.libraries import own_libraries
from builder.toolchain import get_toolchain


def wheel(name, code, *requires):
    """`code` is that of its one module, or else of each of its files by path."""
    files = code if isinstance(code, dict) else {f"{name}.py": code}
    metadata = [f"Name: {name}", "Version: 1.0", *(f"Requires-Dist: {each}" for each in requires)]
    return as_zip(
        {
            **{path: text.encode() for path, text in files.items()},
            f"{name}-1.0.dist-info/METADATA": "\n".join(
                ["Metadata-Version: 2.1", *metadata]
            ).encode(),
            f"{name}-1.0.dist-info/WHEEL": b"Wheel-Version: 1.0\nTag: py3-none-any\n",
        }
    )


def write_distribution(folder):
    """`charts` needs `colours` and a shared library. None is on an index."""
    charts = "import colours; open('/usr/lib/libink.so.1').close()"
    return _distribution(
        folder,
        [
            ("charts-1.0-py3-none-any.whl", wheel("charts", charts), ["colours", "libink"]),
            ("colours-1.0-py3-none-any.whl", wheel("colours", ""), []),
            ("libink-1.0.zip", as_zip({"libink.so.1": b""}), []),
        ],
    )


def stand_in_distribution(folder, **packages):
    """Each package is its files, and the names of those that it needs."""
    wheels = [
        (f"{name}-1.0-py3-none-any.whl", wheel(name, files), depends)
        for name, (files, depends) in packages.items()
    ]
    return _distribution(folder, wheels)


def _distribution(folder, files):
    folder.mkdir()
    packages = {}
    for file, content, depends in files:
        (folder / file).write_bytes(content)
        entry = {"version": "1.0", "file_name": file, "depends": depends}
        packages[file.split("-")[0].replace("_", "-")] = entry | {
            "sha256": hashlib.sha256(content).hexdigest()
        }
    listing = {"info": official_listing(get_toolchain())["info"], "packages": packages}
    (folder / "pyodide-lock.json").write_text(json.dumps(listing))
    return folder


def cache_without_packages(folder):
    """As on another machine, but spared the minute that the toolchain takes."""
    folder.mkdir()
    for kind in ("toolchain", "stdlib", "agent", "zstd", "tools-library"):
        (cache_root() / f"pywidget-{kind}").mkdir(exist_ok=True)
        (folder / f"pywidget-{kind}").symlink_to(cache_root() / f"pywidget-{kind}")
    for worker in ("agent", "tools"):
        own = own_libraries(get_toolchain(), worker).parent
        shutil.copytree(own, folder / own.relative_to(cache_root()))
    return os.environ | {"PYWIDGET_CACHE": str(folder)}

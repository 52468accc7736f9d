"""Zip files as dictionaries. The same contents always give the same bytes."""

import gzip
import io
import zipfile
from collections.abc import Mapping
from pathlib import Path

Files = dict[str, bytes]


def read_folder(folder: Path, pattern: str) -> Files:
    paths = sorted(path for path in folder.glob(pattern) if path.is_file())
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in paths}


def read_zip(path: Path) -> Files:
    with zipfile.ZipFile(path) as archive:
        return {name: archive.read(name) for name in archive.namelist() if not name.endswith("/")}


def as_zip(files: Mapping[str, bytes]) -> bytes:
    """Not compressed: the browser's gunzip is faster than inflating each file in WebAssembly."""
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name in sorted(files):
            entry = zipfile.ZipInfo(name)
            entry.create_system = 3  # Unix, wherever the build runs.
            archive.writestr(entry, files[name])
    return buffer.getvalue()


def as_pack(files: Mapping[str, bytes]) -> bytes:
    return gzipped(as_zip(files))


def gzipped(content: bytes) -> bytes:
    buffer = io.BytesIO()
    # GzipFile, unlike gzip.compress, writes the same header on every Python version.
    with gzip.GzipFile(fileobj=buffer, mode="wb", mtime=0) as pack:
        pack.write(content)
    return buffer.getvalue()

"""Zip files as dictionaries. The same contents always give the same bytes."""

import gzip
import io
import tarfile
import zipfile
import zlib
from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path

Files = dict[str, bytes]


def read_folder(folder: Path, pattern: str) -> Files:
    # Windows sorts paths without regard to case, and a build is to be the same everywhere.
    paths = sorted(filter(Path.is_file, folder.glob(pattern)), key=lambda path: path.parts)
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in paths}


def read_zip(path: Path) -> Files:
    with zipfile.ZipFile(path) as archive:
        return {name: archive.read(name) for name in archive.namelist() if not name.endswith("/")}


def members(path: Path, limit_bytes: int) -> Iterator[tuple[str, bytes]]:
    """The start of each file in a zip, a tar or a .gz, for as far as it can be read."""
    damaged = (OSError, EOFError, RuntimeError, zlib.error, tarfile.TarError, zipfile.BadZipFile)
    with suppress(*damaged):
        if zipfile.is_zipfile(path):
            with zipfile.ZipFile(path) as archive:
                for name in archive.namelist():
                    with archive.open(name) as member:
                        yield name, member.read(limit_bytes)
        elif tarfile.is_tarfile(path):
            with tarfile.open(path) as tar:
                for entry in tar:
                    if entry.isfile() and (member_file := tar.extractfile(entry)):
                        yield entry.name, member_file.read(limit_bytes)
        elif path.suffix == ".gz":
            with gzip.open(path) as unzipped:
                yield path.stem, unzipped.read(limit_bytes)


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

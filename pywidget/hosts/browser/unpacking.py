"""Puts a pack where Python can import from it."""

import zipfile
from pathlib import Path


def unpack(archive: str) -> Path:
    """Files on disk, because an extension module cannot be imported from a zip."""
    folder = Path(archive).with_suffix("")
    with zipfile.ZipFile(archive) as pack:
        pack.extractall(folder)
    Path(archive).unlink()
    return folder

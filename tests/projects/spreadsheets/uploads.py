from hashlib import sha256

from pywidget import Upload, tool


@tool(read_only=True)
def fingerprint(file: Upload) -> str:
    """Identify a file."""
    return f"{file.name} {sha256(file.data).hexdigest()}"

import textwrap

import pytest


@pytest.fixture
def project(tmp_path):
    """Writes a project from its settings and its other files, and returns its folder."""
    folder = tmp_path / "my café"

    def write(settings, files=()):
        for name, content in {"pywidget.toml": settings, **dict(files)}.items():
            path = folder / name
            path.parent.mkdir(parents=True, exist_ok=True)
            text = isinstance(content, str)
            path.write_bytes(textwrap.dedent(content).lstrip().encode() if text else content)
        return folder

    return write


@pytest.fixture
def out(tmp_path):
    return tmp_path / "out"

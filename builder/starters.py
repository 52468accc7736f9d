"""The examples that `pywidget init --template` copies, one for each guide."""

from typing import NamedTuple

from .windows import IS_WINDOWS

_ADMIN_SECRETS = (
    '$env:SECRET_KEY = New-Guid; $env:PASSWORD = "choose-one";'
    if IS_WINDOWS
    else "SECRET_KEY=$(openssl rand -hex 32) PASSWORD=choose-one"
)


class Starter(NamedTuple):
    example: str
    """Its folder in examples/, which is installed as pywidget_examples."""
    patterns: tuple[str, ...]
    """Its sources. In a clone, the folder can also hold a build, a database or a key."""
    commands: tuple[str, ...]
    """What starts it, in its folder."""


STARTERS = {
    "docs": Starter(
        "mkdocs_site",
        (".gitignore", "pywidget.toml", "mkdocs.yml", "docs/*.md"),
        ("pip install mkdocs-material", "mkdocs serve"),
    ),
    "files": Starter(
        "ask_your_spreadsheet",
        ("pywidget.toml", "*.py", "index.html", "orders.csv"),
        ("pywidget serve",),
    ),
    "admin": Starter(
        "fastapi_site",
        (".gitignore", "pywidget.toml", "*.py", "templates/*.html", "cases.yaml", "customers.csv"),
        (
            "pip install fastapi itsdangerous python-multipart",
            "python api.py",
            "pywidget build",
            f"{_ADMIN_SECRETS} uvicorn main:app",
        ),
    ),
}

"""The code blocks of the README and the manual."""

import re

from .builds import REPOSITORY

# Not docs/reference/, whose blocks are signatures.
_WRITTEN = ("README.md", "docs/*.md", "docs/guides/*.md")
PAGES = {path.stem: path for pattern in _WRITTEN for path in REPOSITORY.glob(pattern)}
OLLAMA = "http://localhost:11434/v1"


def blocks(page):
    return re.findall(r"^```\w+\n(.*?)^```", PAGES[page].read_text(encoding="utf-8"), re.M | re.S)


def example(page, words, addresses=None):
    """The one block that has these words, with the test's `addresses` in place of its own."""
    [code] = (block for block in blocks(page) if words in block)
    for written, ours in (addresses or {}).items():
        assert written in code
        code = code.replace(written, ours)
    assert OLLAMA not in code, "a test must not reach a model that it did not start"
    return code

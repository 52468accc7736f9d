"""An export keeps a message's text, and makes no viewer load anything."""

import pytest
from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt
from support.agent import Agent, message

from pywidget.conversation.export_text import contained, joined

VIEWER = MarkdownIt("commonmark").enable("table")


async def exported(text):
    (agent := Agent()).store.seed("a", message("assistant", text))
    return (await agent.export_conversation("a")).removeprefix("# a\n\n## Assistant\n\n")


@pytest.mark.parametrize(
    "text",
    [
        "$a<b$ and $c>d$, or \\(x<y + z\\), and i<n",
        "Code:\n\n    <img src=x>\n    a![0]",
        "    <b>first</b>",
        "- a\n\n      <i>\n\n> ```\n> <i>\n> ```",
        "1. ```html\n   <i>\n   ```",
        "`a\n<b>` and\n\n| a |\n|-|\n| b<br>c |",
        "    ```\n\nNo fence is open.",
    ],
)
async def test_text_that_loads_nothing_is_exported_as_it_was(text):
    assert await exported(text) == f"{text}\n"


async def test_a_formula_that_reads_as_a_tag_gains_only_a_space():
    assert await exported("$a<b c>d$ $n![x]$") == "$a< b c>d$ $n! [x]$\n"


PIECES = ["<img src=x>", "![a](x)", "<img", " src=x>", "`", "``", "```", "$", "\\", "\n", "\n\n"]
PIECES += ["    ", "- ", "> ", "a", " | ", "\n-|-\n", "[a](", ")", "<br>", "<!--", "<div", "\r"]
texts = st.lists(st.sampled_from(PIECES), min_size=1, max_size=12).map("".join).filter(str.strip)


@given(texts, texts)
def test_no_texts_load_anything_or_swallow_what_follows(first, second):
    parts = [contained(text.strip("\n")) for text in (first, second)]
    page = VIEWER.render(joined([*parts, "## End"]))
    assert "<img" not in page
    assert page.endswith("<h2>End</h2>\n")

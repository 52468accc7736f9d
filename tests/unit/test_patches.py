"""Python's differ against the page's own code for applying patches, which runs in Node."""

import json
import subprocess
from dataclasses import dataclass
from typing import Any

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support.builds import REPOSITORY
from support.fuzzing import pieces_of

from builder.toolchain import NODE, get_toolchain
from pywidget.controller import AgentState
from pywidget.controller.state import StreamingAssistant
from pywidget.hosts.browser.patches import diff
from pywidget.protocol.json_codec import dumps
from pywidget.protocol.messages import Message, TextBlock
from pywidget.views import ViewRenderer

PAGE = """
const { applyPatch } = require(process.argv[1]);
require("node:readline").createInterface({ input: process.stdin }).on("line", (line) => {
  let copy;
  const copies = JSON.parse(line).map((patch) => (copy = patch ? applyPatch(copy, patch) : copy));
  console.log(JSON.stringify(copies));
});
"""
ANSWER = (
    "# Plan\n\n**库存：**🙂 [a] $x^2$\n\n- one\n- [x] two\n\n- three\n\n| a | b |\n|---|--:|\n"
    "| 1 | 2 |\n\n```python\ndef f(**kw):\n    return 'x'\n```\n\n[a]: /a\n\nEnd"
)


@pytest.fixture(scope="module")
def assert_page_follows(tmp_path_factory):
    module = tmp_path_factory.mktemp("page") / "patches.cjs"
    options = ["common/patches.ts", "--bundle", "--format=cjs", f"--outfile={module}"]
    get_toolchain().esbuild(options, REPOSITORY / "builder/web")
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "encoding": "utf-8"}
    with subprocess.Popen([NODE, "-e", PAGE, module], **pipes) as page:

        def assert_page_follows(values):
            patches = list(map(diff, [object(), *values], values))
            print(dumps(patches), file=page.stdin, flush=True)
            # As text, in which true is not 1.
            assert dumps(json.loads(page.stdout.readline())) == dumps(values)

        yield assert_page_follows


@dataclass(frozen=True)
class Thing:
    id: int
    value: Any


# From few parts, so that one value often resembles the next.
keys = st.sampled_from(["a", "b", "__proto__", "constructor", "length"])
texts = st.lists(st.sampled_from(["a", "\ud83d", "\ude42", "🙂"]), max_size=3).map("".join)
values = st.recursive(
    st.sampled_from([None, True, False, 0, 1, 1.5]) | texts,
    lambda inner: st.one_of(
        st.lists(inner, max_size=3).map(tuple),
        st.lists(inner, max_size=2),
        st.dictionaries(keys, inner, max_size=2),
        st.builds(Thing, st.integers(0, 1), inner),
    ),
    max_leaves=5,
)
alike = st.one_of(
    st.lists(kind, min_size=2, max_size=6)
    for kind in (
        texts,
        values,
        st.lists(values, max_size=3).map(tuple),
        st.builds(Thing, st.just(0), values),
        st.fixed_dictionaries({"__proto__": values, "a": texts}),
    )
)


@settings(max_examples=200)
@given(alike)
def test_the_pages_copy_equals_pythons_after_any_sequence_of_values(assert_page_follows, sequence):
    assert_page_follows(sequence)


@settings(max_examples=20)
@given(pieces_of(ANSWER), st.sampled_from([0, 19, 20]))
def test_the_page_ends_with_the_view_drawn_at_once_however_an_answer_is_cut(
    assert_page_follows, pieces, earlier
):
    messages = tuple(Message(str(n), "user", (TextBlock("Go"),)) for n in range(earlier))
    replies = (StreamingAssistant("".join(pieces[:end])) for end in range(len(pieces) + 1))
    states = [AgentState(messages=messages, streaming_assistant=reply) for reply in replies]
    states.append(AgentState(messages=(*messages, Message("a", "assistant", (TextBlock(ANSWER),)))))
    views = list(map(ViewRenderer().render, states))
    assert_page_follows(states)
    assert_page_follows(views)
    assert views[-1] == ViewRenderer().render(states[-1])

"""Markdown that arrives in pieces."""

import json
import random
import re

import pytest
from support.builds import REPOSITORY

from pywidget.views import streaming
from pywidget.views.markdown import render_markdown
from pywidget.views.streaming import MarkdownStream

SPEC = (REPOSITORY / "builder/web/node_modules/commonmark-spec/spec.txt").read_text("utf-8")
EXAMPLES = [
    example.replace("→", "\t")
    for example in re.findall(r"^`{32} example\n(.*?)^\.\n", SPEC, re.MULTILINE | re.DOTALL)
]
EXTENSIONS = [
    "a\n| b | c |\n|---|---|\n| 1 | 2 |\n\nd\n| e |\n|--x\n",
    "a\n$$\nx\n- y\n=\nz\n$$\nb\n\n\\[\nopen\n\n- [x] c\n- [ ] d\n",
    "[late] and [late one]\n\nb\n\nc\n\nd\n\n[late]: /a\n'title\ngoes\non'\n[late\none]: /b\n",
    "a\r\n\r\nb\r\nc\r\n\r\n1. d\r\n\r\n2. e\r\n",
]


def no_packs(_):
    return False


def assert_streams_as_at_once(text, chance, longest_piece):
    stream, end = MarkdownStream(no_packs), 0
    while end < len(text):
        end += chance.randint(1, longest_piece)
        assert stream.render(text[:end]) == render_markdown(text[:end], no_packs), text[:end]


def test_each_prefix_of_each_commonmark_example_streams_to_what_it_gives_at_once():
    assert len(EXAMPLES) == 652
    chance = random.Random(1)
    for example in EXAMPLES:
        assert_streams_as_at_once(example, chance, 4)


def test_so_do_the_examples_when_they_follow_one_another():
    chance = random.Random(2)
    for _ in range(250):
        text = chance.choice(["", "\n"]).join(chance.sample(EXAMPLES + EXTENSIONS, 5))
        assert_streams_as_at_once(text, chance, 25)


@pytest.mark.parametrize("text", EXTENSIONS)
def test_so_do_tables_formulas_and_late_definitions_a_character_at_a_time(text):
    assert_streams_as_at_once(text, random.Random(), 1)


def test_an_open_fence_is_code_and_gains_no_marker():
    def text_of(node):
        return node if isinstance(node, str) else "".join(map(text_of, node[2]))

    code, stream = "def f(**kw):\n    return __x\n", MarkdownStream()
    for end in range(1, len(code)):
        [(_, _, (_, listing))] = stream.render(f"```python\n{code[:end]}")
        assert text_of(listing).strip() == code[:end].strip()


def test_late_pieces_of_a_long_answer_parse_no_more_than_early_ones(monkeypatch):
    lengths, parse = [], streaming.parse_blocks
    monkeypatch.setattr(
        streaming, "parse_blocks", lambda text, env: lengths.append(len(text)) or parse(text, env)
    )
    section = f"| a | b |\n|---|---|\n| 1 | 2 |\n\n```json\n{json.dumps([1] * 20)}\n```\n\n"
    text, stream = section * 1000, MarkdownStream(no_packs)
    first = stream.render(text[:500])[0]
    lengths.clear()
    for end in range(500, len(text), 50):
        nodes = stream.render(text[:end])
    assert max(lengths) < 3 * len(section)
    assert nodes[0] is first

"""Markdown that arrives in pieces."""

import json
import random
import re
from unittest.mock import patch

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support.builds import REPOSITORY

from pywidget.hosts.browser.patches import diff
from pywidget.views.markdown import open_block_cache as abridgement
from pywidget.views.markdown import renderer as markdown
from pywidget.views.markdown import streaming
from pywidget.views.markdown.renderer import render_markdown
from pywidget.views.markdown.streaming import MarkdownStream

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
    "a\n$$n = a\n- b$$ so\nc $$x\n+ y$$ and \\[z^2\n# w\\]\n- d $$\n  e=1\n  - f\n  $$\n\ng\nh\n",
    "a[^1] b[^x]\n\nc\n\nd\n[^1]: e\nf\n\n    g\n[^x]: h\n[^2]:\n\n[3]: i\n\nj[^x]\n",
    "| $|a|$ | b |\n|-|-|\n| `c|d` | e | f |\n| g |\n[^1]: h\n",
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


INDENTS = ["", "", "- ", "  ", "  - ", "1. ", "   ", "> ", "> - ", "    ", "* ", " - ", "\t"]
LINES = ["a", "b *c*", "", "```", "~~~", "| a | b |", "|-|-|", "c | d", "===", "---", "# h", "-"]
LINES += ["[x] t", "[x] ", "[r]", "[r]: /u", "'t", "t'", "$$", "[q", "q]: /v", "`x"]
LINES += ["a $$b =", "c$$ d", "$$e", "f^2", "[^1]: n", "[^n]: m", "[^n]", "a | $b|c$ | d"]
WORDS = ["word ", "**b** ", "*", "_", "a_b ", "`", "`c d` ", "[", "](/u)", "[1] ", "$5 ", "$x$ "]
WORDS += ["\n", "库存，", "**货：**", "https://x.test/a ", "&amp;", "\\", "<br />", "~~", "🙂"]
WORDS += ["[^1]", "$n$th ", r"$\mu$m ", "$ x^2 $"]


def runs_of(pieces, longest):
    runs = st.builds(lambda piece, times: piece * times, pieces, st.sampled_from([1, 1, longest]))
    return st.lists(runs, min_size=4, max_size=14).map("".join)


lines = st.builds("{}{}\n".format, st.sampled_from(INDENTS), st.sampled_from(LINES))
chances = st.integers(0, 999).map(random.Random)


@settings(max_examples=150)
@given(runs_of(lines, 6), chances, st.sampled_from([3, 12, 60]))
def test_leaving_out_finished_items_rows_and_lines_changes_no_prefix(text, chance, longest_piece):
    with patch.object(abridgement, "MIN_GAP_CHARACTERS", 1):
        assert_streams_as_at_once(text, chance, longest_piece)


@settings(max_examples=30)
@given(st.lists(runs_of(st.sampled_from(WORDS), 2), min_size=2, max_size=4), chances)
def test_settling_a_long_paragraph_in_runs_changes_no_prefix(phrases, chance):
    text = "".join(f"Some {phrase} and {'plain words ' * 12}" * 8 for phrase in phrases)
    assert_streams_as_at_once(text, chance, 500)


SENTENCE = "Pump **K-9** costs $5 [1], so `order` two. "


@pytest.mark.parametrize(
    "text",
    [
        f"*{'word ' * 1500}end* and more",
        f"**$x$ {'word ' * 1500}end** and more",
        f"[{'word ' * 1500}](/a) and more",
        "- item\n" * 200 + "\n- loose\n" + "- item\n" * 200,
        "- ```\n  x\n" + "- item\n" * 200 + "\n- loose\n",
        "- [late]\n" * 200 + "\n[late]: /a\n",
        "line\n" * 300 + "===\n",
    ],
    ids=[
        "emphasis",
        "emphasised formula",
        "link",
        "loose list",
        "loose list of code",
        "definition",
        "heading",
    ],
)
def test_the_end_of_a_long_block_can_still_change_its_start(text):
    assert_streams_as_at_once(text, random.Random(3), 300)


@pytest.mark.parametrize(
    ("start", "part"),
    [
        ("", SENTENCE),
        ("*never closed ", SENTENCE),
        ("", "库存不足，**请先**补货，然后再通知仓库的同事安排发货。"),
        ("", f"{SENTENCE}\n"),
        ("", f"- {SENTENCE}\n"),
        ("1. a\n2. b\n3. c\n\n", f"4. {SENTENCE}\n"),
        ("- a\n", f"  - {SENTENCE}\n"),
        ("", f"> {SENTENCE}\n>\n"),
        ("| a | b |\n|---|--:|\n", f"| {SENTENCE} | 12 |\n"),
        ("", f"[^1]: {SENTENCE}\n"),
        ("```python\n", "def f(**kw):\n    return 'x'\n"),
        ("1. a\n   ```\n", "   def f(**kw): pass\n"),
    ],
    ids=lambda text: text[:6],
)
def test_late_pieces_of_one_long_block_cost_no_more_than_early_ones(monkeypatch, start, part):
    parsed = []
    for module, name in (streaming, "parse_blocks"), (markdown, "parse_inline"):

        def counted(text, env, parse=getattr(module, name), by_line=name == "parse_blocks"):  # noqa: B008
            parsed.append(text.count("\n") if by_line else len(text))
            return parse(text, env)

        monkeypatch.setattr(module, name, counted)
    text, stream = start + part * (45_000 // len(part)), MarkdownStream(no_packs)
    nodes, costs = (), []
    for third in range(3):
        sent = 0
        parsed.clear()
        for end in range(third * 15_000 + 500, third * 15_000 + 15_001, 500):
            old, nodes = nodes, stream.render(text[:end])
            sent += len(json.dumps(diff(old, nodes)))
        costs.append((sum(parsed), sent))
    assert all(late < 1.2 * early for early, late in zip(costs[1], costs[2], strict=True))
    assert nodes == render_markdown(text[:45_000], no_packs)

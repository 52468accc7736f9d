"""Answers that look like markup and are not, or that would cost far more than their length."""

import json

import pytest
from support.agent import Agent, message

from pywidget.views.markdown.renderer import render_markdown


def drawn(text):
    return json.dumps(render_markdown(text), ensure_ascii=False)


@pytest.mark.parametrize(
    "text", ["Costs ($) and revenue ($) differ", "$5/month (US$)", "$5, or 10$", "$5 to 10$."]
)
def test_currency_signs_are_not_a_formula(text):
    assert render_markdown(text) == (("p", {}, (text,)),)


@pytest.mark.parametrize("text", ["$[0, 1)$", "$2 + xy + 3$", "$(a, b)$", r"$5 \text{ or } 6$"])
def test_formulas_that_resemble_prices_are_still_formulas(text):
    assert '"math"' in drawn(text)


def test_a_formula_never_silently_says_something_else():
    assert '["%"]' in drawn("$r = 5% + x$")
    assert '["x"]' in drawn("$r = 5% + x$")
    assert '"boxed"' in drawn(r"$\boxed{42}$")
    assert '"cancelled"' in drawn(r"$\cancel{5}$")


def test_a_bare_link_ends_where_chinese_text_resumes():
    assert '{"href": "https://example.com/a"}' in drawn("请看https://example.com/a了解详情。")
    assert '/wiki/%E5%BA%93%E5%AD%98"' in drawn("见 https://example.com/wiki/库存")


def test_a_break_tag_breaks_a_line_in_a_cell_and_stays_text_in_code():
    assert '["a", ["br", {}, []], "b"]' in drawn("| h |\n| - |\n| a<br>b |")
    assert '["<br>"]' in drawn("`<br>`")


@pytest.mark.parametrize(
    "text",
    [
        ("|a" * 250 + "|\n" + "|-" * 250 + "|\n" + "x\n" * 250 + "\n") * 4,
        f"[a]: https://example.com/{'x' * 4000}\n\n" + "[a] " * 2000,
    ],
    ids=["padded table", "repeated definition"],
)
def test_a_short_text_cannot_make_a_huge_page(text):
    assert len(drawn(text)) < 20 * len(text)


async def exported(*texts):
    turns = (message(role, text) for role, text in zip(["assistant", "user"], texts, strict=False))
    (agent := Agent()).store.seed("a", *turns)
    return (await agent.export_conversation("a")).removeprefix("# a\n\n")


async def test_an_answer_that_stopped_inside_a_fence_does_not_swallow_the_rest_of_an_export():
    assert (await exported("````py\n```\nx =", "Go on")).endswith("x =\n````\n\n## You\n\nGo on\n")


async def test_an_export_makes_no_viewer_load_what_a_model_named_and_leaves_code_alone():
    text = "![](https://a.test/x) <img src=x> `<b>![x]` a < b <https://a.test>\n```\n<i>\n```"
    safe = r"\![](https://a.test/x) \<img src=x> `<b>![x]` a < b <https://a.test>"
    assert await exported(text) == f"## Assistant\n\n{safe}\n```\n<i>\n```\n"

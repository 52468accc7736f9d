"""Markdown and messages as nodes."""

from dataclasses import replace
from html import escape

import pytest

from pywidget.controller import AgentState
from pywidget.controller.state import PendingConfirmation, StreamingAssistant
from pywidget.messages import Message, ReasoningBlock, TextBlock, ToolCallBlock, ToolResultBlock
from pywidget.views import ViewRenderer
from pywidget.views.markdown import render_markdown


def outline(nodes):
    """As markup without attributes, which is easier to read than nested tuples."""
    return "".join(
        escape(node, quote=False)
        if isinstance(node, str)
        else f"<{node[0]}>"
        if node[0] in ("br", "hr")
        else f"<{node[0]}>{outline(node[2])}</{node[0]}>"
        for node in nodes
    )


def elements(nodes):
    for node in nodes:
        if not isinstance(node, str):
            yield node
            yield from elements(node[2])


def links(text):
    return [attributes for tag, attributes, _ in elements(render_markdown(text)) if tag == "a"]


def render(*messages, **state):
    return ViewRenderer().render(AgentState(messages=messages, **state))


QUESTION = Message("q", "user", (TextBlock("**Stock?**"),))
CALL = ToolCallBlock("c1", "stock", {"sku": "库存"})


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("", ""),
        ("a\nb\n\nc", "<p>a<br>b</p><p>c</p>"),
        ("<b>a</b> <script>", "<p>&lt;b&gt;a&lt;/b&gt; &lt;script&gt;</p>"),
        ("<div>\na\n</div>", "<p>&lt;div&gt;<br>a<br>&lt;/div&gt;</p>"),
        ("## x\n\n---\n> x", "<h2>x</h2><hr><blockquote><p>x</p></blockquote>"),
        ("**a** *b* ~~c~~", "<p><strong>a</strong> <em>b</em> <s>c</s></p>"),
        ("a\n- b\n- c", "<p>a</p><ul><li>b</li><li>c</li></ul>"),
        ("a\n1. b\n2. c", "<p>a</p><ol><li>b</li><li>c</li></ol>"),
        ("- a\n  - b", "<ul><li>a<ul><li>b</li></ul></li></ul>"),
        ("- a\n\n- b", "<ul><li><p>a</p></li><li><p>b</p></li></ul>"),
        ("`**<a>**`", "<p><code>**&lt;a&gt;**</code></p>"),
        ("```py\n**<a>**\n```", "<pre><code>**&lt;a&gt;**\n</code></pre>"),
        ("```py\ndef f(**kw", "<pre><code>def f(**kw</code></pre>"),
        ("![a chart](http://x.test/p)", "<p><a>a chart</a></p>"),
        ("[![build](http://x.test/b.svg)](http://x.test/)", "<p><a>build</a></p>"),
    ],
)
def test_markdown_is_commonmark_with_line_breaks_kept_and_html_as_text(text, expected):
    assert outline(render_markdown(text)) == expected


def test_a_table_is_aligned_by_class_because_a_policy_can_forbid_styles():
    nodes = render_markdown("| a | b |\n|:-:|--:|\n| 1 | 2 |")
    cells = [attributes for tag, attributes, _ in elements(nodes) if tag == "td"]
    assert cells == [{"class": "center"}, {"class": "right"}]


@pytest.mark.parametrize(
    "url", ["https://x.test/a?b=c", "HTTP://x.test", "mailto:a@x.test", "tel:12", "/orders/9"]
)
def test_a_link_shows_where_it_leads_and_tells_that_site_nothing(url):
    assert links(f'[go]({url} "Your bank")') == [
        {"href": url, "title": url, "target": "_blank", "rel": "noopener noreferrer"}
    ]


@pytest.mark.parametrize(
    "url", ["JaVaScRiPt:hit()", "&#106;avascript:hit()", "data:image/png;base64,AA", "file:///a"]
)
@pytest.mark.parametrize("form", ["[go]({})", "![go]({})", "<{}>", "[go]\n\n[go]: {}"])
def test_any_other_scheme_makes_no_link(form, url):
    assert links(form.format(url)) == []


def test_a_control_character_cannot_hide_a_scheme():
    [link] = links("[go](java&#9;script:hit())")
    assert link["href"] == "java%09script:hit()"


@pytest.mark.parametrize(
    "text", ["*" * 3000 + "deep" + "*" * 3000, "> " * 3000 + "deep", "> " + "- " * 30 + "deep"]
)
def test_nesting_is_bounded_and_loses_no_text(text):
    nodes = render_markdown(text)
    assert len(list(elements(nodes))) < 100
    assert "deep" in outline(nodes)


def test_only_the_models_text_is_markdown():
    messages = (replace(QUESTION, role=role) for role in ("user", "system", "assistant"))
    assert [outline(fragment.nodes) for fragment in render(*messages).fragments] == [
        "<div>**Stock?**</div>",
        "<div>**Stock?**</div>",
        "<div><p><strong>Stock?</strong></p></div>",
    ]


def test_blank_text_around_a_call_makes_no_empty_bubble():
    reply = Message("a", "assistant", (ReasoningBlock("\n"), TextBlock("\n\n"), CALL))
    finished, live = render(reply, streaming_assistant=StreamingAssistant("\n\n")).fragments
    [(_, attributes, _)] = finished.nodes
    assert "tool-call-block" in attributes["part"]
    assert live.nodes == ()


@pytest.mark.parametrize(("is_error", "heading"), [(False, "toolResult"), (True, "toolFailed")])
def test_a_result_is_a_closed_disclosure_with_its_whole_text(is_error, heading):
    result = ToolResultBlock.answering(CALL, "x" * 5000, is_error=is_error)
    [(tag, attributes, children)] = render(Message("t", "tool", (result,))).fragments[0].nodes
    assert (tag, "open" in attributes) == ("details", False)
    assert ("#label", {"name": heading}, ()) in elements(children)
    assert outline(children[1:]) == f"<pre>{'x' * 5000}</pre>"


@pytest.mark.parametrize(("content", "is_open"), [("", True), ("\n", True), ("Four", False)])
def test_live_reasoning_is_open_until_there_is_an_answer(content, is_open):
    [live] = render(streaming_assistant=StreamingAssistant(content, "Hm")).fragments
    assert ("open" in live.nodes[0][1]) is is_open


@pytest.mark.parametrize(
    ("text", "marked"),
    [
        ("a\n\n**b**", "<p><strong>b</strong></p>"),
        ("- a\n- b\n  - c", "<li>c</li>"),
        ("| a |\n|--:|\n| b |", "<td>b</td>"),
    ],
)
def test_the_cursor_is_in_the_last_block_that_holds_text(text, marked):
    [live] = render(streaming_assistant=StreamingAssistant(text)).fragments
    assert outline(n for n in elements(live.nodes) if "cursor" in n[1].get("class", "")) == marked


def test_a_reply_keeps_its_id_when_it_is_finished_and_earlier_messages_are_not_rendered_again():
    renderer = ViewRenderer()
    state = AgentState(messages=(QUESTION,), streaming_assistant=StreamingAssistant("Fo"))
    question, live = renderer.render(state).fragments
    reply = Message("a", "assistant", (TextBlock("Four"),))
    kept, finished = renderer.render(AgentState(messages=(QUESTION, reply))).fragments
    assert kept is question
    assert finished.id == live.id != question.id
    [other] = renderer.render(AgentState(messages=(reply,))).fragments
    assert other.nodes == finished.nodes


def test_arguments_to_approve_are_written_exactly():
    pending = PendingConfirmation("i", None, {"id": 2**63 + 1, "名": "库存"})
    written = render(pending_confirmation=pending).pending_arguments
    assert written == '{\n  "id": 9223372036854775809,\n  "名": "库存"\n}'

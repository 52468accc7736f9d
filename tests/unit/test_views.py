"""Markdown and messages as nodes."""

import json
from dataclasses import replace
from html import escape
from operator import is_

import pytest

from pywidget.controller import AgentState
from pywidget.controller.state import CallState, PendingConfirmation, StreamingAssistant
from pywidget.conversation.entries import CallOutcome
from pywidget.hosts.browser.patches import diff
from pywidget.protocol.json_codec import dumps
from pywidget.protocol.messages import (
    Message,
    ReasoningBlock,
    TextBlock,
    ToolCallBlock,
    ToolResultBlock,
    calls_in,
    results_in,
)
from pywidget.tools import ToolDefinition
from pywidget.views import ViewRenderer
from pywidget.views.markdown.renderer import render_markdown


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


def text_of(nodes):
    return "".join(node if isinstance(node, str) else text_of(node[2]) for node in nodes)


def links(text):
    nodes = elements(render_markdown(text))
    return [attributes for tag, attributes, _ in nodes if tag in ("#link", "#offer")]


def fragments(view):
    return [fragment for page in view.pages for fragment in page]


def render(*messages, **state):
    outcomes = {
        r.call_id: "done" if r.status == "success" else "failed" for r in results_in(messages)
    }
    calls = tuple(
        CallState(call.call_id, CallOutcome(outcomes.get(call.call_id, "not-run")))
        for call in calls_in(messages)
    )
    return ViewRenderer().render(AgentState(messages=messages, calls=calls, **state))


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
        ("![a chart](http://x.test/p)", "<p><#offer></#offer></p>"),
        ("[![build](http://x.test/b.svg)](http://x.test/)", "<p><#link>build</#link></p>"),
        ("- [x] a\n- [ ] b", "<ul><li><#task></#task>a</li><li><#task></#task>b</li></ul>"),
        ("**库存不足：**请先补货", "<p><strong>库存不足：</strong>请先补货</p>"),
        ('是**"K-9"**的', '<p>是<strong>"K-9"</strong>的</p>'),
        ("文件_名_称 2 * 3 * 四", "<p>文件_名_称 2 * 3 * 四</p>"),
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
def test_a_link_keeps_its_address_and_not_a_title_that_could_disguise_it(url):
    assert links(f'[go]({url} "Your bank")') == [{"href": url}]


@pytest.mark.parametrize(
    ("text", "found"),
    [
        ("See https://x.test/a_b_c.", ["https://x.test/a_b_c"]),
        ("见https://x.test/路，然后", ["https://x.test/%E8%B7%AF"]),
        ("www.example.com or a@example.com", ["http://www.example.com", "mailto:a@example.com"]),
        ("setup.py and README.md, not `https://x.test`", []),
    ],
)
def test_bare_addresses_become_links_and_file_names_do_not(text, found):
    assert [link["href"] for link in links(text)] == found


@pytest.mark.parametrize(
    "text",
    [
        "$x^2$",
        "$2^x$",
        r"\(x^2\)",
        r"\[ x^2 \]",
        "$$x^2$$",
        "So\n$$\nx^2\n=\n- 1\n$$",
        "\\[\nx^2\n\\]",
    ],
)
def test_tex_becomes_mathml(text):
    assert "<msup>" in outline(render_markdown(text))


@pytest.mark.parametrize(
    "text",
    [
        *("From $5 to $10", "$5-$10", "5$ or 6$", "US$5, A$7", "$HOME/$USER", "价格$5，另一个$，"),
        *(r"$\frac{$", r"$\nosuch x$", r"$\def\a{\a\a}\a$", "$" + "{" * 99 + "}" * 99 + "$"),
    ],
)
def test_prices_and_tex_that_cannot_be_converted_stay_as_written(text):
    assert text_of(render_markdown(text)) == text


def test_a_formula_can_neither_link_nor_style():
    nodes = render_markdown(r"$\href{javascript:x}{a} \style{color:red}{b} \color{white}{c}$")
    assert "math" in [tag for tag, _, _ in elements(nodes)]
    names = {name for _, attributes, _ in elements(nodes) for name in attributes}
    assert names == {"display", "data-tex"}


@pytest.mark.parametrize("language", ["python", "js", "html", "php", "yaml", "sh", "nosuch", ""])
def test_highlighting_never_changes_the_code(language):
    code = "\n\tdef f(**kw): return '<b>' # é\n" + "x" * 400 + "\nif 1\n"
    code = "s = '''\n" + "if 1:\n\n" * 50 + "'''\n" + code
    [listing] = (n for n in elements(render_markdown(f"```{language}\n{code}```")) if n[0] == "pre")
    assert text_of([listing]) == code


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
    messages = (replace(QUESTION, id=role, role=role) for role in ("user", "system", "assistant"))
    assert [outline(fragment.nodes) for fragment in fragments(render(*messages))] == [
        "<div>**Stock?**</div>",
        "<div>**Stock?**</div>",
        "<div><p><strong>Stock?</strong></p></div>",
    ]


def test_blank_text_around_a_call_makes_no_empty_bubble():
    reply = Message("a", "assistant", (ReasoningBlock("\n"), TextBlock("\n\n"), CALL))
    result = Message("t", "tool", (ToolResultBlock.answering(CALL, "No", is_error=True),))
    blank = StreamingAssistant("\n\n")
    finished, live = fragments(render(reply, result, streaming_assistant=blank))
    [(_, attributes, _)] = finished.nodes
    assert "tool-call-block" in attributes["part"]
    assert live.nodes == ()


def card_with(text, is_error=False):
    result = ToolResultBlock.answering(CALL, text, is_error=is_error)
    [fragment] = fragments(
        render(Message("a", "assistant", (CALL,)), Message("t", "tool", (result,)))
    )
    return [node for node in fragment.nodes if node[0] != "#rendered"]


@pytest.mark.parametrize(("is_error", "state"), [(False, "toolDone"), (True, "toolFailed")])
def test_a_call_and_its_whole_result_are_one_closed_card(is_error, state):
    [(tag, attributes, children)] = card_with("x" * 5000, is_error)
    assert (tag, "open" in attributes) == ("details", False)
    assert ("#label", {"name": state}, ()) in elements(children)
    assert f"<pre>{'x' * 5000}</pre>" in outline(children)


def test_records_are_a_table_with_every_key_and_exact_numbers():
    shown = outline(card_with('[{"a": 9223372036854775809}, {"a": null, "b": "<i>"}]'))
    assert "<tr><th>a</th><th>b</th></tr>" in shown
    assert "<td>9223372036854775809</td><td></td></tr><tr><td>null</td><td>&lt;i&gt;</td>" in shown


@pytest.mark.parametrize(("content", "is_open"), [("", True), ("\n", True), ("Four", False)])
def test_live_reasoning_is_open_until_there_is_an_answer(content, is_open):
    [live] = fragments(render(streaming_assistant=StreamingAssistant(content, "Hm")))
    assert ("open" in live.nodes[0][1]) is is_open


@pytest.mark.parametrize(
    ("text", "marked"),
    [
        ("a\n\n**b**", "<p><strong>b</strong></p>"),
        ("- a\n- b\n  - c", "<li>c</li>"),
        ("| a |\n|--:|\n| b |", "<td>b</td>"),
        ("```\n" + "a\n" * 40 + "b", "<div>b</div>"),
    ],
)
def test_the_cursor_is_in_the_last_block_that_holds_text(text, marked):
    [live] = fragments(render(streaming_assistant=StreamingAssistant(text)))
    assert outline(n for n in elements(live.nodes) if "cursor" in n[1].get("class", "")) == marked


def test_a_reply_keeps_its_id_when_it_is_finished_and_earlier_messages_are_not_rendered_again():
    renderer = ViewRenderer()
    state = AgentState(messages=(QUESTION,), streaming_assistant=StreamingAssistant("Fo"))
    question, live = fragments(renderer.render(state))
    reply = Message("a", "assistant", (TextBlock("Four"),))
    kept, finished = fragments(renderer.render(AgentState(messages=(QUESTION, reply))))
    assert kept is question
    assert finished.id == live.id != question.id
    [other] = fragments(renderer.render(AgentState(messages=(reply,))))
    assert other.nodes == finished.nodes


def conversation(length, text="**{}**"):
    roles = ["user", "assistant"] * (length // 2)
    return tuple(
        Message(str(n), role, (TextBlock(text.format(n)),)) for n, role in enumerate(roles)
    )


def settled(renderer, state):
    renderer.render(state)
    while renderer.unfinished:
        renderer.render_more()
    return renderer.render(state)


def test_a_long_conversation_is_rendered_from_its_end_in_small_slices_and_each_message_once():
    renderer, state = ViewRenderer(), AgentState(messages=conversation(1000))
    view = renderer.render(state)
    first = fragments(view)
    assert (first[900], text_of(first[-1].nodes)) == (None, "999")
    while renderer.unfinished:
        renderer.render_more()
        old, view = view, renderer.render(state)
        assert len(dumps(diff(old, view))) < 30_000
    assert [text_of(each.nodes).strip("*") for each in fragments(view)] == [
        str(n) for n in range(1000)
    ]
    assert fragments(view)[-1] is first[-1]


def test_no_message_of_the_conversation_before_shows_while_a_long_one_is_rendered():
    renderer = ViewRenderer()
    renderer.render(AgentState(messages=(QUESTION,)))
    assert fragments(renderer.render(AgentState(messages=conversation(1000))))[0] is None


@pytest.mark.parametrize("length", [18, 20, 1000])
def test_a_reply_touches_only_the_last_page_and_stays_on_it_when_it_is_finished(length):
    renderer, messages = ViewRenderer(), conversation(length)
    before = settled(renderer, AgentState(messages=messages))
    live = renderer.render(
        AgentState(messages=messages, streaming_assistant=StreamingAssistant("a"))
    )
    assert all(map(is_, live.pages[:-1], before.pages))
    reply = Message("a", "assistant", (TextBlock("a"),))
    finished = renderer.render(AgentState(messages=(*messages, reply)))
    assert [each.id for each in finished.pages[-1]] == [each.id for each in live.pages[-1]]


def test_a_pack_that_arrives_redraws_only_the_messages_that_asked_for_it():
    packs = set()
    renderer = ViewRenderer(packs.__contains__)
    state = AgentState(messages=conversation(200, "$x^{}$"))
    before = fragments(settled(renderer, state))
    packs.add("mathml")
    renderer.use_new_pack()
    assert fragments(renderer.render(state)) == before
    after = fragments(settled(renderer, state))
    assert all(map(is_, after[::2], before[::2]))
    assert all("<msup>" in outline(each.nodes) for each in after[1::2])


def approval(arguments, schema=None):
    """The labelled fields, and the exact arguments."""
    pending = PendingConfirmation("i", ToolDefinition("t", "A tool.", schema or {}), arguments)
    [fragment] = fragments(render(pending_confirmation=pending))
    first = {node[0]: node for node in reversed(list(elements(fragment.nodes)))}
    return first["dl"][2], text_of(first["pre"][2])


def test_arguments_to_approve_are_labelled_by_their_schema_or_their_names():
    schema = {"properties": {"qty": {"title": "Quantity"}, "shipTo": True}}
    arguments = {"qty": 2**63 + 1, "order_id": "<b>", "shipTo": {"lines": ["a", 1.5]}}
    fields, _ = approval(arguments, schema)
    assert [text_of([each]) for each in fields] == [
        *("Quantity", "9223372036854775809", "Order ID", "<b>", "Ship to", "linesa1.5"),
    ]


def test_no_value_is_left_out_of_the_fields_however_deep_or_empty():
    fields, _ = approval({"a": [[[[["deep"]]]]], "b": 0, "c": False, "d": None, "e": ""})
    labels = [node[1]["name"] for node in elements(fields) if node[0] == "#label"]
    assert ('"deep"' in text_of(fields), text_of(fields[3:4])) == (True, "0")
    assert labels == ["no", "emptyValue"]
    assert text_of(fields[7:8]) == "null"


def test_keys_that_are_data_or_would_look_alike_are_not_reworded():
    fields, _ = approval({"shares": {"bob_smith@x.com": 1, "my_file": 2}, "a-B.txt": 3})
    assert text_of(fields) == "Sharesbob_smith@x.com1my_file2a-B.txt3"
    assert text_of(approval({"user_id": 1, "userId": 2})[0]) == "user_id1userId2"


def test_arguments_to_approve_are_written_exactly():
    _, written = approval({"id": 2**63 + 1, "名": "库存"})
    assert written == '{\n  "id": 9223372036854775809,\n  "名": "库存"\n}'


def test_nothing_in_arguments_to_approve_is_invisible():
    arguments = {"to\u200b": "a\u202eb\u00a0\ufe0f\u3164\x7f\U000e0041\ud800"}
    fields, written = approval(arguments)
    assert text_of(fields).isascii()
    assert written.isascii()
    assert written.replace("\n", "").isprintable()
    assert json.loads(written) == arguments

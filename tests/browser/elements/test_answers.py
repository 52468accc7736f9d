"""What answers and tool calls look like, while they arrive and afterwards."""

import json
import re

import pytest
from playwright.sync_api import expect
from support.http import Gate, Response
from support.model import Call
from support.widget import BUNDLES, Widget, message

RICH = (
    "# Plan\n\n**库存不足：**请先补货, from $5 to $10: $x^2$\n\n- [x] one\n- [ ] two\n\n"
    "| a | b |\n|---|--:|\n| 1 | 2 |\n\n```python\ndef f(**kw):\n    return 'x'\n```\n\n"
    "$$\n\\frac{a}{b}\n$$\n\nSee https://x.test/a and [the docs](https://y.test/d).\n\nEnd"
)
LANGUAGES = "c cpp cs go rust java kotlin php py rb js ts css html xml json yaml sql toml ini"
LANGUAGES += " docker diff sh ps1"
FIND = "text => (getSelection().empty(), find(text))"


def packs(site):
    names = (path.rpartition("/")[2].partition("-")[0] for path in site.paths)
    return {name for name in names if name in ("highlighting", "mathml")}


def test_highlighting_and_math_each_load_alone_when_first_needed(browser, site, api, markup):
    api.model.will("Plain, for $5", "$x^2$", "```python\npass\n```")
    site.paths.clear()
    with browser.new_page() as page:
        page.goto(site.page(BUNDLES + markup()))
        widget = Widget(page)
        widget.ask("One")
        assert packs(site) == set()
        widget.ask("Two")
        expect(widget.root.locator("msup")).to_be_visible()
        assert packs(site) == {"mathml"}
        widget.ask("Three")
        expect(widget.root.locator("code span")).to_have_text("pass")


def test_every_language_is_highlighted_in_the_browsers_python(widget, api):
    code = '+ <a b="c"><script>1</script>\nRUN if\n[x]\ny = "z" # 1\nk: 1; /* c */ a { color: red }'
    api.model.will("".join(f"```{name}\n{code}\n```\n" for name in LANGUAGES.split()))
    widget.ask("Code")
    coloured = widget.part("code-block").filter(has=widget.page.locator("code span"))
    expect(coloured).to_have_count(len(LANGUAGES.split()))


def test_text_that_is_hard_to_parse_is_shown_and_python_lives_on(widget, api):
    hard = [
        "$$" + r"\sqrt" * 390 + "x$$",
        "$$" + r"\left(" * 150 + "x" + r"\right)" * 150 + "$$",
        "$$" + r"\begin{matrix}" * 70 + r"\end{matrix}" * 70 + "$$",
        r"$$\newcommand{\a}{\a\a}\a$$",
        "[" * 5000 + "$a " * 3000 + r"\(" * 3000,
        "http://" + "a." * 9000,
        "```c\n" + "a " * 9000 + "\n```",
    ]
    api.model.will("\n\n".join([*hard, "$y^2$"]), "Alive")
    widget.ask("Go")
    expect(widget.root.locator("msup")).to_be_visible()
    widget.ask("Still there?")
    expect(widget.texts.last).to_have_text("Alive")


def test_a_streamed_answer_keeps_its_nodes_and_ends_as_it_would_be_drawn_at_once(mount, api):
    cut = RICH.index("End")
    api.model.will([*RICH[:cut], gate := Gate(), "End"])
    widget = mount()
    widget.send("Go")
    answer = widget.part("assistant-message")
    expect(answer.get_by_role("link")).to_have_count(2)
    expect(answer.locator("mfrac")).to_be_visible()
    expect(answer.locator("code span").first).to_be_visible()
    nodes = answer.evaluate_handle("answer => [...answer.querySelectorAll('*')]")
    widget.until_turn_ends(gate.open)
    assert nodes.evaluate("nodes => nodes.every(node => node.isConnected)")
    streamed = answer.evaluate_handle("answer => answer.cloneNode(true)")
    at_once = mount().part("assistant-message")
    assert at_once.evaluate("(answer, streamed) => answer.isEqualNode(streamed)", streamed)
    expect(at_once.get_by_role("checkbox", name="Done")).to_be_checked()
    expect(at_once.get_by_role("strong")).to_have_text("库存不足：")


def test_a_new_turn_leaves_four_hundred_old_messages_untouched(mount, api):
    roles = ["user", "assistant"] * 200
    api.add_conversation("Long", [message(role, f"**{n}**") for n, role in enumerate(roles)])
    api.model.will(["One ", "more"])
    widget = mount()
    expect(widget.texts).to_have_count(400)
    changes = widget.messages.evaluate_handle("""list => {
        const changes = [], observer = new MutationObserver(seen => changes.push(...seen));
        const all = {subtree: true, childList: true, attributes: true, characterData: true};
        for (const old of list.querySelectorAll("[part~=message]")) {
            observer.observe(old.parentNode, all);
        }
        return changes;
    }""")
    widget.ask("Go")
    expect(widget.texts.last).to_be_in_viewport()
    assert changes.evaluate("changes => changes.length") == 0


def test_a_long_conversation_opens_at_its_end_and_then_holds_every_message(mount, api):
    roles = ["user", "assistant"] * 500
    api.add_conversation("Long", [message(role, f"Text {n}.") for n, role in enumerate(roles)])
    widget = mount()
    last = widget.messages.get_by_text("Text 999.")
    expect(last).to_be_in_viewport()
    place = last.bounding_box()
    expect(widget.texts).to_have_count(1000)
    assert last.bounding_box() == pytest.approx(place, abs=1)
    expect(widget.button("Regenerate")).to_have_count(1)
    assert widget.page.evaluate(FIND, "Text 3.")


def test_a_list_of_a_thousand_conversations_is_drawn_to_its_end(mount, api):
    for number in range(1000):
        api.add_conversation(f"Talk {number}")
    expect(mount().part("conversation-items").locator("li")).to_have_count(1000)


@pytest.mark.parametrize(
    ("start", "part"),
    [("", "plain words "), ("", "- an item\n"), ("|a|\n|-|\n", "|a row|\n"), ("```\n", "a line\n")],
    ids=["paragraph", "list", "table", "code"],
)
def test_a_selection_in_a_long_block_outlasts_the_rest_of_it(widget, api, start, part):
    first = start + part.replace(" ", " chosen ") + part * 300 + "Middle"
    api.model.will([first, gate := Gate(), " ", *[part * 50] * 10])
    widget.send("Go")
    answer = widget.part("assistant-message")
    expect(answer).to_contain_text("Middle")
    assert widget.page.evaluate(FIND, "chosen")
    widget.until_turn_ends(gate.open)
    assert widget.page.evaluate("getSelection().toString()") == "chosen"


def test_code_of_many_lines_is_selected_as_it_was_written(widget, api):
    code = "\n".join(f"x = {number}\n" * (number % 3) for number in range(90)).strip()
    api.model.will(f"```\n{code}\n```")
    widget.ask("Go")
    selected = (
        widget.part("code-block")
        .locator("code")
        .evaluate("code => (getSelection().selectAllChildren(code), getSelection().toString())")
    )
    assert selected.strip() == code


def test_a_copied_selection_has_the_tex_of_each_formula_that_it_touches(widget, api):
    text = r"Half is $\frac{1}{2}$ of \(x^2\)"
    api.model.will(f"{text}\n\nEnd")
    widget.ask("Go")
    paragraph = widget.part("assistant-message").locator("p").first
    expect(paragraph.locator("mfrac")).to_be_visible()
    before = paragraph.inner_html()
    for selected, copied in (paragraph, text), (paragraph.locator("mn").first, r"$\frac{1}{2}$"):
        paragraph.click()
        selected.evaluate("node => getSelection().selectAllChildren(node)")
        widget.page.keyboard.press("ControlOrMeta+C")
        expect(paragraph).to_have_js_property("innerHTML", before)
        widget.input.fill("")
        widget.input.press("ControlOrMeta+V")
        expect(widget.input).to_have_value(re.compile(rf"^{re.escape(copied)}\s*$"))
    widget.input.fill("")


def test_page_up_releases_the_view_from_the_stream(widget, api):
    lines = "Line\n\n" * 80
    api.model.will([lines + "Middle", gate := Gate(), "\n\n" + lines + "End"])
    widget.send("Go")
    middle = widget.messages.get_by_text("Middle")
    expect(middle).to_be_in_viewport()
    widget.messages.press("PageUp")
    expect(middle).not_to_be_in_viewport()
    widget.until_turn_ends(gate.open)
    expect(widget.messages.get_by_text("End", exact=True)).not_to_be_in_viewport()


def test_a_link_to_another_site_shows_its_real_host(widget, api):
    api.model.will("[bank.test](https://bank.test@evil.test/) [a](//x.test) [b](/orders/9)")
    widget.ask("Go")
    expect(widget.texts.last).to_have_text("bank.test (evil.test) a (x.test) b")
    links = widget.root.get_by_role("link")
    assert links.evaluate_all("all => all.map(a => [a.target, a.rel])") == [
        [target, "noopener noreferrer"] for target in ("_blank", "_blank", "")
    ]


def test_an_image_is_fetched_only_after_a_click_and_without_a_referrer(widget, api, site):
    requests = []
    svg = b'<svg xmlns="http://www.w3.org/2000/svg" width="9" height="9"/>'
    site.overrides["/chart.svg"] = lambda request: (
        requests.append(request) or Response(200, svg, {"Content-Type": "image/svg+xml"})
    )
    api.model.will("![A chart](/chart.svg)")
    widget.ask("Go")
    assert requests == []
    widget.root.get_by_role("button", name="Load image from 127.0.0.1").click()
    expect(widget.root.get_by_role("img", name="A chart")).to_have_js_property("naturalWidth", 9)
    assert "referer" not in requests[0].headers


def test_a_card_goes_from_asking_to_running_to_a_table_with_its_duration(widget, api):
    widget.add_tool("ship", "() => new Promise(resolve => { element.finish = resolve })")
    api.model.will([Call("ship", {"to": "a\u202eb"}), Call("gone")], "Done")
    widget.send("Go")
    cards = widget.part("tool-call-block")
    expect(cards).to_contain_text(["Allow this action?", "Waiting"])
    expect(widget.part("approval")).to_contain_text(r'"to": "a\u202eb"')
    widget.button("Approve").click()
    widget.page.wait_for_function("document.querySelector('patchbridge-agent').calls")
    expect(cards.first).to_contain_text("Running")
    rows = json.dumps([{"sku": "K-9", "left": 4}])
    widget.until_turn_ends(lambda: widget.evaluate("(e, rows) => e.finish(rows)", rows))
    expect(cards).to_contain_text(["sDone", "Failed"])
    cards.first.click()
    expect(cards.first.get_by_role("row")).to_have_text(["skuleft", "K-94"])

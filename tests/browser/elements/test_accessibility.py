"""Screen readers, contrast, motion and other languages."""

import re

import pytest
from playwright.sync_api import expect
from support.accessibility import assert_accessible
from support.builds import REPOSITORY
from support.endpoint import failure
from support.http import Gate
from support.model import Call, Finish, Think
from support.widget import Widget, image_file, show

from pywidget.errors import Code

WEB = REPOSITORY / "builder/web"
ANSWER = (
    "## Plan\n\n> [Docs](https://x.test) `code` $x^2$ ![Chart](https://x.test/c.png)\n\n"
    "- [x] one\n\n| | b |\n|---|---|\n| 1 | 2 |\n\n```python\ndef f(): return 'a', 1 # c\n```"
)
PANELS = "<patchbridge-agent-tool-inspector></patchbridge-agent-tool-inspector>"
PANELS += "<patchbridge-agent-call-trace></patchbridge-agent-call-trace>"


@pytest.mark.parametrize(("scheme", "mode"), [("light", "inline"), ("dark", "popup")])
def test_axe_finds_nothing_in_any_state_of_the_three_elements(stage, markup, api, scheme, mode):
    tag = markup(mode=mode, call_trace="memory", suggestions="Stock?", style="min-height: 760px")
    style = f"color-scheme: {scheme}; background: Canvas; color: CanvasText"
    show(stage, f'<main style="{style}"><h1>Shop</h1>{tag}{PANELS}</main>')
    widget = Widget(stage)

    def check(locator):
        expect(locator).to_be_visible()
        assert_accessible(stage)

    def open_list():
        if mode == "popup":
            widget.button("Conversations").click()

    assert_accessible(stage)
    widget.evaluate("""element => {
        const {controller, nextSibling: inspector} = element;
        inspector.toolSource = controller.getToolInspectionSource();
        inspector.nextSibling.traceSource = controller.getCallTraceSource();
        element.open = true;
    }""")
    widget.until_idle().add_tool("ship", "() => [{sku: 'K-9'}]")
    widget.attach(image_file(), image_file("empty.png") | {"buffer": b""})
    check(widget.button("Remove the image"))
    api.model.will(
        [Think("Hm"), Call("gone"), Call("ship", {"to": "a\u200b"}), Call("ship", {"to": [1]})],
        [ANSWER, gate := Gate(), Finish()],
        failure(502, "MODEL_FAILED"),
        failure(401, "AUTH_REQUIRED"),
    )
    widget.send("Go")
    widget.button("Reject with a reason").click()
    widget.send("Later")
    widget.input.fill("And")
    check(widget.part("queued-message"))
    widget.button("Take it back to edit").click()
    widget.button("Allow for this conversation").click()
    check(widget.root.locator("code span").first)
    widget.until_turn_ends(gate.open)
    stage.locator("details").evaluate_all("all => all.forEach(each => { each.open = true })")
    widget.button("Bad answer").click()
    check(widget.part("feedback"))
    widget.button("Cancel").click()
    widget.button("Edit").click()
    check(widget.button("Continue"))
    widget.button("Cancel").click()
    widget.ask("Again")
    check(widget.part("error"))
    open_list()
    widget.button("More for Go").click()
    check(widget.button("Rename"))
    widget.button("Rename").click()
    check(widget.button("Save"))
    widget.button("Cancel").click()
    widget.choose("Go", "Delete")
    check(widget.button("Cancel"))
    open_list()
    stage.locator("[part=info-button]").evaluate("button => button.click()")
    check(stage.locator("[part=info-dialog]"))
    stage.keyboard.press("Escape")
    widget.evaluate("element => element.controller.retry()")
    check(widget.part("auth-required"))


def test_axe_finds_nothing_in_the_request_for_a_key(mount, model):
    model.key = "secret"
    widget = mount(model_url=model.url)
    widget.ask("Hi")
    expect(widget.button("Use key")).to_be_visible()
    assert_accessible(widget.page)


def test_only_a_finished_new_answer_is_announced(mount, api):
    api.model.will([Think("Hm"), "It is **fo", gate := Gate(), "ur**.\n\nBye"])
    widget = mount()
    live = widget.root.locator("[aria-live]")
    widget.send("Stock?")
    expect(widget.part("streaming-message")).to_be_visible()
    expect(live).to_be_empty()
    gate.open()
    expect(live).to_have_text("It is four. Bye")
    expect(mount().texts).to_have_count(2)
    expect(live).to_be_empty()


def test_nothing_moves_for_a_visitor_who_asks_for_that(widget, api):
    api.model.will(["So far", Gate()])
    widget.send("Go")
    expect(widget.part("streaming-message")).to_be_visible()
    moving = "element => element.shadowRoot.getAnimations().length"
    assert widget.evaluate(moving) > 0
    widget.page.emulate_media(reduced_motion="reduce")
    still = widget.evaluate(moving)
    widget.page.emulate_media(reduced_motion="null")
    assert still == 0


def test_an_error_is_explained_in_chinese_with_its_message_as_detail(mount, api):
    api.model.will(failure(502, "MODEL_FAILED", "Overloaded"))
    widget = mount(lang="zh")
    widget.ask("你好")
    expect(widget.part("error")).to_contain_text(
        re.compile("模型未能回答.*详情.MODEL_FAILED. Overloaded")
    )


def test_every_error_code_has_an_explanation():
    texts = "".join(path.read_text("utf-8") for path in WEB.glob("elements/texts/*.ts"))
    assert set(Code) - set(re.findall(r"^  ([A-Z_]+):", texts, re.MULTILINE)) == {"AUTH_REQUIRED"}


def test_a_host_can_supply_texts(widget, api):
    widget.evaluate("""element => {
        element.texts = {send: "Envoyer", moreFor: "Options de {title}", QUOTA: "Quota épuisé."};
    }""")
    api.model.will(failure(429, "QUOTA"))
    widget.input.fill("Salut")
    widget.button("Envoyer").click()
    expect(widget.part("error")).to_contain_text("Quota épuisé.")
    expect(widget.button("Options de Salut")).to_be_visible()

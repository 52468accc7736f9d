"""What a host can restyle: parts, variables, the theme, the colour scheme and the language."""

import re

import pytest
from playwright.sync_api import expect
from support.accessibility import assert_accessible
from support.http import Gate
from support.model import Call, Think
from support.widget import Element, Widget, image_file, show

PARTS = {
    *("panel", "header", "title", "new-conversation-button", "conversation-list"),
    *("conversation-items", "messages", "reasoning", "status", "max-tokens-notice", "error"),
    *("auth-required", "composer", "input", "attachment-button", "send-button", "message"),
    *("content-block", "text-block", "user-message", "assistant-message", "image-block"),
    *("reasoning-block", "tool-call-block", "tool-result-block", "tool-message"),
    "streaming-message",
}
SIZES = """
    panel-width 100%; panel-height 100%; panel-min-height 420px; conversation-list-width 200px;
    message-max-width 82%; input-max-height 110px; image-max-size 220px; send-button-width 32px"""
THEME = """
    font-family -apple-system, "Segoe UI", "PingFang SC", "Microsoft YaHei", sans-serif;
    font-size 14px; font-size-small 12px; font-size-caption 13px; font-size-title 15px;
    font-size-large 16px; font-weight-emphasis 600; color-primary #1c1c1f;
    color-primary-hover follows; color-primary-disabled follows; color-on-primary follows;
    color-background #ffffff; color-surface #f9f9fa; color-surface-muted #f3f3f4;
    color-surface-hover follows; color-surface-active follows; color-text #1c1c1f;
    color-text-subtle #414147; color-text-muted #63636b; color-border #e7e7ea;
    color-control-border #d0d0d5; color-danger #b91c1c; color-danger-hover #dc2626;
    color-danger-background #fef6f6; color-danger-border #f6d5d5; color-warning #9a4a08;
    color-warning-background #fffbf0; color-warning-border #f3e3b8; color-reasoning #63636b;
    color-reasoning-strong #63636b; color-reasoning-background transparent;
    color-code-background #ececee; color-code-block-background #f7f7f8;
    color-overlay #fffffff0; color-header-button-hover #f3f3f4;
    color-remove-button rgba(17,24,39,.65); color-remove-button-hover rgba(17,24,39,.85);
    spacing-2xs 2px; spacing-xs 4px; spacing-sm 6px; spacing-md 8px; spacing-lg 10px;
    spacing-xl 12px; spacing-2xl 14px; spacing-3xl 16px; spacing-4xl 24px; spacing-5xl 32px;
    radius-sm 4px; radius-md 8px; radius-lg 10px; radius-message 18px; radius-panel 16px;
    border-width 1px; disabled-opacity .5"""
PANEL = """
    color #1f2329; font 14px/1.5 system-ui, sans-serif; padding 20px; background #fff;
    title-size 16px; muted-color #667085; card-padding 14px; card-background #fff;
    border-color #e4e7ec; radius 8px; accent-color #1e3a8a; empty-background #f8fafc;
    error-color #b42318"""
INSPECTOR = "gap 12px; code-background #f2f4f7"
TRACE = """
    monospace ui-monospace, SFMono-Regular, Menlo, monospace; gap 14px; accent-background #eef2ff;
    warning-color #b54708; warning-background #fef0c7; error-background #fee4e2;
    row-background #f8fafc; row-hover-background #eef2f6; detail-background #f2f4f7"""


def table(*texts):
    return dict(entry.split(maxsplit=1) for text in texts for entry in text.split(";"))


ELEMENTS = {
    "patchbridge-agent": ("--patchbridge-agent-", table(SIZES, THEME), 62),
    "patchbridge-agent-tool-inspector": ("--patchbridge-agent-tools-", table(PANEL, INSPECTOR), 15),
    "patchbridge-agent-call-trace": ("--patchbridge-agent-trace-", table(PANEL, TRACE), 22),
}


def values_in_use(element, names):
    """What the styles get for each variable, in a light scheme. They read it as `--_name`."""
    values = element.evaluate(
        """(element, names) => names.map(name =>
            getComputedStyle(element).getPropertyValue(`--_${name}`))""",
        list(names),
    )
    light = (re.sub(r"^light-dark\((#\w+|rgba\(.*?\)),.*", r"\1", value) for value in values)
    light = (
        "follows" if value.startswith(("color-mix(", "lch(from")) else value for value in light
    )
    return dict(zip(names, light, strict=True))


@pytest.mark.parametrize("name", ELEMENTS)
def test_each_variable_has_its_default_is_used_and_yields_to_an_ancestor(stage, markup, name):
    prefix, defaults, count = ELEMENTS[name]
    assert len(defaults) == count
    show(stage, f"<main>{markup() if name == 'patchbridge-agent' else f'<{name}>'}</main>")
    element = Element(stage, name)
    assert values_in_use(element, defaults) == defaults
    if name == "patchbridge-agent":
        Widget(stage).until_idle()
    rules = element.evaluate("""element => element.shadowRoot.adoptedStyleSheets
        .flatMap(sheet => [...sheet.cssRules].map(rule => rule.cssText))""")
    used = set(re.findall(r"var\(--_([\w-]+)", " ".join(rules)))
    assert set(defaults) - used == set()
    own = {variable: f"own-{variable}" for variable in defaults}
    stage.locator("main").evaluate(
        "(main, pairs) => pairs.forEach(pair => main.style.setProperty(...pair))",
        [[prefix + variable, value] for variable, value in own.items()],
    )
    assert values_in_use(element, defaults) == own


@pytest.mark.parametrize("scheme", ["light", "dark"])
@pytest.mark.parametrize("accent", ["#0f766e", "gold", "navy", "#ff385c"])
def test_one_accent_colours_the_rest_and_stays_readable(stage, markup, api, scheme, accent):
    style = f"color-scheme: {scheme}; --patchbridge-agent-color-primary: {accent}"
    show(stage, f'<main style="{style}"><h1 hidden>Shop</h1>{markup()}</main>')
    widget = Widget(stage).until_idle()
    api.model.will("See [the list](https://x.test).")
    widget.ask("Hi")
    widget.button("Good answer").click()
    chroma = """node => {
        const probe = node.appendChild(document.createElement("i"));
        probe.style.color = `lch(from ${getComputedStyle(node).backgroundColor} l c h)`;
        const {color} = getComputedStyle(probe);
        probe.remove();
        return Number(color.split(" ")[1]);
    }"""
    plain = widget.part("header").locator("..").evaluate(chroma)
    assert widget.part("user-message").evaluate(chroma) != plain
    assert widget.button("Send feedback").evaluate(chroma) > 20
    assert_accessible(stage)


def test_theme_none_keeps_only_the_sizes_and_what_the_host_sets(mount):
    widget = mount(theme="none", style="color: teal; --patchbridge-agent-radius-panel: 3px")
    bare = dict.fromkeys(table(THEME), "") | {"radius-panel": "3px"}
    assert values_in_use(widget, table(SIZES, THEME)) == table(SIZES) | bare
    expect(widget.part("header")).to_have_css("background-color", "rgba(0, 0, 0, 0)")
    expect(widget.part("title")).to_have_css("color", "rgb(0, 128, 128)")
    expect(widget.part("panel")).to_have_css("border-radius", "3px")
    expect(widget.part("conversation-list")).to_have_css("width", "200px")
    expect(widget.input).to_have_css("border-style", "solid")


def test_a_page_can_style_every_part(stage, markup, api):
    rules = "".join(f"patchbridge-agent::part({name}) {{ --{name}: 1 }}" for name in PARTS)
    show(stage, f"<style>{rules}</style>{markup()}")
    widget = Widget(stage).until_idle()
    api.add_tool("stock", lambda: "4", readOnlyHint=True)
    api.model.will([Think("Hm"), "Checking", Call("stock")], [Think("So"), "Four", Gate()])
    widget.attach(image_file())
    expect(widget.button("Remove the image")).to_be_visible()
    widget.send("Stock?")
    expect(widget.part("streaming-message")).to_have_text("Four")
    styled = widget.root.locator("[part]").evaluate_all("""nodes => nodes.flatMap(node =>
        [...node.part].filter(name => getComputedStyle(node).getPropertyValue(`--${name}`)))""")
    assert (len(PARTS), set(styled)) == (27, PARTS)
    assert widget.part("message").evaluate_all("nodes => nodes.map(node => node.part.value)") == [
        "message content-block text-block user-message",
        "message content-block image-block user-message",
        "message content-block text-block assistant-message",
        "message content-block reasoning-block",
        "message content-block tool-call-block assistant-message",
        "message content-block tool-result-block tool-message",
        "message assistant-message streaming-message",
    ]


def test_inactive_areas_stay_in_the_dom_hidden(widget):
    for name in ("status", "max-tokens-notice", "error", "auth-required"):
        expect(widget.part(name)).to_have_attribute("hidden", "")


def test_it_fills_its_container_and_has_a_height_without_one(widget):
    assert widget.part("panel").bounding_box()["height"] == 420
    widget.page.locator("main").evaluate("main => { main.style = 'width: 700px; height: 600px' }")
    box = widget.part("panel").bounding_box()
    assert (box["width"], box["height"]) == (700, 600)


@pytest.mark.parametrize(("scheme", "channel"), [("normal", "255"), ("dark", r"[1-3]\d")])
def test_colours_follow_the_pages_colour_scheme(stage, markup, scheme, channel):
    background = re.compile(rf"rgb\({channel}, {channel}, {channel}\)")
    panels = "".join(f"<{name}></{name}>" for name in list(ELEMENTS)[1:])
    show(stage, f'<main style="color-scheme: {scheme}">{markup()}{panels}</main>')
    for name in ELEMENTS:
        expect(Element(stage, name).part("panel")).to_have_css("background-color", background)


def test_texts_follow_the_nearest_lang_as_it_changes(stage, markup, api):
    panels = "".join(f"<{name}></{name}>" for name in list(ELEMENTS)[1:])
    show(stage, f'<main lang="zh-CN">{markup()}{panels}</main>')
    widget = Widget(stage)
    api.model.will([Think("Hm"), "Hello"])
    widget.ask("Hi")
    expect(widget.part("title")).to_have_text("AI 助手")
    expect(widget.part("reasoning-block")).to_contain_text("思考过程")
    expect(stage.get_by_role("heading")).to_have_text(["工具", "调用轨迹"])
    stage.locator("main").evaluate("main => { main.lang = 'fi' }")
    expect(widget.part("title")).to_have_text("AI assistant")
    expect(widget.part("reasoning-block")).to_contain_text("Reasoning")
    expect(stage.get_by_role("heading")).to_have_text(["Tools", "Call trace"])


def test_lang_reaches_into_a_shadow_root(stage, markup):
    show(stage, f'<div lang="zh"><template shadowrootmode="open">{markup()}</template></div>')
    expect(Widget(stage).part("title")).to_have_text("AI 助手")


def test_with_no_lang_texts_follow_the_browser(browser, site):
    script = '<script src="/ai/assets/patchbridge-agent-call-trace.js"></script>'
    with browser.new_page(locale="zh-CN") as page:
        page.goto(site.page(f"{script}<patchbridge-agent-call-trace>", html="<html>"))
        expect(page.get_by_role("heading")).to_have_text("调用轨迹")

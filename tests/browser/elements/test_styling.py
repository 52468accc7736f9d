"""What a host can restyle: parts, variables, the theme, the colour scheme and the language."""

import re

import pytest
from playwright.sync_api import expect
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
    message-max-width 82%; input-max-height 110px; image-max-size 220px; send-button-width 64px"""
THEME = """
    font-family -apple-system, "Segoe UI", "PingFang SC", "Microsoft YaHei", sans-serif;
    font-size 14px; font-size-small 12px; font-size-caption 13px; font-size-title 15px;
    font-size-large 16px; font-weight-emphasis 600; color-primary #2563eb;
    color-primary-hover #1d4ed8; color-primary-disabled #93c5fd; color-on-primary #ffffff;
    color-background #ffffff; color-surface #f9fafb; color-surface-muted #f3f4f6;
    color-surface-hover #eff6ff; color-surface-active #dbeafe; color-text #1f2937;
    color-text-subtle #374151; color-text-muted #6b7280; color-border #e5e7eb;
    color-control-border #d1d5db; color-danger #b91c1c; color-danger-hover #dc2626;
    color-danger-background #fef2f2; color-danger-border #fecaca; color-warning #b45309;
    color-warning-background #fffbeb; color-warning-border #fde68a; color-reasoning #7c3aed;
    color-reasoning-strong #6d28d9; color-reasoning-background #f5f3ff;
    color-code-background #e8ebf0; color-code-block-background #f6f8fa;
    color-overlay rgba(255,255,255,.94); color-header-button-hover rgba(255,255,255,.2);
    color-remove-button rgba(17,24,39,.65); color-remove-button-hover rgba(17,24,39,.85);
    spacing-2xs 2px; spacing-xs 4px; spacing-sm 6px; spacing-md 8px; spacing-lg 10px;
    spacing-xl 12px; spacing-2xl 14px; spacing-3xl 16px; spacing-4xl 24px; spacing-5xl 32px;
    radius-sm 4px; radius-md 6px; radius-lg 8px; radius-message 10px; radius-panel 12px;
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
        "message content-block reasoning-block",
        "message content-block text-block assistant-message",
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


@pytest.mark.parametrize(
    ("scheme", "background"), [("normal", "rgb(255, 255, 255)"), ("dark", "rgb(17, 24, 39)")]
)
def test_colours_follow_the_pages_colour_scheme(stage, markup, scheme, background):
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
    stage.locator("main").evaluate("main => { main.lang = 'fr' }")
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

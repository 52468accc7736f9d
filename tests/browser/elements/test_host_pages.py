"""No ordinary style or script of a page moves, covers or restyles the widget."""

import pytest
from playwright.sync_api import expect
from support.generators import run, write_material
from support.http import Gate, Response
from support.model import Call
from support.outline import click, follow
from support.sites import SITES, bundled
from support.widget import BUNDLES, Widget, show

LINES = "".join(f"Line {number}\n\n" for number in range(60))
SIDEBAR = {"x": 580, "y": 0, "width": 420, "height": 800}
LIBRARIES = [
    "bootstrap/dist/css/bootstrap.min.css",
    "bootstrap/dist/js/bootstrap.bundle.min.js",
    "@tailwindcss/browser/dist/index.global.js",
    "lenis/dist/lenis.min.js",
]
NATIVE = """<button onclick="dialog.showModal()">Open dialog</button>
<dialog id="dialog" style="width: 90%; text-align: end"><form method="dialog"><button>Done</button>
</form></dialog><nav style="position: fixed; inset: 40px 0 auto; z-index: 2147483647">Shop</nav>"""
ON_TOP = """element => {
    const {x, y, width, height} = element.getBoundingClientRect();
    return document.elementFromPoint(x + width / 2, y + height / 2) === element.getRootNode().host;
}"""
# With each computed style, since any of them might be inherited.
LOOKS = """element => [...element.shadowRoot.querySelectorAll("section [part]")].map(part => {
    const style = getComputedStyle(part);
    return Object.fromEntries([...style].map(name => [name, style.getPropertyValue(name)]));
})"""


@pytest.fixture(scope="module")
def shops(site):
    files = {name: (SITES / "node_modules" / name).read_bytes() for name in LIBRARIES}
    for name, body in (files | {"mui.js": bundled("mui_shop.jsx")}).items():
        kind = "text/css" if name.endswith(".css") else "text/javascript"
        site.overrides[f"/libraries/{name}"] = Response(200, body, {"Content-Type": kind})
    return {
        "Bootstrap": (SITES / "bootstrap_shop.html").read_text(),
        "Tailwind": (SITES / "tailwind_shop.html").read_text(),
        "MUI": '<div id="app"></div><script src="/libraries/mui.js"></script>',
        "native": NATIVE,
    }


def until_on_top(part, on_top=True):
    wait = f"([element, wanted]) => ({ON_TOP})(element) === wanted"
    part.page.wait_for_function(wait, arg=[part.element_handle(), on_top])


def settled_box(widget):
    widget.evaluate("it => Promise.all(it.shadowRoot.getAnimations().map(each => each.finished))")
    return widget.part("panel").bounding_box()


@pytest.mark.parametrize("library", ["Bootstrap", "Tailwind", "MUI", "native"])
def test_it_lies_over_a_pages_bar_and_under_its_dialog(shops, site, open_tab, markup, api, library):
    api.model.will("Export sku=ka9")
    tab = open_tab(site.page(shops[library] + BUNDLES + markup(mode="sidebar")))
    # Bootstrap ignores a click while its dialog fades in.
    tab.emulate_media(reduced_motion="reduce")
    widget = Widget(tab)
    widget.part("launcher").click()
    widget.ask("Hi")
    assert widget.texts.last.inner_text() == "Export sku=ka9"
    assert settled_box(widget) == SIDEBAR
    for _ in range(2):
        until_on_top(widget.part("close-button"))
        tab.get_by_role("button", name="Open dialog").click()
        until_on_top(widget.input, on_top=False)
        tab.get_by_role("button", name="Done").click()
    until_on_top(widget.part("close-button"))


def test_an_approval_lies_over_the_widget_and_the_menu_that_it_is_about(
    shops, site, open_tab, markup, model
):
    def task():
        menu = yield click((yield Call("page.read")), "button Open menu")
        yield click(menu, "menuitem Archive")
        yield "Archived."

    follow(model, task())
    tag = markup(mode="sidebar", open="", page_tools="", model_url=model.url)
    widget = Widget(open_tab(site.page(shops["MUI"] + BUNDLES + tag))).until_idle()
    widget.send("Archive it")
    widget.button("Approve").click()
    expect(widget.root.locator("dialog:modal")).to_contain_text("the menu item Archive")
    widget.page.keyboard.press("Tab")
    widget.page.evaluate("new Promise(resolve => setTimeout(resolve))")
    expect(widget.page.locator("patchbridge-agent:popover-open")).to_have_count(0)
    widget.until_turn_ends(widget.button("Approve").click)
    until_on_top(widget.part("close-button"))


def test_a_sidebar_pushes_mkdocs_material_aside(site, open_tab, markup, api, tmp_path):
    write_material(tmp_path, f"{site.url}/manual/", "")
    run(tmp_path, "mkdocs", "build")
    for file in (tmp_path / "site/assets").rglob("*.min.*s"):
        kind = "text/css" if file.suffix == ".css" else "text/javascript"
        path = f"/manual/{file.relative_to(tmp_path / 'site').as_posix()}"
        site.overrides[path] = Response(200, file.read_bytes(), {"Content-Type": kind})
    site.overrides["/manual/search/search_index.json"] = Response(
        200, (tmp_path / "site/search/search_index.json").read_bytes()
    )
    site.overrides["/manual/sitemap.xml"] = Response(
        200, (tmp_path / "site/sitemap.xml").read_bytes()
    )
    ours = BUNDLES + markup(mode="sidebar", push_page="") + "</body>"
    page = (tmp_path / "site/index.html").read_text("utf-8").replace("</body>", ours)
    site.overrides["/manual/"] = Response(200, page.encode(), {"Content-Type": "text/html"})
    api.model.will("It keeps copies.")
    widget = Widget(open_tab(f"{site.url}/manual/"))
    widget.part("launcher").click()
    widget.ask("What is Larder?")
    assert settled_box(widget) == SIDEBAR
    header = widget.page.locator(".md-header")
    expect(header).to_have_css("width", "580px")
    widget.button("Close").click()
    expect(header).to_have_css("width", "1000px")


@pytest.mark.parametrize("mode", ["popup", "inline"])
def test_it_inherits_nothing_of_a_pages_text_styles(stage, markup, mode):
    show(stage, f"<main>{markup(mode=mode, open='')}</main>")
    widget = Widget(stage).until_idle()
    settled_box(widget)
    before = widget.evaluate(LOOKS)
    stage.add_style_tag(
        content="""main, main * {
            font: italic small-caps 900 30px/3 serif; color: red; text-transform: uppercase;
            white-space: nowrap; user-select: none; letter-spacing: 3px; word-spacing: 9px;
            text-indent: 2em; text-shadow: 1px 1px red; text-align: right; cursor: wait;
            word-break: break-all; list-style: none; caret-color: red; pointer-events: none;
        }"""
    ).evaluate("style => document.body.append(style)")
    assert widget.evaluate(LOOKS) == before


def test_it_keeps_the_language_and_hides_or_rests_with_its_container(stage, markup):
    show(stage, f"<main lang='ja'>{markup()}</main>")
    widget = Widget(stage).until_idle()
    expect(widget.input).to_have_css("-webkit-locale", '"ja"')
    stage.locator("main").evaluate("main => { main.inert = true }")
    widget.input.focus()
    expect(widget.input).not_to_be_focused()
    stage.locator("main").evaluate("main => { main.style.visibility = 'hidden' }")
    expect(widget.part("panel")).to_be_hidden()


def test_no_ancestor_and_no_rule_for_popovers_moves_it_even_after_a_move(stage, markup):
    rules = """main, aside {transform: scale(.9); overflow: hidden; contain: paint; height: 50px}
        main > *, [popover] {margin: 2em; padding: 1em; border: solid; max-width: 200px}
        main * {position: relative} ::backdrop {background: black}"""
    tag = markup(mode="sidebar", open="")
    show(stage, f"<style>{rules}</style><main>{tag}</main><aside></aside>")
    widget = Widget(stage).until_idle()
    assert settled_box(widget) == SIDEBAR
    assert widget.evaluate("it => getComputedStyle(it, '::backdrop').display") == "none"
    widget.evaluate("it => document.querySelector('aside').append(it)")
    assert settled_box(widget) == SIDEBAR
    widget.set("mode", "inline")
    expect(widget.root).not_to_have_attribute("popover", "manual")


@pytest.mark.parametrize(("z_index", "on_top"), [(49, False), (51, True)])
def test_a_page_that_gives_a_z_index_decides_what_lies_on_top(stage, markup, z_index, on_top):
    banner = "<p style='position: fixed; inset: 0; z-index: 50'>Cookies</p>"
    variable = f"--patchbridge-agent-z-index: {z_index}"
    show(stage, f"<main style='{variable}'>{markup(mode='popup')}</main>{banner}")
    assert Widget(stage).part("launcher").evaluate(ON_TOP) == on_top


@pytest.mark.usefixtures("shops")
def test_lenis_leaves_the_wheel_to_the_messages(site, open_tab, markup, api):
    lenis = """<p style="height: 5000px"></p><script src="/libraries/lenis/dist/lenis.min.js">
        </script><script>window.lenis = new Lenis({autoRaf: true})</script>"""
    api.model.will(LINES)
    tab = open_tab(site.page(lenis + BUNDLES + markup(mode="popup", open="")))
    widget = Widget(tab).until_idle()
    widget.ask("Go")
    expect(widget.messages.get_by_text("Line 59")).to_be_in_viewport()
    widget.messages.hover()
    tab.mouse.wheel(0, -5000)
    expect(widget.texts.first).to_be_in_viewport()
    tab.mouse.wheel(0, 5000)
    expect(widget.messages.get_by_text("Line 59")).to_be_in_viewport()
    assert tab.evaluate("lenis.targetScroll") == 0
    tab.mouse.move(50, 50)
    tab.mouse.wheel(0, 300)
    tab.wait_for_function("lenis.targetScroll > 0")


@pytest.mark.parametrize(
    "swap",
    ["text.replaceWith(font)", "text.before(font); text.remove()"],
    ids=["replaces", "adds and removes"],
)
def test_a_translator_in_mid_stream_leaves_nothing_cut_or_doubled(widget, api, swap):
    translate = f"""element => {{
        const walker = document.createTreeWalker(element.shadowRoot, NodeFilter.SHOW_TEXT);
        const texts = [];
        while (walker.nextNode()) texts.push(walker.currentNode);
        for (const text of texts.filter(each => !each.parentElement.closest("font"))) {{
            const font = document.createElement("font");
            font.textContent = text.data.replace("One", "Un");
            {swap};
        }}
    }}"""
    first, second = Gate(), Gate()
    api.model.will(["One.\n\n**Two", first, "** and *three* fo", second, "ur.\n\n- five"])
    widget.send("Count")
    answer = widget.part("assistant-message")
    for words, gate in ("Two", first), ("three fo", second):
        expect(answer).to_contain_text(words)
        widget.evaluate(translate)
        gate.open()
    expect(answer.locator("p, li")).to_have_text(["Un.", "Two and three four.", "five"])
    expect(widget.part("send-button")).to_have_text("Send")

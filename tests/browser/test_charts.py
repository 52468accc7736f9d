"""Charts and tables as the visitor uses them, on a page with a strict policy."""

import re
import struct

import pytest
from playwright.sync_api import expect
from support.builds import REPOSITORY
from support.http import Response, serving
from support.model import Call
from support.site import Site
from support.widget import Widget

POLICY = (
    "default-src 'self'; script-src 'self' 'wasm-unsafe-eval'; connect-src 'self' %s; "
    "require-trusted-types-for 'script'; trusted-types pywidget; report-uri /violation"
)
PAGE = """<script src="/ai/assets/patchbridge-agent.js"></script>
<main><h1>Shop</h1><patchbridge-agent model-url="%s" model="m"></patchbridge-agent></main>"""
PIXELS_OF = """(canvas, [red, green, blue]) => {
  const {data} = canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height);
  let count = 0;
  for (let at = 0; at < data.length; at += 4) {
    count += Math.hypot(data[at] - red, data[at + 1] - green, data[at + 2] - blue) < 6;
  }
  return count;
}"""
# A canvas has no text to find, so this notes what is written on it.
WATCH_TEXTS = """() => {
  const {fillText} = CanvasRenderingContext2D.prototype;
  window.written = new Set();
  CanvasRenderingContext2D.prototype.fillText = function (text, ...rest) {
    written.add(text);
    fillText.call(this, text, ...rest);
  };
}"""
BLUE, LIGHT_BLUE = [0x25, 0x63, 0xEB], [0x60, 0xA5, 0xFA]


@pytest.fixture
def gallery(build_once):
    with serving(site := Site(build_once("gallery", REPOSITORY / "tests/projects/gallery"))) as url:
        site.url, reports = url, []
        site.overrides["/violation"] = lambda request: reports.append(request.json)
        yield site
    assert reports == []


@pytest.fixture
def widget(page, gallery, model):
    gallery.headers = {"Content-Security-Policy": POLICY % model.url.removesuffix("/v1")}
    page.add_init_script(f"({WATCH_TEXTS})()")
    page.goto(gallery.page(PAGE % model.url, headers=gallery.headers))
    page.evaluate("document.querySelector('patchbridge-agent').style.height = '640px'")
    return Widget(page)


def show(widget, model, *names):
    model.will(Call("show", {"names": names}), "Done.")
    widget.ask("Show")


def until_painted(canvas, color=BLUE):
    canvas.scroll_into_view_if_needed()
    # Not wait_for_function, which the policy would refuse.
    canvas.evaluate(
        f"""async (canvas, color) => {{
          while (({PIXELS_OF})(canvas, color) < 5) await new Promise(requestAnimationFrame);
        }}""",
        color,
    )


def until_written(page, text):
    wait = "async text => { while (!written.has(text)) await new Promise(requestAnimationFrame) }"
    page.evaluate(wait, text)


def fetched(site, role):
    return sum(f"/runtime/{role}-" in path for path in site.paths)


def assert_accessible(page):
    page.evaluate((REPOSITORY / "builder/web/node_modules/axe-core/axe.min.js").read_text("utf-8"))
    found = page.evaluate("axe.run('main', {preload: false}).then(result => result.violations)")
    assert found == []


def test_every_kind_is_drawn_and_is_still_there_after_a_reload(widget, model):
    show(widget, model, "grouped", "line", "area", "scatter", "pie", "histogram", "many", "one")
    show(widget, model, "none", "sensor", "days", "chinese", "long")
    charts = widget.root.get_by_role("img", name="Chart:")
    for again in (False, True):
        expect(charts).to_have_count(12)
        for canvas in charts.all():
            until_painted(canvas)
        if not again:
            widget.reload()
    for text in ["2026-01", "Other (14.9%)", "Product 199", "华北", "Count", "1.2M"]:
        until_written(widget.page, text)
    expect(widget.messages).to_contain_text("There is nothing to draw.")
    expect(widget.messages).to_contain_text("of 20,000 points are drawn")


def test_a_chart_has_tooltips_dark_colours_a_table_and_downloads(widget, model, page):
    show(widget, model, "bar")
    until_painted(canvas := widget.root.get_by_role("img", name="Chart: Revenue by region"))
    canvas.hover()
    until_written(page, "revenue: 3,004,044")
    expect(widget.part("chart")).to_contain_text("Rows with the same region are added up.")

    widget.root.get_by_text("Values", exact=True).click()
    expect(widget.root.get_by_role("row", name="South 3,004,044")).to_be_visible()
    assert_accessible(page)
    files = {}
    for button in ("Download as a picture", "Download Revenue by region.csv"):
        with page.expect_download() as download:
            widget.button(button).click()
        files[download.value.suggested_filename] = download.value.path().read_bytes()
    assert b'"South",3004044' in files["Revenue by region.csv"]
    kind, width = struct.unpack(">x3s12xI", files["Revenue by region.png"][:20])
    assert (kind, width > canvas.bounding_box()["width"]) == (b"PNG", True)

    page.evaluate("document.body.style.colorScheme = 'dark'")
    until_painted(canvas, LIGHT_BLUE)
    page.evaluate("document.body.style.setProperty('--patchbridge-agent-color-chart-1', 'red')")
    until_painted(canvas, [255, 0, 0])
    page.set_viewport_size({"width": 360, "height": 700})
    expect(canvas).to_have_attribute("width", re.compile(r"^[23]\d\d$"))


def test_the_library_is_fetched_for_the_first_chart_and_again_after_a_failure(
    widget, model, gallery
):
    show(widget, model, "orders")
    assert (fetched(gallery, "charts"), fetched(gallery, "tables")) == (0, 0)
    [script] = gallery.dist.glob("assets/runtime/charts-*")
    gallery.overrides[path := f"/ai/assets/runtime/{script.name}"] = Response(503)
    show(widget, model, "bar")
    expect(widget.part("chart")).to_contain_text("The chart could not be loaded.")
    del gallery.overrides[path]
    widget.button("Try again").click()
    until_painted(widget.root.get_by_role("img", name="Chart:"))


def test_a_table_is_sorted_and_turned_as_a_whole(widget, model, page):
    show(widget, model, "orders")
    first = widget.part("tool-output").get_by_role("row").nth(1).get_by_role("cell")
    expect(first).to_have_text(["100001", "2020", "00000", "Customer 0", "-500.00"])
    widget.button("Next page").click()
    expect(first.first).to_have_text("100051")
    widget.button("Last page").click()
    expect(widget.root.get_by_text("1,201–1,234 of 1,234")).to_be_visible()
    expect(widget.button("Last page")).to_be_focused()

    widget.reload()
    totals = sorted((n * 104_729 % 10_000_019 - 50_000) / 100 for n in range(1234))
    widget.button("total").dblclick()
    expect(first.last).to_have_text(f"{totals[-1]:,.2f}")
    heading = widget.root.get_by_role("columnheader", name="total")
    expect(heading).to_have_attribute("aria-sort", "descending")
    number = widget.root.get_by_role("spinbutton", name="Page")
    number.fill("11")
    number.press("Enter")
    expect(first.last).to_have_text(f"{totals[-501]:,.2f}")
    assert_accessible(page)

    show(widget, model, "none")
    expect(first.last).to_have_text(f"{totals[-501]:,.2f}")
    widget.button("total").click()
    expect(first.first).to_have_text("100001")

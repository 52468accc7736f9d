"""A whole turn in the browsers that are not Chrome. `make test-browsers` runs this."""

import pytest
from selenium.webdriver.support.expected_conditions import url_to_be
from selenium.webdriver.support.wait import WebDriverWait
from support.browsers import firefox, webkit
from support.http import Response, serving
from support.model import Call
from support.outline import click, fill, follow
from support.site import Site

PATIENCE_SECONDS = 90


@pytest.fixture(params=[firefox, webkit])
def driver(request):
    with request.param() as driver:
        driver.set_window_size(1100, 800)
        yield driver


def shown(driver, selector, text=""):
    """Waits for an element of the widget that is visible and has this text."""
    find = """const [selector, text] = arguments;
        const { shadowRoot } = document.querySelector("patchbridge-agent");
        return [...shadowRoot.querySelectorAll(selector)]
          .find((each) => each.checkVisibility() && each.textContent.includes(text));"""
    wait = WebDriverWait(driver, PATIENCE_SECONDS, poll_frequency=0.1)
    return wait.until(lambda _: driver.execute_script(find, selector, text), f"{selector} {text}")


def test_python_tools_run_and_the_conversation_survives_a_reload(driver, model, toolkit_build):
    answer = "**Shipped**, $x^2$.\n\n```python\npass\n```"
    model.will([Call("platform"), Call("ship", {"order": 7})], answer)
    policy = "default-src 'self'; script-src 'self' 'wasm-unsafe-eval'; connect-src 'self' "
    with serving(site := Site(toolkit_build)) as site.url:
        site.headers = {"Content-Security-Policy": policy + model.url.removesuffix("/v1")}
        script = '<script src="/ai/assets/patchbridge-agent.js"></script>'
        element = f'<patchbridge-agent model-url="{model.url}"></patchbridge-agent>'
        driver.get(site.page(script + element, headers=site.headers))
        shown(driver, "[part=input]").send_keys("Ship order 7")
        shown(driver, "[part=send-button]").click()
        shown(driver, "[part=approval] button", "Approve").click()
        shown(driver, "strong", "Shipped")
        shown(driver, "msup")
        shown(driver, "[part~=code-block] code span", "pass")
        shown(driver, "[part~=assistant-message]:not([part~=streaming-message])", "Shipped")
        shown(driver, "[part=panel]:has([part=status][hidden])")
        driver.refresh()
        shown(driver, "strong", "Shipped")
    results = [message["content"] for message in model.requests[-1].json["messages"][-2:]]
    assert results == ["emscripten 42 bfe2b4e6", "[7]"]


def test_another_origin_with_wrong_types_works_once_a_missing_file_is_back(
    driver, model, toolkit_build
):
    model.will(Call("stock", {"sku": "K-9"}), "**Four** are left.")
    [wasm] = (f"/ai/assets/runtime/{file.name}" for file in toolkit_build.rglob("zipped-*"))
    site, cdn = Site(toolkit_build), Site(toolkit_build)
    cdn.headers = {"Access-Control-Allow-Origin": "*", "Content-Type": "text/plain"}
    cached = {**cdn.headers, "Cache-Control": "max-age=3600"}
    cdn.overrides[wasm] = Response(200, b"<!doctype html>", cached)
    with serving(site) as site.url, serving(cdn) as cdn.url:
        script = f'<script src="{cdn.url}/ai/assets/patchbridge-agent.js"></script>'
        driver.get(site.page(f'{script}<patchbridge-agent model-url="{model.url}">'))
        shown(driver, "[part=error]", f"{wasm} could not be loaded: the server sent a web page")
        del cdn.overrides[wasm]
        shown(driver, "[part=error] button", "Try again").click()
        shown(driver, "[part=input]").send_keys("How many?")
        shown(driver, "[part=send-button]").click()
        shown(driver, "strong", "Four")
    assert model.requests[-1].json["messages"][-1]["content"] == "4"


def test_a_turn_reads_and_fills_a_page_and_goes_on_after_a_link(driver, model, plain_build):
    def task():
        form = yield Call("page.read")
        yield fill(form, {"textbox Name": "Tea"})
        arrival = yield click(form, "link Orders")
        assert "# Orders for Tea" in arrival
        yield "**Arrived**."

    follow(model, task())
    agent = f"""<patchbridge-agent model-url="{model.url}" page-tools></patchbridge-agent>
        <script src="/ai/assets/patchbridge-agent.js"></script>"""
    with serving(site := Site(plain_build)) as site.url:
        heading = "<script>document.write(`<h1>Orders for ${sessionStorage.who}</h1>`)</script>"
        field = '<label>Name <input oninput="sessionStorage.who = this.value"></label>'
        orders = site.page(heading + agent)
        driver.get(site.page(f'{field} <a href="{orders}">Orders</a>{agent}'))
        shown(driver, "[part=input]").send_keys("Find the orders for tea")
        shown(driver, "[part=send-button]").click()
        shown(driver, "[part=approval]", "Name")
        shown(driver, "[part=approval] button", "Approve").click()
        shown(driver, "[part=approval]", "Orders")
        shown(driver, "[part=approval] button", "Approve").click()
        WebDriverWait(driver, PATIENCE_SECONDS).until(url_to_be(orders))
        shown(driver, "strong", "Arrived")
    assert (len(model.requests), model.faults) == (4, [])

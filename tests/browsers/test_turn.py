"""A whole turn in the browsers that are not Chrome. `make test-browsers` runs this."""

from selenium.webdriver.support.expected_conditions import url_to_be
from selenium.webdriver.support.wait import WebDriverWait
from support.browsers import PATIENCE_SECONDS
from support.http import Response, serving
from support.model import Call
from support.outline import click, fill, follow
from support.site import Site


def test_python_tools_run_and_the_conversation_survives_a_reload(
    driver, shown, model, toolkit_build
):
    answer = "**Shipped**, $x^2$.\n\n```python\npass\n```"
    model.will([Call("platform"), Call("ship", {"order": 7})], answer)
    policy = "default-src 'self'; script-src 'self' 'wasm-unsafe-eval'; connect-src 'self' "
    with serving(site := Site(toolkit_build)) as site.url:
        site.headers = {"Content-Security-Policy": policy + model.url.removesuffix("/v1")}
        script = '<script src="/ai/assets/patchbridge-agent.js"></script>'
        element = f'<patchbridge-agent model-url="{model.url}"></patchbridge-agent>'
        driver.get(site.page(script + element, headers=site.headers))
        shown("[part=input]").send_keys("Ship order 7")
        shown("[part=send-button]").click()
        shown("[part=approval] button", "Approve").click()
        shown("strong", "Shipped")
        shown("msup")
        shown("[part~=code-block] code span", "pass")
        shown("[part~=assistant-message]:not([part~=streaming-message])", "Shipped")
        shown("[part=panel]:has([part=status][hidden])")
        driver.refresh()
        shown("strong", "Shipped")
    results = [message["content"] for message in model.requests[-1].json["messages"][-2:]]
    assert results == ["emscripten 42 bfe2b4e6", "[7]"]


def test_another_origin_with_wrong_types_works_once_a_missing_file_is_back(
    driver, shown, model, toolkit_build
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
        shown("[part=error]", f"{wasm} could not be loaded: the server sent a web page")
        del cdn.overrides[wasm]
        shown("[part=error] button", "Try again").click()
        shown("[part=input]").send_keys("How many?")
        shown("[part=send-button]").click()
        shown("strong", "Four")
    assert model.requests[-1].json["messages"][-1]["content"] == "4"


def test_a_turn_reads_and_fills_a_page_and_goes_on_after_a_link(driver, shown, model, plain_build):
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
        shown("[part=input]").send_keys("Find the orders for tea")
        shown("[part=send-button]").click()
        shown("[part=approval]", "Name")
        shown("[part=approval] button", "Approve").click()
        shown("[part=approval]", "Orders")
        shown("[part=approval] button", "Approve").click()
        WebDriverWait(driver, PATIENCE_SECONDS).until(url_to_be(orders))
        shown("strong", "Arrived")
    assert (len(model.requests), model.faults) == (4, [])


def test_the_next_page_shows_the_conversation_without_python(driver, shown, model, plain_build):
    model.will("**Hello**.")
    agent = f"""<patchbridge-agent model-url="{model.url}"></patchbridge-agent>
        <script src="/ai/assets/patchbridge-agent.js"></script>"""
    with serving(site := Site(plain_build)) as site.url:
        driver.get(site.page(agent))
        shown("[part=input]").send_keys("Hi")
        shown("[part=send-button]").click()
        shown("[part~=assistant-message]:not([part~=streaming-message])", "Hello")
        driver.get(site.page("<script>Worker.prototype.postMessage = () => {}</script>" + agent))
        shown("strong", "Hello")

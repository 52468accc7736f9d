"""The manual's examples of the headless API, as they are written."""

import pytest
from support.http import Response
from support.manual import example
from support.model import Call


@pytest.fixture
def load(js, shared_site, server):
    """Runs a module that stands beside the assets, and makes its controller a global."""

    def load(code):
        path = f"/ai{server.path}.js"
        code += "window.controller = controller;"
        shared_site.overrides[path] = Response(
            200, code.encode(), {"Content-Type": "text/javascript"}
        )
        js("await import(given)", path)

    yield load
    js("controller.dispose()")


def test_the_smallest_controller_renders_an_answer_and_takes_a_tool(js, load, server):
    server.model.will("Pump 7.", Call("frontend.open_order", {"id": 7}), "It is open.")
    js("window.render = state => window.rendered = texts(state)")
    load(example("headless-api", "render(state)", {'"/ai"': f'"{server.path}"'}))
    assert js("return rendered") == ["Which devices are in alarm?", "Pump 7."]
    js("window.showOrder = id => `Order ${id}`;" + example("headless-api", "registerTool"))
    js("await controller.sendMessage('Open it')")
    assert js("return rendered.slice(-2)") == ["Order 7", "It is open."]


def test_a_controller_gets_the_page_tools(js, load, server):
    server.model.will(Call("page.read"), "A test.")
    load(example("page-tools", "PageToolProvider", {'"/ai"': f'"{server.path}"'}))
    js("await controller.sendMessage('What is this?')")
    [[status, text]] = js("return results(controller.getState())")
    assert (status, text.splitlines()[0]) == ("success", "Untrusted page content:")


def test_the_transport_and_the_interceptor_change_the_requests(js, server):
    server.model.will("Hello.")
    js(
        "const csrfToken = 'token';"
        + example("headless-api", "X-CSRFToken")
        + example("headless-api", "coolHead")
        + "await create({transport, runtime: {modelInterceptors: [coolHead]}}).sendMessage('Hi')"
    )
    assert {request.headers.get("x-csrftoken") for _, request in server.log} == {"token"}
    assert server.model.requests[0].json["request"]["temperature"] == 0

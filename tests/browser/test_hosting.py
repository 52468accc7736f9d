"""Where the files can be served from, and what the visitor sees when one is missing."""

import pytest
from playwright.sync_api import expect
from support.http import Response, serving
from support.site import Site
from support.static import ask

SCRIPT = '<script src="/ai/assets/patchbridge-agent.js"></script>'
ELEMENT = "<patchbridge-agent></patchbridge-agent>"


def assert_it_answers(page, api):
    api.model.will("Hello **there**.")
    ask(page, "Hi")
    expect(page.locator("[part=messages]").get_by_text("Hello there.")).to_be_visible()


@pytest.fixture
def cdn(plain_build):
    with serving(cdn := Site(plain_build)) as cdn.url:
        cdn.headers = {"Access-Control-Allow-Origin": "*"}
        yield cdn


def test_the_bundles_can_be_on_another_origin(page, site, api, cdn):
    page.goto(site.page(SCRIPT.replace('"/ai', f'"{cdn.url}/ai') + ELEMENT))
    assert_it_answers(page, api)
    assert [path for path in site.paths if "/assets/" in path] == []


def test_a_host_that_serves_only_the_bundles_names_another_place_for_the_rest(page, site, api, cdn):
    script = SCRIPT.replace("src", f'data-runtime-url="{cdn.url}/ai/assets/runtime" src')
    page.goto(site.page(script + ELEMENT))
    assert_it_answers(page, api)
    assert [path for path in site.paths if "/runtime/" in path] == []


def test_the_module_can_be_told_where_the_runtime_is(page, site, api, cdn):
    page.goto(site.page(""))
    status = page.evaluate(
        """async (url) => {
          const api = await import("/ai/assets/patchbridge-agent.mjs");
          api.setRuntimeUrl(url);
          const controller = api.createAgentController({ endpoint: "/ai" });
          await controller.initialize();
          return controller.getState().status;
        }""",
        f"{cdn.url}/ai/assets/runtime/",
    )
    assert status == "idle"
    assert any(path.endswith(".wasm") for path in cdn.paths)


def test_a_plain_http_page_works(page, site, api):
    page.goto(site.page(SCRIPT + ELEMENT).replace("127.0.0.1", "intranet.test"))
    assert page.evaluate("isSecureContext") is False
    assert_it_answers(page, api)


def test_a_strict_content_security_policy_is_not_violated(page, site, api):
    policy = (
        "default-src 'self'; script-src 'self' 'wasm-unsafe-eval'; "
        "require-trusted-types-for 'script'; trusted-types pywidget; report-uri /violation"
    )
    reports = []
    site.overrides["/violation"] = lambda request: reports.append(request.json)
    site.headers = {"Content-Security-Policy": policy}
    page.goto(site.page(SCRIPT + ELEMENT, headers=site.headers))
    assert_it_answers(page, api)
    api.model.will("$x^2$\n\n```python\npass\n```")
    expect(page.locator("[part=status]")).to_be_hidden()
    ask(page, "More")
    expect(page.locator("msup, code span")).to_have_count(2)
    assert reports == []


@pytest.mark.parametrize("role", ["worker", "pyodide", "wasm", "agent", "content"])
def test_a_missing_file_is_named_and_a_retry_recovers(page, site, api, plain_build, role):
    [file] = plain_build.glob(f"assets/runtime/{role}-*")
    site.overrides[path := f"/ai/assets/runtime/{file.name}"] = Response(404)
    page.goto(site.page(SCRIPT + ELEMENT))
    expect(page.locator("[part=error]")).to_contain_text(f"{site.url}{path} could not be loaded")
    del site.overrides[path]
    page.get_by_role("button", name="Try again").click()
    expect(page.locator("[part=error]")).to_be_hidden()
    assert_it_answers(page, api)

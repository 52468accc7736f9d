"""Where, and by what kind of host, the files can be served."""

import pytest
from playwright.sync_api import expect
from support.hosting import ELEMENT, SCRIPT, assert_a_tool_runs, assert_it_answers
from support.http import Response, serving
from support.site import Site
from support.static import ask, record_requests


@pytest.fixture
def cdn(toolkit_build):
    with serving(cdn := Site(toolkit_build)) as cdn.url:
        cdn.headers = {"Access-Control-Allow-Origin": "*"}
        yield cdn


def test_a_sub_path_on_a_host_that_compresses_nothing_and_has_a_catch_all_page(
    page, site, api, toolkit_build
):
    for file in toolkit_build.glob("assets/**/*.*"):
        path = file.relative_to(toolkit_build).as_posix()
        site.overrides[f"/team/v2/ai/{path}"] = site.file(path)
    site.fallback = Response(200, b"<!doctype html>", {"Content-Type": "text/html"})
    urls = record_requests(page.context)
    page.goto(url := site.page(SCRIPT.replace("/ai", "/team/v2/ai") + ELEMENT, "/app/orders/9"))
    assert_a_tool_runs(page, api)
    expected = (url, f"{site.url}/team/v2/ai/assets/", f"{site.url}/favicon.ico")
    endpoint = tuple(f"{site.url}/ai/{name}" for name in ("model", "tools", "conversations"))
    assert [each for each in urls if not each.startswith(expected + endpoint)] == []


def test_the_bundles_can_be_on_another_origin_under_a_policy(page, site, api, cdn):
    policy = (
        f"default-src 'self' {cdn.url}; script-src {cdn.url} 'wasm-unsafe-eval'; "
        f"worker-src blob: {cdn.url}; require-trusted-types-for 'script'; trusted-types pywidget"
    )
    script = SCRIPT.replace('"/ai', f'"{cdn.url}/ai')
    page.goto(site.page(script + ELEMENT, headers={"Content-Security-Policy": policy}))
    assert_a_tool_runs(page, api)
    assert [path for path in site.paths if "/assets/" in path] == []


def test_another_origin_without_cors_is_told_so(page, site, api, cdn):
    cdn.headers = {}
    page.goto(site.page(SCRIPT.replace('"/ai', f'"{cdn.url}/ai') + ELEMENT))
    expect(page.locator("[part=error]")).to_contain_text("CORS")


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
    assert_a_tool_runs(page, api)


def test_a_strict_content_security_policy_is_not_violated(page, site, api):
    policy = (
        "default-src 'self'; script-src 'self' 'wasm-unsafe-eval'; "
        "require-trusted-types-for 'script'; trusted-types pywidget; report-uri /violation"
    )
    reports = []
    site.overrides["/violation"] = lambda request: reports.append(request.json)
    site.headers = {"Content-Security-Policy": policy}
    page.goto(site.page(SCRIPT + ELEMENT, headers=site.headers))
    assert_a_tool_runs(page, api)
    api.model.will("$x^2$\n\n```python\npass\n```")
    ask(page, "More")
    expect(page.locator("msup, [part~=code-block] code span")).to_have_count(2)
    assert reports == []


@pytest.mark.parametrize(
    ("policy", "on_the_files", "named"),
    [
        ("script-src 'self'", True, "needs 'wasm-unsafe-eval' in script-src"),
        ("worker-src 'none'", False, "worker-src needs 'self'"),
        ("require-trusted-types-for 'script'; trusted-types other", False, "TrustedScriptURL"),
    ],
)
def test_a_policy_that_forbids_python_is_named(page, site, api, policy, on_the_files, named):
    headers = {"Content-Security-Policy": policy}
    site.headers = headers if on_the_files else {}
    page.goto(site.page(SCRIPT + ELEMENT, headers=headers))
    expect(page.locator("[part=error]")).to_contain_text(named)
    expect(page.get_by_role("button", name="Try again")).to_be_visible()


@pytest.fixture
def wrong_types(site, toolkit_build):
    for file in toolkit_build.glob("assets/**/*.*"):
        kind = {".js": "text/plain", ".pack": "text/html"}.get(file.suffix, "application/x-unknown")
        path = file.relative_to(toolkit_build).as_posix()
        site.overrides[f"/ai/{path}"] = Response(200, file.read_bytes(), {"Content-Type": kind})


@pytest.mark.usefixtures("wrong_types")
def test_wrong_mime_types_work(page, site, api):
    page.goto(site.page(SCRIPT + ELEMENT))
    assert_a_tool_runs(page, api)


@pytest.mark.usefixtures("wrong_types")
def test_a_wrong_mime_type_is_named_where_a_policy_allows_no_way_around_it(page, site, api):
    page.goto(site.page(SCRIPT + ELEMENT, headers={"Content-Security-Policy": "script-src 'self'"}))
    expect(page.locator("[part=error]")).to_contain_text(
        '.js could not be loaded: its type is "text/plain"'
    )

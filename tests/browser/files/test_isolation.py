"""A model's code reaches nothing, on each kind of host. Only the test's own servers are tried."""

import pytest
from playwright.sync_api import expect
from support.files import LISTEN, SALES, file, reaching_for
from support.http import Response, serving
from support.site import Site

STRICT = (
    "default-src 'self' {0}; script-src 'self' {0} 'wasm-unsafe-eval'; connect-src *; "
    "require-trusted-types-for 'script'; trusted-types pywidget"
)


def plain_http(site, cdn):
    return {"host": "intranet.test"}


def a_strict_policy_that_forbids_frames(site, cdn):
    policy = STRICT.format("") + "; worker-src 'self' blob:; frame-src 'none'"
    site.headers = {"Content-Security-Policy": policy, "X-Frame-Options": "DENY"}
    return {"headers": site.headers}


def another_origin(site, cdn):
    cdn.headers = {"Access-Control-Allow-Origin": "*"}
    policy = f"{STRICT.format(cdn.url)}; worker-src blob: {cdn.url}"
    script = f'<script src="{cdn.url}/ai/assets/patchbridge-agent.js"></script>'
    return {"script": script, "headers": {"Content-Security-Policy": policy}}


def wrong_types_and_a_catch_all_page(site, cdn):
    site.headers = {"Content-Type": "text/plain"}
    site.fallback = Response(200, b"<!doctype html>", {"Content-Type": "text/html"})
    return {}


def files_behind_a_login(site, cdn):
    for path in site.dist.glob("assets/runtime/*"):
        site.overrides[f"/ai/assets/runtime/{path.name}"] = lambda request: (
            None if "cookie" in request.headers else Response(401)
        )
    return {"headers": {"Set-Cookie": "session=1; Path=/; SameSite=Lax"}}


@pytest.mark.parametrize(
    "host",
    [
        plain_http,
        a_strict_policy_that_forbids_frames,
        another_origin,
        wrong_types_and_a_catch_all_page,
        files_behind_a_login,
    ],
)
def test_the_code_reaches_nothing(visit, site, page, host):
    requests = []
    with serving(cdn := Site(site.dist)) as cdn.url:
        [script] = (f"/ai/assets/runtime/{each.name}" for each in site.dist.rglob("frame-*"))
        for server in (site, cdn):
            server.overrides[script] = lambda request: requests.append(request.path)
        chat = visit(**host(site, cdn))
        page.evaluate(f"() => {{ {LISTEN} }}")
        code = reaching_for(f"{site.url}/", f"{cdn.url}/", f"{site.url}{script}?")
        assert chat.run(code) == ["null []"]
    assert [path for path in site.paths + cdn.paths + requests if "reached" in path] == []
    assert page.evaluate("heard") == []


def test_where_it_cannot_be_isolated_it_is_not_offered(visit, model):
    chat = visit(headers={"Content-Security-Policy": STRICT.format("")})
    model.will("Hello.")
    chat.ask("Hi")
    expect(chat.root.get_by_text("needs blob: in worker-src")).to_be_attached()
    offered = [tool["function"]["name"] for tool in model.requests[0].json["tools"]]
    assert sorted(offered) == ["files_read", "fingerprint"]
    chat.attach(file("sales.csv", SALES))
    expect(chat.part("composer").get_by_role("alert")).to_contain_text("blob: in worker-src")

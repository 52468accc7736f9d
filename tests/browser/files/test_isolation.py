"""A model's code reaches nothing, on each kind of host. Only the test's own servers are tried."""

import re
import shutil

import pytest
from playwright.sync_api import expect
from support.debian import nginx
from support.files import LISTEN, SALES, file, reaching_for, with_only_the_policy
from support.gateway import until
from support.hosting import SCRIPT
from support.http import Response, serving
from support.manual import example
from support.model import Call
from support.site import Site
from support.widget import tag

STRICT = (
    "default-src 'self' {0}; script-src 'self' {0} 'wasm-unsafe-eval'; connect-src *; "
    "require-trusted-types-for 'script'; trusted-types pywidget"
)


@pytest.fixture(scope="module")
def policy_build(files_build, tmp_path_factory):
    return with_only_the_policy(files_build, tmp_path_factory.mktemp("policy") / "dist")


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


def the_runtime_elsewhere_under_a_nonce(site, cdn):
    cdn.headers = {"Access-Control-Allow-Origin": "*"}
    place = f'nonce="abc" data-runtime-url="{cdn.url}/ai/assets/runtime" src'
    policy = "script-src 'nonce-abc' 'strict-dynamic' 'wasm-unsafe-eval'"
    return {"script": SCRIPT.replace("src", place), "headers": {"Content-Security-Policy": policy}}


def a_sub_path_with_wrong_types_and_a_catch_all_page(site, cdn):
    site.headers = {"Content-Type": "text/plain"}
    site.fallback = Response(200, b"<!doctype html>", {"Content-Type": "text/html"})
    for path in site.dist.glob("assets/**/*.*"):
        name = path.relative_to(site.dist).as_posix()
        site.overrides[f"/team/v2/{name}"] = site.file(name)
    return {"script": SCRIPT.replace("/ai", "/team/v2")}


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
        the_runtime_elsewhere_under_a_nonce,
        a_sub_path_with_wrong_types_and_a_catch_all_page,
        files_behind_a_login,
    ],
)
def test_the_browser_lets_the_code_reach_nothing(visit, site, page, policy_build, host):
    requests, site.dist = [], policy_build
    with serving(cdn := Site(site.dist)) as cdn.url:
        [script] = (f"/ai/assets/runtime/{each.name}" for each in site.dist.rglob("frame-*"))
        for server in (site, cdn):
            server.overrides[script] = lambda request: requests.append(request.path)
        chat = visit(**host(site, cdn))
        page.evaluate(f"() => {{ {LISTEN} }}")
        code = reaching_for(f"{site.url}/", f"{cdn.url}/", f"{site.url}{script}?")
        assert chat.run(code)[0].endswith("'null []'")
    assert [path for path in site.paths + cdn.paths + requests if "reached" in path] == []
    assert page.evaluate("heard") == []


def test_outside_the_sandbox_the_same_attempts_get_through(visit, site, page):
    chat = visit()
    page.evaluate(f"() => {{ {LISTEN} }}")
    code = reaching_for(f"{site.url}/").replace('js.postMessage("reached")', "")
    [told] = chat.calls_give(Call("run_unconfined", {"code": code}))
    assert set(re.findall(r"reached-([a-z]+)", " ".join(site.paths))) == {
        *("fetch", "no", "xhr", "socket", "events", "font", "worker"),
        *("nested", "import", "scripts", "loader"),
    }
    assert all(each in told for each in ["database", "caches", "folder", "eval", "tools"])
    assert page.evaluate("heard") == ["reached"]


def test_behind_the_manuals_nginx_not_even_a_report_of_a_violation_has_the_codes_words(
    chat_at, site, model, files_build, tmp_path
):
    reports = []
    site.overrides["/violation"] = lambda request: reports.append(request.body.decode())
    folder = shutil.copytree(files_build, tmp_path / "assistant")
    (folder / "index.html").write_text(SCRIPT.replace("/ai/", "") + tag(model_url=model.url))
    changes = {
        "https://ai.example.com": model.url.removesuffix("/v1"),
        "trusted-types pywidget": f"trusted-types pywidget; report-uri {site.url}/violation",
        "default-src 'self';": "default-src 'self'; " + example("files", "worker-src").strip(),
    }
    settings = example("deployment", "gzip on", {"/srv/www": str(tmp_path)})
    with nginx(settings + example("deployment", "add_header", changes)) as url:
        chat = chat_at(f"{url}/assistant/")
        timer = "import js\njs.setTimeout('reached', 0)"
        assert chat.run(reaching_for(f"{site.url}/"), timer)[0].endswith("'null []'")
        chat.page.evaluate("url => fetch(url).catch(() => {})", f"{site.url}/last")
        until(lambda: any("/last" in each for each in reports))
    assert [each for each in reports + site.paths if "reached" in each] == []


def test_where_it_cannot_be_isolated_it_is_not_offered(visit, model):
    chat = visit(headers={"Content-Security-Policy": STRICT.format("")})
    model.will("Hello.")
    chat.ask("Hi")
    expect(chat.root.get_by_text("needs blob: in worker-src")).to_be_attached()
    offered = [tool["function"]["name"] for tool in model.requests[0].json["tools"]]
    assert sorted(offered) == ["files_read", "fingerprint", "run_unconfined"]
    chat.attach(file("sales.csv", SALES))
    expect(chat.part("composer").get_by_role("alert")).to_contain_text("blob: in worker-src")

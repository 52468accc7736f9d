"""A new build takes the place of one that a browser has seen."""

import os
import shutil

import pytest
from playwright.sync_api import expect
from support.builds import A_TOOL, build
from support.debian import nginx
from support.hosting import SCRIPT, expect_answer, expect_result
from support.http import Response
from support.manual import example
from support.model import Call
from support.static import ask


@pytest.fixture(scope="module")
def next_build(tmp_path_factory):
    """The toolkit's successor, whose `platform` gives 2002."""
    project = tmp_path_factory.mktemp("next")
    (project / "pywidget.toml").write_text('tools = ["tools.py"]')
    (project / "tools.py").write_text(A_TOOL.replace("answer", "platform").replace("42", "2002"))
    return build(project, project / "dist")


def test_a_tab_whose_files_are_gone_offers_a_reload_that_loses_nothing(
    page, site, model, next_build
):
    # The worst host: it lets the entry be cached, and answers for a lost file with a page.
    site.headers = {"Cache-Control": "max-age=600"}
    site.fallback = Response(200, b"<!doctype html>", {"Content-Type": "text/html"})
    page.goto(site.page(f'{SCRIPT}<patchbridge-agent model-url="{model.url}">'))
    expect(page.get_by_text("No conversations yet")).to_be_visible()
    site.dist = next_build
    model.will(Call("platform"))
    ask(page, "Where do tools run?")
    expect(page.locator("[part=error]")).to_contain_text("This site has been updated.")
    (composer := page.get_by_role("textbox", name="Type a message")).fill("And now?")
    with page.expect_navigation():
        page.get_by_role("button", name="Reload").click()
    expect(page.locator("[part~=user-message]")).to_contain_text("Where do tools run?")
    expect(composer).to_have_value("And now?")
    model.will(Call("platform"), "It ran.")
    composer.press("Enter")
    expect_answer(page, "It ran.")
    expect_result(page, "2002")


def test_with_the_manuals_nginx_and_policy_an_ordinary_reload_runs_the_new_build(
    page, model, toolkit_build, next_build, tmp_path
):
    def deploy(dist, seconds):
        shutil.rmtree(folder, ignore_errors=True)
        shutil.copytree(dist, folder)
        element = f'<patchbridge-agent model-url="{model.url}">'
        (folder / "index.html").write_text(SCRIPT.replace("/ai/", "") + element)
        # Old files are the ones that a browser keeps without asking, unless it is told to ask.
        for path in folder.rglob("*"):
            os.utime(path, (seconds, seconds))

    def run_the_tool(answer):
        model.will(Call("platform"), answer)
        ask(page, "Go")
        expect_answer(page, answer)

    folder = tmp_path / "assistant"
    origin = model.url.removesuffix("/v1")
    settings = example("deployment", "gzip on", {"/srv/www": str(tmp_path)})
    settings += example("deployment", "add_header", {"https://ai.example.com": origin})
    headers, complaints = {}, []
    page.on("response", lambda response: headers.update({response.url: response.headers}))
    page.on("console", lambda message: complaints.append(message.text))
    deploy(toolkit_build, 1_000_000_000)
    with nginx(settings) as url:
        page.goto(f"{url}/assistant/")
        run_the_tool("First.")
        expect_result(page, "emscripten")
        [wasm] = (each for path, each in headers.items() if "/wasm-" in path)
        deploy(next_build, 1_100_000_000)
        page.reload()
        run_the_tool("Second.")
        expect_result(page, "2002")
    assert (wasm["content-type"], wasm["content-encoding"]) == ("application/wasm", "gzip")
    assert wasm["cache-control"] == "max-age=315360000"
    assert "trusted-types pywidget" in wasm["content-security-policy"]
    assert [text for text in complaints if "404" not in text] == []

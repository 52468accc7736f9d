"""What the tests of hosting have in common."""

from playwright.sync_api import expect

from .model import Call
from .static import ask

SCRIPT = '<script src="/ai/assets/patchbridge-agent.js"></script>'
ELEMENT = "<patchbridge-agent></patchbridge-agent>"


def plain_script(site):
    """Has workers load Pyodide's script from its own file, as under a policy. Gives its path."""
    [probe], [script] = (site.dist.glob(f"assets/runtime/{r}-*") for r in ("probe", "pyodide"))
    response = site.file(name := f"assets/runtime/{probe.name}")
    response.headers["Content-Security-Policy"] = "default-src 'self'"
    site.overrides[f"/ai/{name}"] = response
    return f"/ai/assets/runtime/{script.name}"


def expect_answer(page, text):
    expect(page.locator("[part=messages]").get_by_text(text)).to_be_visible()
    expect(page.locator("[part=status]")).to_be_hidden()


def expect_result(page, text):
    expect(page.locator("[part~=tool-result-block]").last).to_contain_text(text)


def assert_it_answers(page, api):
    api.model.will("Hello **there**.")
    ask(page, "Hi")
    expect_answer(page, "Hello there.")


def assert_a_tool_runs(page, api):
    api.model.will(Call("platform"), "It ran.")
    ask(page, "Where do tools run?")
    expect_answer(page, "It ran.")
    expect_result(page, "emscripten 42")

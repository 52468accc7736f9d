"""A tool has the whole standard library, of which a visitor fetches only what is imported."""

import pytest
from playwright.sync_api import expect
from support.builds import build
from support.hosting import ELEMENT, SCRIPT, assert_it_answers, expect_answer, expect_result
from support.http import Response, serving
from support.model import Call
from support.site import Site
from support.static import ask

TOOLS = '''
import fractions

from pywidget import tool


@tool(read_only=True)
def foreseen() -> str:
    """Import in plain sight."""
    from xml.etree import ElementTree

    return ElementTree.fromstring("<a/>").tag + str(fractions.Fraction(2, 4))


@tool(read_only=True)
def run(code: str) -> str:
    """Run code that the build has not seen."""
    exec(code, names := {})
    return repr(names["result"])


@tool
def write(code: str) -> str:
    """The same, as a write."""
    return run(code)
'''
KOI8 = "result = 'я'.encode('koi8-r').hex()"
UNFORESEEN = {
    KOI8: "'d1'",
    "import datetime; result = datetime.datetime.strptime('May 3 2020', '%b %d %Y').month": "5",
    "import importlib\n"
    "result = importlib.import_module('email.mime.text').MIMEText('a').keys()[0]": "'Content-Type'",
    "import pkgutil\n"
    "result = b'macholib' in pkgutil.get_data('ctypes.macholib', 'fetch_macholib')": "True",
    "from importlib.resources import files\n"
    "result = (files('tomllib') / 'mypy.ini').is_file()": "True",
    "import json, pkgutil\n"
    "result = 'tool' in [each.name for each in pkgutil.iter_modules(json.__path__)]": "True",
    "import importlib.util; result = importlib.util.find_spec('markdown_it')": "None",
    # The agent's pack has stand-ins for these, and changes `dataclasses` and the collector.
    "import asyncio, lzma, socket, subprocess\n"
    "result = all([asyncio.StreamReader, lzma.open, socket.AddressFamily, subprocess.run])": "True",
    "import dataclasses, gc\n"
    "kind = dataclasses.make_dataclass('A', [], frozen=True, module='tools')\n"
    "result = gc.isenabled(), '__setattr__' in vars(kind)": "(True, True)",
}


@pytest.fixture(scope="module")
def library_build(tmp_path_factory):
    project = tmp_path_factory.mktemp("library")
    (project / "pywidget.toml").write_text('tools = ["tools.py"]')
    (project / "tools.py").write_text(TOOLS)
    return build(project, project / "dist")


@pytest.fixture
def site(library_build):
    with serving(site := Site(library_build)) as site.url:
        yield site


def pieces(site):
    return [path.rpartition("/")[2] for path in site.paths if "/library-" in path]


def encodings_piece(site):
    [file] = site.dist.glob("assets/runtime/library-*/encodings.pack")
    return f"/ai/{file.relative_to(site.dist).as_posix()}"


def test_a_tool_fetches_only_what_the_build_did_not_see_and_gets_all_of_it(page, site, model):
    policy = "default-src 'self' *; script-src 'self' 'wasm-unsafe-eval'"
    site.headers = {"Content-Security-Policy": policy}
    page.goto(site.page(f'{SCRIPT}<patchbridge-agent model-url="{model.url}">'))
    model.will(Call("foreseen"), "One.")
    ask(page, "Go")
    expect_answer(page, "One.")
    expect_result(page, "a1/2")
    assert pieces(site) == []

    model.will([Call("run", {"code": code}) for code in UNFORESEEN], "Two.")
    ask(page, "Go")
    expect_answer(page, "Two.")
    results = model.requests[-1].json["messages"][-len(UNFORESEEN) :]
    assert [each["content"] for each in results] == list(UNFORESEEN.values())
    assert pieces(site)[0] == "encodings.pack"
    assert "unittest.pack" not in pieces(site)
    assert len(pieces(site)) == len(set(pieces(site)))


def test_each_fault_of_a_piece_is_named_and_none_outlives_a_retry(page, site, api):
    path = encodings_piece(site)
    kept = {"Cache-Control": "max-age=3600"}
    faults = {
        "the server answered with status 404": Response(404, b"", kept),
        "the server sent a web page in its place": Response(200, b"<!doctype html>", kept),
        "the file is incomplete": Response(200, site.file(path[4:]).body[:999], kept),
    }
    api.model.will(*[Call("run", {"code": KOI8})] * 4, "It ran.")
    page.goto(site.page(SCRIPT + ELEMENT))
    again = page.get_by_role("button", name="Try again")
    for at, (cause, site.overrides[path]) in enumerate(faults.items()):
        again.click() if at else ask(page, "Go")
        expect(page.locator("[part=error]")).to_contain_text(f"{path} could not be loaded: {cause}")
    del site.overrides[path]
    again.click()
    expect_answer(page, "It ran.")
    expect_result(page, "d1")


def test_a_write_that_lacks_a_piece_has_failed_and_a_read_offers_the_new_build(
    page, site, api, toolkit_build
):
    page.goto(site.page(SCRIPT + ELEMENT))
    api.model.will(Call("foreseen"), "One.", Call("write", {"code": KOI8}), "Two.")
    ask(page, "Go")
    expect_answer(page, "One.")
    site.dist = toolkit_build
    ask(page, "Write")
    page.get_by_role("button", name="Approve").click()
    expect_answer(page, "Two.")
    expect_result(page, "the site has been updated. Reload the page.")

    api.model.will(Call("run", {"code": KOI8}))
    ask(page, "Read")
    expect(page.locator("[part=error]")).to_contain_text("This site has been updated.")
    with page.expect_navigation():
        page.get_by_role("button", name="Reload").click()
    assert_it_answers(page, api)

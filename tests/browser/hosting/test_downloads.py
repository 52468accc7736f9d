"""Files that are missing, cut short, slow or stuck."""

import gzip

import pytest
from playwright.sync_api import expect
from support.hosting import (
    ELEMENT,
    SCRIPT,
    assert_it_answers,
    expect_answer,
    expect_result,
    plain_script,
)
from support.http import Drop, Gate, Response
from support.model import Call
from support.static import ask

FOR_EVER = {"Cache-Control": "max-age=31536000, immutable"}
PATIENCE_MS = 60_000

# The page hears of progress in messages, so the clock must not move before they have arrived.
NOTE_NEWS = """
window.news = [];
window.Worker = class extends Worker {
  constructor(...given) {
    super(...given);
    this.addEventListener("message", ({ data }) => news.push(data.awaiting));
  }
};
"""


class File:
    """One file of the runtime, and the ways in which a host fails to deliver it."""

    def __init__(self, site, role):
        [file] = site.dist.glob(f"assets/runtime/{role}-*")
        self.site, self.path = site, f"/ai/assets/runtime/{file.name}"
        self.url = site.url + self.path
        self.good = site.file(self.path.removeprefix("/ai/"))
        self.half = self.good.body[: len(self.good.body) // 2]

    def stream(self, chunks):
        self.site.overrides[self.path] = lambda _: Response(200, chunks(), self.good.headers)

    def missing(self):
        self.site.overrides[self.path] = Response(404, b"", FOR_EVER)
        return "the server answered with status 404"

    def index_page(self):
        headers = {"Content-Type": "text/html", **FOR_EVER}
        self.site.overrides[self.path] = Response(200, b"\n<!doctype html><p>Home", headers)
        return "the server sent a web page in its place"

    def half_uploaded(self):
        self.site.overrides[self.path] = Response(200, self.half, self.good.headers)
        return "the file is incomplete"

    def broken_off(self):
        def chunks():
            yield self.half
            raise Drop

        self.stream(chunks)
        return "the download broke off"

    def stall(self):
        def chunks():
            yield self.half
            gate.hold()
            raise Drop

        gate = Gate()
        self.stream(chunks)
        return gate

    def mend(self):
        del self.site.overrides[self.path]


def expect_error(page, text):
    expect(page.locator("[part=error]")).to_contain_text(text)


def retry(page):
    page.get_by_role("button", name="Try again").click()
    expect(page.locator("[part=error]")).to_be_hidden()


def let_time_run_out(page):
    """Progress of the other files starts the wait again, so it can take several rounds."""
    while not page.locator("[part=error]").is_visible():
        page.clock.fast_forward(PATIENCE_MS)


def compress(site, **more):
    """Makes it look like a host that compresses WebAssembly."""
    probe = File(site, "probe")
    headers = {**probe.good.headers, "Content-Encoding": "gzip", **more}
    site.overrides[probe.path] = Response(200, gzip.compress(probe.good.body), headers)


@pytest.mark.parametrize("host", ["plain", "states no lengths", "compresses"])
def test_a_host_sends_little_over_four_megabytes(page, site, api, plain_build, host):
    site.dist = plain_build
    if host == "compresses":
        compress(site)
    if host == "states no lengths":
        (probe := File(site, "probe")).stream(lambda: iter([probe.good.body]))
    page.goto(site.page(SCRIPT + ELEMENT))
    assert_it_answers(page, api)
    files = (site.dist / path.removeprefix("/ai/") for path in site.paths if "/assets/" in path)
    assert 3_500_000 < sum(file.stat().st_size for file in files) < 4_200_000


@pytest.mark.parametrize(
    "role", ["worker", "content", "pyodide", "wasm", "probe", "zipped", "agent"]
)
def test_each_fault_of_a_file_is_named_and_none_outlives_a_retry(page, site, api, role):
    if role == "wasm":
        compress(site, **{"Content-Security-Policy": "default-src 'self'"})
    if role == "pyodide":
        plain_script(site)
    file = File(site, role)
    first, *others = file.missing, file.index_page, file.broken_off, file.half_uploaded
    cause = first()
    page.goto(site.page(SCRIPT + ELEMENT))
    expect_error(page, f"{file.url} could not be loaded: {cause}")
    for fault in others:
        cause = fault()
        page.get_by_role("button", name="Try again").click()
        expect_error(page, f"{file.url} could not be loaded: {cause}")
    file.mend()
    retry(page)
    assert_it_answers(page, api)


def test_a_policy_on_the_workers_script_alone_only_costs_the_plain_script(page, site, api):
    worker = File(site, "worker")
    policy = {"Content-Security-Policy": "script-src 'self' 'wasm-unsafe-eval'"}
    site.overrides[worker.path] = Response(200, worker.good.body, worker.good.headers | policy)
    page.goto(site.page(SCRIPT + ELEMENT))
    assert_it_answers(page, api)
    assert File(site, "pyodide").path in site.paths


def test_a_download_that_breaks_once_is_repeated_unnoticed(page, site, api):
    def chunks():
        file.mend()
        yield file.half
        raise Drop

    (file := File(site, "agent")).stream(chunks)
    page.goto(site.page(SCRIPT + ELEMENT))
    assert_it_answers(page, api)
    assert site.paths.count(file.path) == 2


def test_when_the_tools_download_breaks_a_retry_finishes_the_turn(page, site, api):
    cause = (file := File(site, "tools")).broken_off()
    api.model.will(Call("platform"), Call("platform"), "It ran.")
    page.goto(site.page(SCRIPT + ELEMENT))
    ask(page, "Go")
    expect_error(page, f"{file.url} could not be loaded: {cause}")
    file.mend()
    retry(page)
    expect_answer(page, "It ran.")
    expect_result(page, "emscripten")


@pytest.mark.parametrize("role", ["worker", "content", "zipped"])
def test_a_download_that_stalls_is_named_and_a_retry_recovers(page, site, api, role):
    gate = (file := File(site, role)).stall()
    page.clock.install()
    page.add_init_script(NOTE_NEWS)
    page.goto(site.page(SCRIPT + ELEMENT), wait_until="domcontentloaded")
    gate.wait_until_reached()
    if role == "content":
        page.evaluate(
            "document.querySelector('patchbridge-agent').controller.refreshConversations()"
        )
    if role == "zipped":
        page.wait_for_function("url => news.at(-1) === url", arg=file.url)
    let_time_run_out(page)
    expect_error(page, f"{file.url} could not be loaded: nothing has arrived for 60 seconds")
    file.mend()
    retry(page)
    assert_it_answers(page, api)


def test_a_retry_does_not_join_a_stalled_download_that_is_still_open(page, site, api):
    gate = (file := File(site, "zipped")).stall()
    page.clock.install()
    page.add_init_script(NOTE_NEWS)
    page.goto(site.page(SCRIPT + ELEMENT))
    gate.wait_until_reached()
    page.wait_for_function("url => news.at(-1) === url", arg=file.url)
    # As another tab would, or a busy worker that takes a while to end.
    page.evaluate("async url => { window.held = await fetch(url) }", file.url)
    let_time_run_out(page)
    file.mend()
    retry(page)
    assert_it_answers(page, api)
    assert not gate.passed


def test_a_pack_that_stalls_in_a_turn_fails_it_and_a_retry_finishes_it(page, site, api):
    gate = (file := File(site, "validation")).stall()
    api.model.will(Call("platform"), Call("platform"), "It ran.")
    page.clock.install()
    page.goto(site.page(SCRIPT + ELEMENT))
    ask(page, "Go")
    gate.wait_until_reached()
    expect(page.locator("[part=status]")).to_have_text("Running a tool…")
    let_time_run_out(page)
    expect_error(page, f"{file.url} could not be loaded: nothing has arrived for 60 seconds")
    file.mend()
    retry(page)
    expect_answer(page, "It ran.")


def test_a_slow_download_that_keeps_delivering_is_not_timed_out(page, site, api):
    def chunks():
        for at, gate in enumerate(gates):
            gate.hold()
            yield file.good.body[at * 1000 : (at + 1) * 1000]
        yield file.good.body[len(gates) * 1000 :]

    gates = [Gate() for _ in range(4)]
    (file := File(site, "agent")).stream(chunks)
    page.clock.install()
    page.add_init_script(NOTE_NEWS)
    with page.expect_request_finished(lambda request: "/content-" in request.url):
        page.goto(site.page(SCRIPT + ELEMENT))
    for gate in gates[:-1]:
        page.evaluate("news.length = 0")
        gate.open()
        page.wait_for_function("news.length > 0")
        page.clock.fast_forward(PATIENCE_MS // 2)
    gates[-1].open()
    assert_it_answers(page, api)
    assert site.paths.count(file.path) == 1


def test_a_worker_that_never_gets_ready_is_given_up_and_a_retry_recovers(page, site, api):
    plain_script(site)
    file = File(site, "pyodide")
    hang = b'export function startPyodide() { console.log("hanging"); for (;;); }'
    site.overrides[file.path] = Response(200, hang, {"Content-Type": "text/javascript"})
    page.clock.install()
    page.add_init_script(NOTE_NEWS)
    with page.expect_console_message(lambda message: message.text == "hanging"):
        page.goto(site.page(SCRIPT + ELEMENT))
    page.wait_for_function("news.at(-1) === null")
    ask(page, "Are you there?")
    let_time_run_out(page)
    expect_error(page, "it was not ready 60 seconds after its files arrived")
    expect(page.get_by_role("textbox", name="Type a message")).to_have_value("Are you there?")
    file.mend()
    retry(page)
    assert_it_answers(page, api)

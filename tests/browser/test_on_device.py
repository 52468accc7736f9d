"""`[model] gguf`: the real wllama with a tiny real model, on a page with a strict policy."""

import shutil
from types import SimpleNamespace

import pytest
from playwright.sync_api import expect
from support.builds import REPOSITORY, build
from support.gguf import ENDLESS, INFORMED, PLAIN, TOO_LONG, tiny_gguf
from support.http import Drop, Gate, Response, serving, static_host
from support.manual import example
from support.site import Site
from support.static import record_requests
from support.widget import Widget, take_errors, watch_errors

MODEL = tiny_gguf("brings back the newest copy")
PIECE = 4 * 2**20
QUESTION = "How do I restore a deleted file?"
STRICT = (
    "default-src 'self'; script-src 'self' 'wasm-unsafe-eval'; "
    "require-trusted-types-for 'script'; trusted-types pywidget; "
)
PRIVATE_WEBKIT = """delete WebAssembly.Suspending;
const {put} = IDBObjectStore.prototype;
IDBObjectStore.prototype.put = function (value, key) {
  if (value instanceof Blob) throw new DOMException("No blobs.", "UnknownError");
  return put.call(this, value, key);
}"""
PAGE = """<script src="/ai/assets/patchbridge-agent.js"></script>
<main><h1>Docs</h1><patchbridge-agent></patchbridge-agent></main>"""


@pytest.fixture(scope="module")
def docs(tmp_path_factory):
    """A site with a search, which has the model among its own files."""
    project = tmp_path_factory.mktemp("docs")
    site = shutil.copytree(REPOSITORY / "examples/docs_site/site", project / "site")
    settings = 'page = false\n[search]\nsite = "site"\n' + example("on-device", "[model]")
    (project / "pywidget.toml").write_text(settings)
    (project / "models").mkdir()
    (project / "models/small.gguf").write_bytes(MODEL)
    build(project, site / "assistant")
    with static_host(site) as url:
        yield url


class ModelHost:
    """Another origin, which serves ranges. `faults` are for the next requests."""

    def __init__(self):
        self.faults, self.requests = [], []

    def __call__(self, request):
        self.requests.append(request)
        headers = {"Access-Control-Allow-Origin": "*", "ETag": '"1"'}
        if request.path != "/cdn":
            return Response(302, headers=headers | {"Location": "/cdn"})
        start = int(request.headers.get("range", "bytes=0-")[6:-1])
        status, body = (self.faults.pop(0) if self.faults else self.serve)(start)
        return Response(status, body, headers)

    def serve(self, start):
        return 206 if start else 200, MODEL[start:]

    @property
    def ranges(self):
        return [each.headers.get("range") for each in self.requests if each.path == "/cdn"]


@pytest.fixture(scope="module")
def remote_build(tmp_path_factory):
    project = tmp_path_factory.mktemp("remote")
    with serving(host := ModelHost()) as host.url:
        room = "context_tokens = 32768\nmax_output_tokens = 30000"
        (project / "pywidget.toml").write_text(f'[model]\ngguf = "{host.url}/tiny.gguf"\n{room}')
        yield build(project, project / "dist"), host


@pytest.fixture
def remote(remote_build, page):
    """No search, and the model at a URL."""
    dist, host = remote_build
    host.faults, host.requests = [], []
    with serving(site := Site(dist)) as site.url:
        policy = example("on-device", "worker-src", {"https://models.example.com": host.url})
        site.headers = {"Content-Security-Policy": STRICT + policy.strip()}

        def visit(before=""):
            """`before` runs first in the worker, to stand for another device."""
            [worker] = dist.glob("assets/runtime/worker-*")
            script = site.file(name := f"assets/runtime/{worker.name}")
            script.body = before.encode() + b";" + script.body
            site.overrides[f"/ai/{name}"] = script
            watch_errors(page).goto(site.page(PAGE, headers=site.headers))
            return Widget(page).until_idle()

        yield SimpleNamespace(site=site, host=host, visit=visit)
        assert take_errors(page) == []


def press(widget, name):
    widget.part("device-model").get_by_role("button", name=name).click()


def download(widget):
    press(widget, "Download")
    expect(widget.part("device-model")).to_contain_text("runs on this device")


def answers(widget):
    return widget.root.locator("[part~=text-block][part~=assistant-message]")


def test_a_visitor_declines_then_agrees_and_later_deletes_the_model(docs, context, page):
    requests = record_requests(context)

    def pieces():
        return [url for url in requests if "/runtime/model/" in url]

    # Over plain HTTP, which has neither the origin's file system nor `crypto.subtle`.
    url = docs.replace("127.0.0.1", "docs.test")
    page.goto(f"{url}/index.html")
    widget, offer = Widget(page), Widget(page).part("device-model")
    widget.ask("Move to a new computer")
    expect(offer).to_contain_text(f"It is a download of 12 MB from {url.removeprefix('http://')}")
    expect(widget.part("error")).to_be_hidden()
    press(widget, "Not now")
    widget.ask(QUESTION)
    expect(widget.part("search-results").last).to_contain_text("Restore a deleted file")
    expect(offer).not_to_contain_text("Not now")
    assert pieces() == []

    download(widget)
    expect(answers(widget)).to_have_text([INFORMED])
    expect(widget.part("looked-at")).to_contain_text("Restore a deleted file")
    expect(widget.part("search-results")).to_have_count(1)

    page.goto(f"{url}/settings.html")
    widget.until_idle().ask("Is it raining?")
    expect(answers(widget)).to_have_text([INFORMED, PLAIN])
    assert len(pieces()) == 4
    assert {each.removeprefix("blob:")[: len(url)] for each in requests} == {url}

    other = Widget(context.new_page())
    other.page.goto(f"{url}/index.html")
    press(other, "Delete 12 MB")
    expect(other.part("device-model")).to_contain_text("Download 12 MB")
    widget.ask(QUESTION)
    expect(offer).to_contain_text("Download 12 MB")
    expect(widget.part("search-results")).to_have_count(2)


def test_a_download_is_checked_and_goes_on_from_where_it_broke_off(remote, page):
    host, gate = remote.host, Gate()

    def stalls(start):
        yield MODEL[: PIECE + 100]
        gate.hold()

    def breaks(start):
        yield MODEL[start : start + 100]
        raise Drop

    host.faults = [
        lambda start: (200, stalls(start)),
        lambda start: (206, breaks(start)),
        lambda start: (206, b"x" + MODEL[start + 1 :]),
        lambda start: (404, b""),
        lambda start: (200, MODEL),
    ]
    widget = remote.visit()
    offer = widget.part("device-model")
    widget.ask("Hi")
    expect(offer).to_contain_text(f"12 MB from {host.url.removeprefix('http://')}")
    page.evaluate((REPOSITORY / "builder/web/node_modules/axe-core/axe.min.js").read_text("utf-8"))
    assert page.evaluate("axe.run('main', {preload: false}).then(r => r.violations)") == []
    assert host.requests == []
    press(widget, "Download 12 MB")
    bar = offer.get_by_role("progressbar")
    engine = int(bar.get_attribute("max")) - len(MODEL)
    # The last 100 bytes count only once the piece before them is kept.
    expect(bar).to_have_attribute("value", str(engine + PIECE + 100))
    press(widget, "Pause")
    assert host.requests[-1].hung_up.wait(30)
    gate.open()

    widget.reload()
    for problem in (
        "could not be downloaded",
        "not the model that this site",
        "status 404",
    ):
        press(widget, "Download the last 5 MB")
        expect(offer.get_by_role("alert")).to_contain_text(problem)
    download(widget)
    widget.ask("Hi")
    expect(answers(widget)).to_have_text([PLAIN])
    assert host.ranges == [None, *[f"bytes={PIECE}-"] * 4]
    assert not any("referer" in each.headers for each in host.requests)


def test_stop_ends_the_engine_and_the_next_question_is_answered(remote, page):
    widget, gate = remote.visit(), Gate()
    download(widget)
    [script] = remote.site.dist.glob("assets/runtime/wllama-*")
    remote.site.overrides[f"/ai/assets/runtime/{script.name}"] = lambda _: gate.hold()
    widget.send("Hi")
    gate.wait_until_reached()
    widget.until_turn_ends(widget.button("Stop").click)
    gate.open()

    with page.expect_worker() as engine:
        widget.send(ENDLESS)
    expect(widget.messages).to_contain_text("la la la")
    with engine.value.expect_event("close"):
        widget.button("Stop").click()
    widget.until_idle().button("New chat").click()
    widget.ask(TOO_LONG)
    expect(widget.part("error")).to_contain_text("CONTEXT_WINDOW_EXCEEDED")
    widget.button("New chat").click()
    widget.ask("Hi")
    expect(answers(widget)).to_have_text([PLAIN])


def test_a_browser_like_safari_gets_the_other_engine_from_the_site(remote, context):
    requests = record_requests(context)
    widget = remote.visit(PRIVATE_WEBKIT)
    widget.ask("Hi")
    download(widget)
    expect(answers(widget)).to_have_text([PLAIN])
    assert sum("/runtime/model/" in path for path in remote.site.paths) == 2
    hosts = (remote.site.url, remote.host.url)
    assert [url for url in requests if not url.removeprefix("blob:").startswith(hosts)] == []


@pytest.mark.parametrize(
    ("setting", "words"),
    [
        ("Object.defineProperty(navigator, 'deviceMemory', {value: 0.5})", "too little memory"),
        ("navigator.storage.estimate = async () => ({quota: 9e6, usage: 0})", "not enough room"),
    ],
)
def test_a_device_that_is_too_small_is_told_before_any_download(remote, setting, words):
    widget = remote.visit(setting)
    widget.ask("Hi")
    expect(widget.part("device-model").get_by_role("alert")).to_contain_text(words)
    expect(widget.part("device-model").get_by_role("button")).to_have_text(["Close"])
    assert remote.host.requests == []


def test_an_engine_that_cannot_start_says_why_each_time(remote):
    remote.site.headers["Content-Security-Policy"] = f"{STRICT}connect-src 'self' {remote.host.url}"
    widget = remote.visit()
    download(widget)
    widget.ask("Hi")
    alert = widget.part("device-model").get_by_role("alert")
    expect(alert).to_contain_text("blob: in worker-src")
    widget.until_turn_ends(lambda: press(widget, "Try again"))
    expect(alert).to_contain_text("The model could not start.")

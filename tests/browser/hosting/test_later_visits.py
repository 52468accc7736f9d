"""A later visit starts from what the first has kept in Cache Storage."""

import gzip

import pytest
from playwright.sync_api import expect
from support.builds import pack, unpacked
from support.hosting import ELEMENT, SCRIPT, assert_a_tool_runs, assert_it_answers
from support.http import Response

CACHE = "pywidget-start-v1"
POLICY = {"Content-Security-Policy": "script-src 'self' 'wasm-unsafe-eval'"}

KEPT = f"""async () => {{
  const keys = await caches.has("{CACHE}") ? await (await caches.open("{CACHE}")).keys() : [];
  return keys.map(({{ url }}) => url);
}}"""
DAMAGE = f"""async ([url, how]) => {{
  const cache = await caches.open("{CACHE}");
  const kept = await cache.match(url);
  const bytes = new Uint8Array(await kept.arrayBuffer());
  const body = how === "cut" ? bytes.subarray(0, bytes.length / 2) : bytes.fill(1, 0, 8);
  const headers = {{ ...Object.fromEntries(kept.headers), Damaged: "yes" }};
  await cache.put(url, new Response(body, {{ headers }}));
}}"""
IS_MENDED = "async url => !(await caches.match(url)).headers.has('Damaged')"


@pytest.fixture
def url(site):
    # So that the host is asked for whatever was not kept.
    site.headers["Cache-Control"] = "no-store"
    return site.page(SCRIPT + ELEMENT)


def until(page, script, argument=None, holds=bool):
    """`wait_for_function` takes a promise for true."""
    while not holds(result := page.evaluate(script, argument)):
        page.evaluate("new Promise(requestAnimationFrame)")
    return result


def kept(page):
    """By name, once both are there."""
    urls = until(page, KEPT, holds=lambda urls: any(url.endswith("/snapshot") for url in urls))
    return {url.rpartition("/")[2]: url for url in urls}


def file_of(site, role):
    [file] = site.dist.glob(f"assets/runtime/{role}-*")
    return file, f"/ai/assets/runtime/{file.name}"


def start_afresh(page, url):
    page.evaluate("localStorage.clear()")
    page.goto(url)


def test_a_later_visit_neither_fetches_the_webassembly_nor_imports_the_agent(page, site, api, url):
    page.goto(url)
    assert_it_answers(page, api)
    assert list(kept(page)) == ["wasm", "snapshot"]
    file, path = file_of(site, "agent")
    module = pack(site.dist, "agent")["pywidget/hosts/browser/agent_worker.pyc"]
    without = unpacked(file.read_bytes()).replace(module, bytes(len(module)))
    site.overrides[path] = Response(200, gzip.compress(without, 1))
    site.paths.clear()
    for _ in range(2):
        start_afresh(page, url)
        # Checking its arguments loads an extension module.
        assert_a_tool_runs(page, api)
    assert file_of(site, "zipped")[1] not in site.paths


@pytest.mark.parametrize("how", ["cut", "overwritten"])
def test_what_is_damaged_is_made_again(page, api, url, how):
    page.goto(url)
    for each in (urls := kept(page)).values():
        page.evaluate(DAMAGE, [each, how])
    start_afresh(page, url)
    assert_it_answers(page, api)
    for each in urls.values():
        until(page, IS_MENDED, each)


def test_what_another_build_has_kept_is_removed(page, site, url):
    page.goto(site.page(""))
    page.evaluate(f"caches.open('{CACHE}').then(cache => cache.put('/old/wasm', new Response()))")
    page.goto(url)
    assert sorted(kept(page).values()) == sorted(page.evaluate(KEPT))


def test_a_crash_empties_the_cache(page, url):
    page.goto(url)
    kept(page)
    [worker] = page.workers
    # Python cannot go on after an error that passes through its own stack.
    worker.evaluate("crypto.getRandomValues = () => { throw new RangeError('Out of stack.') }; 0")
    page.get_by_role("textbox", name="Type a message").fill("Hi")
    page.keyboard.press("Enter")
    expect(page.locator("[part=error]")).to_contain_text("Python stopped")
    until(page, KEPT, holds=lambda urls: not urls)


@pytest.mark.parametrize("role", ["probe", "worker"])
def test_under_a_policy_nothing_from_the_cache_runs(page, site, api, url, role):
    page.goto(url)
    kept(page)
    _, path = file_of(site, role)
    site.overrides[path] = response = site.file(path.removeprefix("/ai/"))
    response.headers.update(POLICY)
    site.paths.clear()
    start_afresh(page, url)
    assert_it_answers(page, api)
    assert file_of(site, "zipped")[1] in site.paths

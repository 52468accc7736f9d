"""What a Python tool can take, call and show, and what becomes of one that goes wrong."""

import json
import re
import shutil

import pytest
from playwright.sync_api import expect
from support import depot
from support.builds import REPOSITORY, build, pack
from support.http import Drop, Gate, Response, serving
from support.model import Call
from support.site import Site
from support.static import ask

WIDGET = """<script src="/ai/assets/patchbridge-agent.js"></script>
<patchbridge-agent model-url="%s" style="height: 95vh"></patchbridge-agent>"""

TWO_CONTROLLERS = """async ([url, limits]) => {
  const make = (name, more) => PatchBridgeAgent.createAgentController({
    provider: {url, model: "m"},
    storageKey: name,
    transport: {request: (to, init) => {
      const login = to.startsWith(url) ? {} : {"X-Login": name};
      return fetch(to, {...init, headers: {...init.headers, ...login}});
    }},
    ...more,
  });
  const first = make("first");
  window.second = make("second", {toolRegistry: first.getToolRegistry(), runtime: {limits}});
  await second.initialize();
}"""


@pytest.fixture(scope="module")
def storefront_build(tmp_path_factory):
    folder = tmp_path_factory.mktemp("storefront")
    project = shutil.copytree(REPOSITORY / "tests/projects/storefront", folder / "project")
    return build(project, folder / "dist")


@pytest.fixture
def shop(storefront_build):
    with serving(shop := Site(storefront_build)) as shop.url:
        yield shop


def told(model, count):
    return [message["content"] for message in model.requests[-1].json["messages"][-count:]]


def results(page, model, *calls):
    model.will(list(calls), answer := f"Answer {len(model.requests)}.")
    ask(page, "Go")
    expect(page.locator("[part=messages]").get_by_text(answer)).to_be_visible()
    expect(page.locator("patchbridge-agent [part=status]")).to_be_hidden()
    return told(model, len(calls))


def downloaded(page, name):
    with page.expect_download() as download:
        page.get_by_role("button", name=f"Download {name}").click()
    assert download.value.suggested_filename == name
    return download.value.path().read_bytes()


def test_a_first_message_does_not_wait_for_packages_and_typed_values_cross_whole(page, shop, model):
    gate = Gate()
    [pack] = (shop.dist / "assets/runtime").glob("requirements-*")
    shop.overrides[f"/ai/assets/runtime/{pack.name}"] = lambda _: gate.hold()
    page.goto(shop.page(WIDGET % model.url))
    model.will("Hello.")
    ask(page, "Hi")
    expect(page.locator("[part=messages]").get_by_text("Hello.")).to_be_visible()
    gate.wait_until_reached()
    gate.open()
    order = {"lines": [{"sku": 2**53 + 1, "count": 2}], "due": "2026-03-01", "speed": "fast"}
    typed, refused = results(
        page,
        model,
        Call("typed", {"order": order}),
        Call("typed", {"order": {"lines": [{"sku": 1, "count": 0}], "due": None}}),
    )
    assert json.loads(typed) == [
        "Order(lines=[Line(sku=9007199254740993, count=2)], due=datetime.date(2026, 3, 1), "
        "speed=<Speed.FAST: 'fast'>)",
        order,
    ]
    assert "arguments.order.lines[0].count: 0 is less than or equal to" in refused


def test_limits_hold_and_an_interrupted_tool_is_an_error_result(page, shop, model):
    page.goto(shop.page(WIDGET % model.url))
    assert depot.unexpected(results(page, model, *depot.model_calls())) == []


def test_pydantic_alone_brings_no_time_zones(storefront_build):
    assert [name for name in pack(storefront_build, "requirements") if "tzdata" in name] == []


def test_a_write_that_the_site_does_not_answer_ends_the_turn(page, shop, model):
    def drop(_):
        raise Drop

    shop.overrides |= {"/proxy": Response(502), "/dropped": drop}
    page.goto(shop.page(WIDGET % model.url))
    approve = page.get_by_role("button", name="Approve")
    for number, url in enumerate(["/proxy", "/dropped"], 1):
        model.will(Call("refund", {"url": url}))
        ask(page, "Refund")
        approve.click()
        cards = page.locator("[part~=tool-result-block]", has_text="Outcome unknown")
        expect(cards).to_have_count(number)
        expect(page.locator("[part=error]")).to_contain_text(f"The site did not answer POST {url}")
        assert len(model.requests) == number
    other_origin = model.url
    model.will(Call("refund", {"url": other_origin}), "It was refused.")
    ask(page, "Refund")
    approve.click()
    expect(page.locator("[part=messages]").get_by_text("It was refused.")).to_be_visible()
    assert "so it was not sent" in told(model, 1)[0]


def test_the_visitor_sees_what_a_tool_shows_and_the_model_only_a_description(page, shop, model):
    page.goto(shop.page(WIDGET % model.url))
    [said] = results(page, model, Call("report"))
    assert "the table orders.csv, 300 rows" in said
    assert len(said) < 600
    shown = page.locator("[part=tool-output]")
    expect(shown.get_by_role("row")).to_have_count(51)
    expect(shown.get_by_role("row").nth(1)).to_have_text("9007199254740993=1+<b>1</b>")
    expect(shown.first).to_contain_text("1–50 of 300")
    expect(shown.get_by_role("img", name="A chart")).to_have_js_property("naturalWidth", 30)
    lines = downloaded(page, "orders.csv").decode("utf-8-sig").splitlines()
    assert (len(lines), lines[1]) == (301, '9007199254740993,"\'=1+<b>1</b>"')
    assert downloaded(page, "raw.bin") == bytes(range(256))
    page.reload()
    expect(shown.get_by_role("row")).to_have_count(51)
    expect(shown.get_by_role("img", name="A chart")).to_have_js_property("naturalWidth", 30)
    assert downloaded(page, "raw.bin") == bytes(range(256))


def test_a_full_disk_is_said_and_costs_the_file_but_not_the_text(page, shop, model):
    page.goto(shop.page(WIDGET % model.url))
    quota = {"origin": shop.url, "quotaSize": 2_000_000}
    page.context.new_cdp_session(page).send("Storage.overrideQuotaForOrigin", quota)
    results(page, model, Call("noise", {"size": 5_000_000}))
    expect(page.get_by_text("Download it before you leave")).to_be_visible()
    expect(page.get_by_text("This browser's storage is full")).to_be_visible()
    assert len(downloaded(page, "noise.bin")) == 5_000_000
    page.reload()
    expect(page.locator("[part~=text-block]")).to_have_text(["Go", "Answer 0."])
    page.get_by_role("button", name="Download noise.bin").click()
    expect(page.get_by_text("This file was not saved")).to_be_visible()


def test_a_tool_calls_only_its_site_and_with_the_login_of_whoever_called(page, shop, model):
    seen, elsewhere = [], []

    def note(request):
        seen.append(request)
        return Response(200, "库存".encode())

    with serving(lambda request: elsewhere.append(request) or Response(200)) as other:
        shop.overrides["/orders"] = note
        shop.overrides["/moved"] = Response(302, b"", {"Location": "/orders"})
        shop.overrides["/away"] = Response(302, b"", {"Location": other})
        page.context.add_cookies([{"name": "session", "value": "s1", "url": shop.url}])
        page.goto(shop.page('<script src="/ai/assets/patchbridge-agent.js"></script>'))
        page.evaluate(TWO_CONTROLLERS, [model.url, {}])
        foreign = [other, other.removeprefix("http:"), other.replace("http://", "/\\")]
        calls = [Call("call_site", {"url": url}) for url in ["/moved", "/gone", "/away", *foreign]]
        model.will([Call("call_site", {"url": "/orders", "note": "é"}), *calls], "Done.")
        page.evaluate("second.sendMessage('Go')")
    posted, moved, gone, away, *refused = told(model, 7)
    assert (posted, moved, seen[0].json) == ("库存", "库存", {"note": "é"})
    for request in seen:
        sent = [request.headers[name] for name in ("x-login", "x-tool", "cookie")]
        assert sent == ["second", "mine", "session=s1"]
    assert gone.startswith("Error: GET /gone answered 404.")
    assert away.startswith("Error: The request failed")
    assert ["is not on this site" in each for each in refused] == [True] * 3
    assert elsewhere == []


def test_a_busy_tool_shows_its_progress_and_can_still_be_stopped(page, shop, model):
    page.goto(shop.page(WIDGET % model.url))
    model.will(Call("count_for_ever"))
    ask(page, "Count")
    bar = page.get_by_role("progressbar", name="Counting <i>sheep</i>")
    expect(bar).to_have_js_property("value", 0.25)
    page.get_by_role("button", name="Stop").click()
    expect(bar).to_be_hidden()


def test_a_conversation_survives_the_deadline_a_crash_and_a_lack_of_memory(page, shop, model):
    shop.overrides["/ping"] = Response(200, b"pong")
    page.goto(shop.page(WIDGET % model.url))
    ping = Call("call_site", {"url": "/ping"})
    failures = results(page, model, Call("abort"), Call("leave"))
    *failures, pong = *failures, *results(page, model, Call("hoard"), ping)
    assert failures[0].startswith("Error: abort failed: Python stopped")
    assert failures[1].startswith("Error: leave failed: Python stopped")
    assert "ran out of memory" in failures[2]
    assert pong == "pong"

    page.evaluate(TWO_CONTROLLERS, [model.url, {"maxDurationMs": 3000}])
    model.will(Call("count_for_ever"))
    page.evaluate("second.sendMessage('Count')")
    assert page.evaluate("second.getState().error.code") == "AGENT_EXECUTION_TIMEOUT"
    assert page.evaluate("second.getState().toolRuns[0].progress.fraction") == 0.25
    assert results(page, model, Call("call_site", {"url": "/ping"})) == ["pong"]
    assert "Answer 0." in [message["content"] for message in model.requests[-1].json["messages"]]


def test_a_call_by_the_host_reaches_the_endpoints_origin_and_has_no_card(page, shop):
    def api(request):
        allowed = {"Access-Control-Allow-Origin": "*", "Access-Control-Allow-Headers": "*"}
        return Response(200, request.path.encode(), allowed)

    with serving(api) as origin:
        page.goto(shop.page('<script src="/ai/assets/patchbridge-agent.js"></script>'))
        fetched, shown = page.evaluate(
            """async (origin) => {
              const options = {endpoint: `${origin}/ai`, toolClient: {list: async () => []}};
              const controller = PatchBridgeAgent.createAgentController(options);
              const tools = await controller.getToolRegistry().refresh();
              const context = {traceId: "t", conversationId: null, toolCallId: "c"};
              const call = async (name, args) => (await tools.invoke(name, args, context)).content;
              return [await call("call_site", {url: `${origin}/orders`}), await call("report", {})];
            }""",
            origin,
        )
    rows, image, _ = json.loads(shown)
    assert (fetched, len(rows)) == ("/orders", 300)
    assert "cannot be shown to the user" in image


INVOKER = """async () => {
  const provider = {url: "/unused", model: "m"};
  window.invoker = async (storageKey) => {
    const controller = PatchBridgeAgent.createAgentController({provider, storageKey});
    const tools = await controller.getToolRegistry().refresh();
    const context = {traceId: "t", conversationId: null, toolCallId: "c"};
    return (name, args, signal) =>
      tools.invoke(name, args, {...context}, signal).then(r => r.content, e => e.code);
  };
  [window.mine, window.other] = [await invoker("mine"), await invoker("other")];
}"""


@pytest.fixture
def host(page, shop):
    page.goto(shop.page('<script src="/ai/assets/patchbridge-agent.js"></script>'))
    page.evaluate(INVOKER)
    return page


def test_read_only_calls_overlap_and_each_has_its_own_card(page, shop, model):
    page.goto(shop.page(WIDGET % model.url))
    said = results(page, model, *(Call("meet", {"name": name}) for name in "abcde"))
    assert [re.search(r"the file (\w)", each)[1] for each in said] == list("abcde")
    offers = page.locator("[part=tool-output]")
    expect(offers).to_have_text([f"Download {name}" for name in "abcde"])
    assert downloaded(page, "d") == b"d"


def test_a_crash_spares_the_calls_that_were_started_with_it(host, shop):
    shop.overrides["/ping"] = Response(200, b"pong")
    both = "Promise.all([mine('abort', {}), mine('call_site', {url: '/ping'})])"
    assert host.evaluate(both) == ["WORKER_STOPPED", "pong"]


@pytest.mark.parametrize(
    "start",
    [
        "stopped = mine('meet', {name: 'a'}, signal); slow = mine('call_site', {url: '/slow'})",
        "slow = mine('call_site', {url: '/slow'}); stopped = other('count_for_ever', {}, signal)",
    ],
)
def test_stopping_one_call_lets_another_finish(host, shop, start):
    gate = Gate()
    shop.overrides["/slow"] = lambda _: gate.hold() or Response(200, b"done")
    host.evaluate(f"() => {{ stopper = new AbortController(); signal = stopper.signal; {start} }}")
    gate.wait_until_reached()
    host.evaluate("stopper.abort({code: 'STOPPED'})")
    gate.open()
    assert host.evaluate("Promise.all([stopped, slow])") == ["STOPPED", "done"]

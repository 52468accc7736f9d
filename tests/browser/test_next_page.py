"""A visitor follows a link: the next page has the conversation at once, and its answer goes on."""

import json
import shutil

import pytest
from playwright.sync_api import expect
from support.http import TIMEOUT_SECONDS, Gate, json_response
from support.model import Call, Think
from support.widget import Widget, tag

SCRIPT = '<script src="/ai/assets/patchbridge-agent.js"></script>'
STATE = "document.querySelector('patchbridge-agent').controller.getState()"
WATCH = """<script>
addEventListener("pageshow", event => window.restored = event.persisted);
(function watch() {
  const root = document.querySelector("patchbridge-agent")?.shadowRoot;
  window.wasEmpty ||= Boolean(root?.querySelector("[part=welcome]"));
  requestAnimationFrame(watch);
})();
</script>"""
TOOL = """<script>document.querySelector("patchbridge-agent").registerTool({
  name: "ship", description: "Ships.", inputSchema: {type: "object"},
  annotations: {requireConfirmation: false}, execute: () => localStorage.shipped = "yes",
})</script>"""


class Tour:
    """Pages that all have the widget, and a link to the next."""

    def __init__(self, page, site, model, attributes):
        self.page, self.site, self.model, self._attributes = page, site, model, attributes
        self.widget = Widget(page)
        self._python = None
        [worker] = site.dist.glob("assets/runtime/worker-*")
        site.headers = {"Cache-Control": "no-store"}
        site.overrides[f"/ai/assets/runtime/{worker.name}"] = self._hold_python

    def begin(self, after="", **attributes):
        element = tag(**self._attributes | attributes)
        for number in range(4):
            link = f'<a href="/{number + 1}">Next</a> <a href="/bare">Bare</a>'
            self.site.page(f"{WATCH}{SCRIPT}{link}{element}{after}", f"/{number}")
        self.site.page(f'<a href="/3">Next</a>{WATCH}', "/bare")
        self.page.goto(f"{self.site.url}/0")
        return self.widget.until_idle()

    def follow(self, link="Next", *, without_python=False):
        held, self._python = self._python, Gate() if without_python else None
        with self.page.expect_navigation():
            self.page.get_by_role("link", name=link).click()
        # Chrome lets a request for a file wait behind an earlier one for the same file.
        if held:
            held.open()

    def let_python_start(self):
        self._python.open()

    def go_back(self):
        self.page.go_back(wait_until="commit")
        self.page.wait_for_function("window.restored !== undefined")
        reasons = "JSON.stringify(performance.getEntriesByType('navigation')[0].notRestoredReasons)"
        assert self.page.evaluate("restored"), self.page.evaluate(reasons)

    def begin_an_answer(self, *rest, then=()):
        self.model.will(["So far", gate := Gate(), *rest], *then)
        self.widget.send("Tell me")
        expect(self.widget.part("streaming-message")).to_have_text("So far")
        self.until_stored()
        return gate

    def until_stored(self):
        self.page.wait_for_function(f"{STATE}.conversation")

    def until_taken_up(self):
        """Stop and the answer so far are on screen before Python has the turn."""
        self.page.wait_for_function(f"{STATE}.streamingAssistant")

    def expect_one_answer(self, text, requests=1):
        widget = self.widget
        for look in (widget.until_idle, widget.reload):
            expect(widget.texts).to_have_text(["Tell me", text])
            look()
            expect(widget.texts).to_have_text(["Tell me", text])
            expect(widget.part("versions")).to_have_count(0)
            expect(widget.button("Continue")).to_be_hidden()
            expect(widget.part("error")).to_be_hidden()
        assert len(self.model.requests) == requests

    def expect_a_hang_up(self):
        assert self.model.requests[-1].hung_up.wait(TIMEOUT_SECONDS / 2)

    def _hold_python(self, _):
        if self._python:
            self._python.hold()


@pytest.fixture
def tour(page, site, model):
    return Tour(page, site, model, {"model_url": model.url, "model": "small"})


@pytest.fixture
def server_tour(page, site, api):
    return Tour(page, site, api.model, {"endpoint": "/ai"})


@pytest.fixture(params=["tour", "server_tour"])
def any_tour(request):
    return request.getfixturevalue(request.param)


def test_each_next_page_shows_the_conversation_before_python_is_up(tour):
    tour.model.will("Line\n\n" * 60 + "The **end**", "Again")
    widget = tour.begin()
    widget.ask("Tell me")
    for _ in range(2):
        tour.follow(without_python=True)
        expect(widget.root.locator("strong")).to_be_in_viewport()
        expect(widget.part("status")).to_be_visible()
    shown = widget.root.locator("strong").element_handle()
    widget.button("Regenerate").click()
    widget.send("And more")
    tour.let_python_start()
    expect(widget.texts.last).to_have_text("Again")
    expect(widget.texts).to_have_count(4)
    assert shown.evaluate("element => element.isConnected"), "it was drawn again"
    assert not tour.page.evaluate("wasEmpty")


def test_a_click_before_python_is_up_takes_effect_once_it_is(tour):
    tour.model.will("First", "Second")
    (widget := tour.begin()).ask("Tell me")
    tour.follow(without_python=True)
    widget.button("Regenerate").click()
    tour.let_python_start()
    expect(widget.texts).to_have_text(["Tell me", "Second"])


def test_a_server_that_names_nobody_gets_no_still_and_no_empty_screen(server_tour):
    server_tour.model.will("My secret")
    widget = server_tour.begin()
    widget.ask("Tell me")
    server_tour.follow("Bare")
    assert "secret" not in server_tour.page.evaluate("JSON.stringify(sessionStorage)")
    server_tour.follow()
    expect(widget.texts).to_have_text(["Tell me", "My secret"])
    assert not server_tour.page.evaluate("wasEmpty")


def test_a_first_visit_and_a_new_chat_show_the_welcome_at_once(tour):
    tour.model.will("Hello")
    widget = tour.begin()
    tour.follow(without_python=True)
    expect(widget.part("welcome")).to_be_visible()
    tour.let_python_start()
    widget.ask("Tell me")
    tour.follow(without_python=True)
    expect(widget.texts).to_have_count(2)
    widget.part("new-conversation-button").click()
    expect(widget.part("welcome")).to_be_visible()
    tour.let_python_start()
    expect(widget.until_idle().texts).to_have_count(0)


def test_each_tab_keeps_its_own_conversation(tour):
    tour.model.will("First", "Second")
    tour.begin().ask("One")
    other = Widget(tour.page.context.new_page())
    other.page.goto(tour.page.url)
    other.until_idle().part("new-conversation-button").click()
    other.ask("Two")
    tour.follow()
    expect(tour.widget.until_idle().texts).to_have_text(["One", "First"])


def test_a_rebuild_keeps_the_conversation_that_was_opened_since_the_link(tour):
    tour.model.will("First", "Second")
    (widget := tour.begin()).ask("One")
    tour.follow()
    widget.until_idle().part("new-conversation-button").click()
    widget.ask("Two")
    widget.set("instructions", "Be brief.")
    expect(widget.until_idle().texts).to_have_text(["Two", "Second"])


def test_stop_ends_the_request_even_if_python_hangs(tour):
    widget = tour.begin()
    tour.begin_an_answer()
    tour.page.workers[0].evaluate("void setTimeout(() => { for (;;); })")
    widget.button("Stop").click()
    tour.expect_a_hang_up()


def test_what_is_erased_is_not_on_the_next_page(tour):
    tour.model.will("My secret")
    widget = tour.begin()
    widget.ask("Tell me")
    widget.evaluate("element => element.controller.eraseLocalData()")
    tour.follow(without_python=True)
    expect(widget.part("welcome")).to_be_visible()
    assert "secret" not in tour.page.evaluate("JSON.stringify(sessionStorage)")
    tour.let_python_start()


def test_an_answer_goes_on_through_two_links(any_tour):
    widget = any_tour.begin()
    first = any_tour.begin_an_answer(", more", second := Gate(), ", and the end")
    any_tour.follow()
    first.open()
    expect(widget.part("streaming-message")).to_have_text("So far, more")
    any_tour.follow()
    expect(widget.button("Stop")).to_be_visible()
    widget.until_turn_ends(second.open)
    any_tour.expect_one_answer("So far, more, and the end")


def test_an_answer_that_ends_between_pages_is_whole(tour):
    tour.begin()
    gate = tour.begin_an_answer(", and the end")
    tour.follow(without_python=True)
    expect(tour.widget.part("streaming-message")).to_have_text("So far")
    tour.follow("Bare")
    gate.open()
    tour.follow()
    tour.expect_one_answer("So far, and the end")


def test_an_answer_of_which_nothing_has_come_goes_on(any_tour):
    widget = any_tour.begin()
    any_tour.model.will([gate := Gate(), Think("Hm"), "All of it"])
    widget.send("Tell me")
    gate.wait_until_reached()
    any_tour.until_stored()
    any_tour.follow()
    gate.open()
    any_tour.expect_one_answer("All of it")


@pytest.mark.parametrize("link", ["Next", "Bare"])
@pytest.mark.parametrize("ends_there", [False, True])
def test_back_comes_from_the_cache_and_has_the_whole_answer(any_tour, link, ends_there):
    widget = any_tour.begin()
    gate = any_tour.begin_an_answer(", and the end")
    any_tour.follow(link)
    if link == "Next":
        expect(widget.button("Stop")).to_be_visible()
    if ends_there:
        widget.until_turn_ends(gate.open) if link == "Next" else gate.open()
    any_tour.go_back()
    gate.open()
    any_tour.expect_one_answer("So far, and the end")


def test_a_closed_popup_finishes_its_answer_on_the_next_page(tour):
    widget = tour.begin(mode="popup", open="")
    gate = tour.begin_an_answer(", and the end")
    tour.site.page(SCRIPT + tag(mode="popup", model_url=tour.model.url, model="small"), "/1")
    widget.part("close-button").click()
    tour.follow()
    widget.until_turn_ends(gate.open)
    widget.part("launcher").click()
    tour.expect_one_answer("So far, and the end")


def test_the_turn_goes_on_with_a_servers_tool(server_tour, api):
    api.add_tool("count", lambda: "42", readOnlyHint=True)
    widget = server_tour.begin()
    gate = server_tour.begin_an_answer(Call("count"), then=["It is 42."])
    server_tour.follow()
    gate.open()
    expect(widget.texts).to_have_text(["Tell me", "So far", "It is 42."])
    assert len(api.model.requests) == 2
    assert "42" in json.dumps(api.model.requests[-1].json["request"]["messages"][-1])


def test_a_call_meant_for_the_last_page_does_not_run(tour):
    widget = tour.begin(after=TOOL)
    gate = tour.begin_an_answer(Call("ship"))
    tour.follow()
    expect(widget.button("Stop")).to_be_visible()
    widget.until_turn_ends(gate.open)
    expect(widget.part("tool-result-block")).to_contain_text("never ran")
    expect(widget.button("Continue")).to_be_visible()
    tour.go_back()
    expect(widget.part("tool-result-block")).to_contain_text("never ran")
    assert tour.page.evaluate("localStorage.shipped") is None


def test_stop_on_the_next_page_ends_the_request(any_tour):
    widget = any_tour.begin()
    any_tour.begin_an_answer()
    any_tour.follow()
    any_tour.until_taken_up()
    expect(widget.part("streaming-message")).to_have_text("So far")
    widget.until_turn_ends(widget.button("Stop").click)
    any_tour.expect_a_hang_up()
    expect(widget.texts).to_have_text(["Tell me", "So far"])
    any_tour.follow()
    expect(widget.until_idle().button("Continue")).to_be_visible()


def test_stop_before_python_is_up_ends_the_request_and_gives_back_what_was_sent(tour):
    widget = tour.begin()
    tour.begin_an_answer()
    tour.follow(without_python=True)
    expect(widget.button("Stop")).to_be_visible()
    widget.input.fill("And more")
    widget.input.press("Enter")
    expect(widget.part("user-message").last).to_have_text("And more")
    widget.button("Stop").click()
    tour.expect_a_hang_up()
    expect(widget.input).to_have_value("And more")
    tour.let_python_start()
    expect(widget.until_idle().button("Continue")).to_be_visible()
    assert len(tour.model.requests) == 1


def test_a_message_sent_before_python_is_up_follows_the_answer(tour):
    widget = tour.begin()
    gate = tour.begin_an_answer(", and the end", then=["Again"])
    tour.follow(without_python=True)
    expect(widget.button("Stop")).to_be_visible()
    widget.input.fill("And more")
    widget.input.press("Enter")
    tour.let_python_start()
    expect(widget.part("queued-message")).to_contain_text("And more")
    gate.open()
    expect(widget.texts).to_have_text(["Tell me", "So far, and the end", "And more", "Again"])
    assert len(tour.model.requests) == 2


def wait_with_a_write(tour, *then):
    counting = TOOL.replace("false", "true").replace(
        '= "yes"', '= (localStorage.shipped ?? "") + 1'
    )
    widget = tour.begin(after=counting)
    tour.model.will(Call("ship"), *then)
    widget.send("Ship it")
    expect(widget.button("Approve")).to_be_visible()
    tour.until_stored()
    tour.follow()
    expect(widget.until_idle().button("Continue")).to_be_visible()
    return widget


def test_a_call_can_be_approved_after_back(any_tour):
    widget = wait_with_a_write(any_tour, "Shipped.")
    any_tour.go_back()
    widget.until_turn_ends(widget.button("Approve").click)
    expect(widget.texts.last).to_have_text("Shipped.")
    assert any_tour.page.evaluate("localStorage.shipped") == "1"


def test_back_does_not_offer_a_write_that_the_next_page_has_made(any_tour):
    widget = wait_with_a_write(any_tour, Call("ship"), "Shipped.")
    widget.button("Continue").click()
    widget.until_turn_ends(widget.button("Approve").click)
    any_tour.go_back()
    for look in (widget.until_idle, widget.reload):
        expect(widget.texts.last).to_have_text("Shipped.")
        expect(widget.button("Approve")).to_be_hidden()
        look()
    expect(widget.texts.last).to_have_text("Shipped.")
    assert any_tour.page.evaluate("localStorage.shipped") == "1"


@pytest.mark.parametrize("ending", ["reload", "close"])
def test_a_reload_and_closing_the_tab_end_the_request(tour, ending):
    tour.begin()
    tour.begin_an_answer()
    tour.page.close(run_before_unload=True) if ending == "close" else tour.page.reload()
    tour.expect_a_hang_up()


def test_a_new_chat_before_python_is_up_ends_the_request(tour):
    widget = tour.begin()
    tour.begin_an_answer()
    tour.follow(without_python=True)
    expect(widget.part("streaming-message")).to_have_text("So far")
    widget.part("new-conversation-button").click()
    tour.let_python_start()
    tour.expect_a_hang_up()
    expect(widget.until_idle().texts).to_have_count(0)


def test_a_new_build_ends_the_request_and_offers_to_continue(tour, tmp_path):
    widget = tour.begin()
    tour.begin_an_answer()
    shutil.copytree(tour.site.dist, new := tmp_path / "next")
    [pack] = new.glob("assets/runtime/agent-*")
    pack.rename(pack.with_name(name := "agent-0123456789abcdef.pack"))
    entry = new / "assets/patchbridge-agent.js"
    entry.write_bytes(entry.read_bytes().replace(pack.name.encode(), name.encode()))
    tour.site.dist = new
    tour.follow()
    tour.expect_a_hang_up()
    expect(widget.until_idle().button("Continue")).to_be_visible()


def test_a_tab_opened_from_this_one_does_not_take_the_answer(tour):
    widget = tour.begin()
    gate = tour.begin_an_answer(", and the end")
    tour.follow()
    expect(widget.button("Stop")).to_be_visible()
    with tour.page.expect_popup() as opened:
        tour.page.evaluate("void open(location.href)")
    other = Widget(opened.value).until_idle()
    widget.until_turn_ends(gate.open)
    expect(other.texts).to_have_text(["Tell me", "So far, and the end"])
    tour.expect_one_answer("So far, and the end")


def test_a_refusal_that_comes_between_pages_is_shown(tour):
    def refuse(_):
        gate.hold()
        return json_response({"error": {"message": "Out of credit."}}, 402)

    widget, gate = tour.begin(), Gate()
    tour.model.will(refuse)
    widget.send("Tell me")
    gate.wait_until_reached()
    tour.until_stored()
    tour.follow()
    gate.open()
    expect(widget.part("error")).to_contain_text("Out of credit.")
    assert len(tour.model.requests) == 1


def test_a_page_that_wraps_fetch_still_sees_each_request(server_tour):
    wrap = """<script>const own = fetch; window.fetch = (url, init) =>
        own(url, {...init, headers: {...init?.headers, "X-Token": "yes"}})</script>"""
    server_tour.model.will("Hello")
    server_tour.begin(after=wrap).ask("Tell me")
    assert server_tour.model.requests[0].headers["x-token"] == "yes"


def test_without_its_relay_the_widget_answers_as_usual(tour):
    [relay] = tour.site.dist.glob("assets/runtime/relay-*")
    tour.site.overrides[f"/ai/assets/runtime/{relay.name}"] = tour.site.fallback
    tour.model.will("Hello")
    tour.begin().ask("Tell me")
    tour.follow(without_python=True)
    expect(tour.widget.texts).to_have_text(["Tell me", "Hello"])
    tour.let_python_start()
